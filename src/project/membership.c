/* Which project a folder belongs to. It is decided when the folder is first seen and never again, so nothing
 * that an agent writes there later has a say. */
#include <stdlib.h>
#include <sys/stat.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/git/git.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

enum { MOST_STEPS = 8 /* from a subfolder to its worktree to the repository; more can only be a loop */ };

typedef struct {
    const char *home;
    ProjectFolders unrecorded; /* the folder that was asked about comes last */
} Search;

static bool on_one_device(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev;
}

/* Without a record, it leaves in `folder` the path and the identity that a new one would have. */
static bool recall(const char *path, ProjectFolder *folder)
{
    const char *identity = folder_identity(path);
    *folder = (ProjectFolder){path, .identity = identity};
    if (!identity || !record_read(identity, folder))
        return identity && record_read(identity_of_twin(identity, path), folder);
    if (str_eq(folder->path, path) || record_read(identity_of_twin(identity, path), folder))
        return true;
    if (project_folder_exists(folder) && !on_one_device(folder->path, path)) {
        *folder = (ProjectFolder){path, .identity = identity_of_twin(identity, path)};
        return false;
    }
    moves_note(folder, path);
    return true;
}

static bool has_dot_git(const char *path)
{
    struct stat info;
    return lstat(path_join(path, ".git"), &info) == 0;
}

static ProjectFolder find(Search *search, const char *path, int steps);

/* The project of an agent that could have written the folder's `.git`, from a folder around it; or NULL. */
static const char *possible_author(const char *path)
{
    struct stat info = {0};
    ProjectFolder around;
    const char *dot_git = path_join(path, ".git");
    lstat(dot_git, &info);
    const int64_t made_ns =
        S_ISDIR(info.st_mode) && file_born_ns(dot_git) ? file_born_ns(dot_git) : file_changed_ns(&info);
    while (!str_eq(path, "/"))
        if (recall(path = path_parent(path), &around) && made_ns >= around.since_ms * 1000000)
            return around.project;
    return NULL;
}

static void join_main_worktree(Search *search, ProjectFolder *folder, int steps)
{
    const char *common = worktree_common_folder(folder->path), *author = possible_author(folder->path);
    const char *project =
        common
            ? find(search, str_eq(path_name(common), ".git") ? path_parent(common) : common, steps + 1).project
            : folder->project;
    folder->in_repository = !author || str_eq(author, project);
    if (folder->in_repository)
        folder->project = project;
}

/* git removes and makes subfolders as it switches branches, and they stay the same to the user. */
static void resume_subfolder(ProjectFolder *folder)
{
    const ProjectFolders all = records_all();
    EACH (earlier, &all) {
        if (!str_eq(earlier->path, folder->path) || !str_eq(earlier->project, folder->project))
            continue;
        moves_look_for(earlier);
        if (str_eq(earlier->path, folder->path)) {
            folder->since_ms = earlier->since_ms;
            folder->origin = earlier->origin;
            folder->moves = earlier->moves;
        }
    }
}

/* A repository that holds the home folder is someone's dotfiles, not this project. */
static void join_repository_around(Search *search, ProjectFolder *folder, int steps)
{
    ProjectFolder around;
    const char *path = path_parent(folder->path);
    while (!path_within(search->home, path) && !recall(path, &around) && !has_dot_git(path))
        path = path_parent(path);
    if (path_within(search->home, path))
        return;
    around = find(search, path, steps + 1);
    if (!around.in_repository)
        return;
    folder->project = around.project;
    folder->in_repository = true;
    resume_subfolder(folder);
}

/* The user's id is in it because users may share an engine, and so the names of volumes. */
static const char *new_project_id(const char *seed)
{
    return hash_short(strf("%u\n%s", (unsigned)user_current().uid, seed));
}

/* A run may outlive its folder, and must still find its stores. */
static ProjectFolder last_seen_at(const char *path)
{
    const ProjectFolders all = records_all();
    ProjectFolder last = {path, strf("gone %s", path), new_project_id(path), .origin = path};
    int64_t latest = -1;
    EACH (folder, &all) {
        const int64_t used = file_modified(project_store(folder, STORE_CHECKPOINTS));
        if (str_eq(folder->path, path) && used > latest) {
            last = *folder;
            latest = used;
        }
    }
    return last;
}

static ProjectFolder find(Search *search, const char *path, int steps)
{
    ProjectFolder folder;
    if (recall(path, &folder))
        return folder;
    if (!folder.identity)
        return last_seen_at(path);
    const char *seed = strf("%s\n%s", path, folder.identity);
    folder.since_ms = clock_now_ms();
    folder.project = new_project_id(seed);
    folder.origin = seed; /* which finds its stores again if its record was damaged */
    if (project_stores(&folder).len == 0 && stores_are_named_by(path))
        folder.origin = path;
    if (steps < MOST_STEPS && !path_within(search->home, path))
        (has_dot_git(path) ? join_main_worktree : join_repository_around)(search, &folder, steps);
    PUSH(&search->unrecorded, folder);
    return folder;
}

static Search search_begin(void)
{
    return (Search){.home = path_resolve(place_home()).physical};
}

ProjectFolder project_folder(const char *path)
{
    Search search = search_begin();
    return find(&search, path, 0);
}

static bool keep(const char *path, Error *err)
{
    Search search = search_begin();
    find(&search, path, 0);
    const ProjectFolders earlier = search.unrecorded.len > 0 ? records_all() : (ProjectFolders){0};
    EACH (folder, &search.unrecorded) {
        if (!record_write(folder, err))
            return false;
        EACH (replaced, &earlier)
            if (str_eq(replaced->origin, folder->origin) && !str_eq(replaced->identity, folder->identity))
                record_remove(replaced->identity);
    }
    return true;
}

/* Stores that no folder claims get a record too, so that they can be listed, adopted and removed. */
static void take_in_earlier_stores(void)
{
    const StrVec paths = stores_named_by_path();
    EACH (path, &paths) {
        if (folder_identity(*path) && (!keep(*path, NULL) || str_eq(project_folder(*path).origin, *path)))
            continue;
        record_write(&(ProjectFolder){*path, strf("gone %s", *path), new_project_id(*path), .origin = *path},
                     NULL);
    }
}

bool project_keep(const char *path, Error *err)
{
    if (!records_begun())
        take_in_earlier_stores();
    return keep(path, err);
}

static int by_path(const void *a, const void *b)
{
    return path_order(((const ProjectFolder *)a)->path, ((const ProjectFolder *)b)->path);
}

ProjectFolders project_folders(void)
{
    take_in_earlier_stores();
    ProjectFolders all = records_all();
    EACH (folder, &all) {
        if (!record_read(folder->identity, folder) || project_folder_exists(folder))
            continue;
        moves_look_for(folder);
        if (folder_identity(folder->path) && str_eq(project_folder(folder->path).origin, folder->origin))
            keep(folder->path, NULL); /* a subfolder that git has made again */
    }
    all = records_all();
    if (all.len > 0)
        qsort(all.items, all.len, sizeof *all.items, by_path);
    return all;
}

bool project_predecessor(const ProjectFolder *folder, ProjectFolder *before)
{
    if (file_exists(project_store(folder, STORE_CHECKPOINTS)))
        return false;
    const ProjectFolders all = records_all();
    EACH (other, &all) {
        if (str_eq(other->path, folder->path) && !str_eq(other->project, folder->project)) {
            *before = *other;
            return true;
        }
    }
    *before = (ProjectFolder){.origin = folder->path}; /* as a release before 0.2 has left it */
    return !records_begun() && !str_eq(folder->origin, folder->path) && project_stores(before).len > 0;
}

/* The records are written in an order that leaves each store with one, wherever this is cut short. */
bool project_adopt(const char *path, const ProjectFolder *gone, Error *err)
{
    ProjectFolder own = project_folder(path), adopted = *gone;
    adopted.identity = own.identity;
    adopted.in_repository = own.in_repository;
    own.identity = strf("gone %s", own.origin);
    if (!record_write(&own, err) || !record_write(&adopted, err))
        return false;
    record_remove(gone->identity);
    const ProjectFolders all = records_all();
    EACH (inner, &all) {
        if (str_eq(inner->project, own.project) && path_within(inner->path, path) &&
            project_folder_exists(inner)) {
            inner->project = adopted.project;
            record_write(inner, NULL);
        }
    }
    if (!str_eq(adopted.path, path))
        moves_note(&adopted, path);
    return true;
}

const char *project_store_at(const char *path, StoreKind kind)
{
    const ProjectFolder folder = project_folder(path);
    return project_store(&folder, kind);
}
