/* The folder that is mounted as the workspace's parent (MOUNT_BESIDE). Each run has a new one. It lies outside
 * the run folder, so that cleaning up never deletes work that was left there. */
#include <fcntl.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/plan/run_folder.h"
#include "sagent/sys/places.h"
#include "session.h"

enum { DEEPEST = 50 };

const char *beside_folder(const Run *run)
{
    return path_resolve(place_state(path_join(BESIDE_FOLDER, path_name(run->folder)))).physical;
}

/* The engine would make them as root. */
static bool make_mount_point(const Mount *mount, const char *path, Error *err)
{
    return mount_is_file(mount) ? file_write(path, &(Buf){0}, 0600, err) : folder_make(path, err);
}

bool beside_open(const Plan *plan, Error *err)
{
    EACH (beside, &plan->mounts) {
        if (beside->kind != MOUNT_BESIDE)
            continue;
        EACH (mount, &plan->mounts) {
            const char *below = path_below(mount->target, beside->target);
            if (below && !make_mount_point(mount, path_join(beside->source, below), err))
                return false;
        }
        chmod(beside->source,
              0755); /* for the sandbox's other users, such as apt's; on the host its parent is closed */
    }
    return true;
}

/* Mount points are empty folders and empty files. What cannot be looked at may be work. */
static bool holds_work(int folder, const char *name, int depth)
{
    POOL_SCOPE;
    struct stat info;
    StrVec names;
    if (fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    if (!S_ISDIR(info.st_mode))
        return S_ISREG(info.st_mode) && info.st_size > 0;
    AUTO_FD inner = folder_open_at(folder, name);
    if (inner < 0 || depth > DEEPEST || !folder_read(inner, &names))
        return true;
    EACH (each, &names)
        if (holds_work(inner, *each, depth + 1))
            return true;
    return false;
}

/* Removes this run's folder if it is empty, and those of ended runs that the user has emptied since. */
static void remove_empty_folders(int all, const Run *run)
{
    const StrVec ids = folder_list_fd(all);
    EACH (id, &ids)
        if (str_eq(*id, path_name(run->folder)) || !file_exists(path_join(path_parent(run->folder), *id)))
            unlinkat(all, *id, AT_REMOVEDIR);
}

StrVec beside_tidy(const Run *run)
{
    StrVec left = {0};
    AUTO_FD all = folder_open(path_parent(beside_folder(run)));
    AUTO_FD folder = own_folder_open_at(all, path_name(run->folder));
    const StrVec names = folder_list_fd(folder);
    EACH (name, &names) {
        if (holds_work(folder, *name, 0))
            vec_push(&left, *name);
        else
            tree_remove_at(folder, *name);
    }
    remove_empty_folders(all, run);
    return left;
}

void beside_report(const Run *run, const StrVec *left)
{
    const char *workspace = run->record.workspace;
    EACH (name, left) {
        const char *kept = path_join(beside_folder(run), *name),
                   *place = path_join(path_parent(workspace), *name);
        /* Moving it into place is suggested only for a git checkout: the agent could have made a ~/.profile. A
         * copy's worktree is registered in the copy, so it would not work beside the original. */
        const bool can_move =
            **name != '.' && file_exists(path_join(kept, ".git")) && !file_exists(place) && !run->record.copy;
        notice_add(
            workspace, NOTICE_VITAL,
            strf("this run made %s, outside the workspace; it is kept as %s%s", path_shown(place, place_home()),
                 path_shown(kept, place_home()),
                 can_move ? strf("\nto put it in its place: %s", shell_join(STRINGS("mv", kept, place))) : ""));
    }
}
