/* One project's part of a folder that holds every project's conversations. It is a second folder beside that
 * one, of hard links, so a conversation that goes on grows on both sides at once.
 *
 * A conversation names the folder that it was held in, but a sandbox can rewrite that. So a list, out of its
 * reach, says for good whose each one is once a sandbox has had it. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"

#define RECORD_FILE "conversations.json"
#define OWNERS_FILE "owners" /* lines of NAME, a tab, and a project's id or the path that the file names */

enum { RECORD_FORMAT = 1, DEEPEST = 6, MOST_FILES = 500000, START_BYTES = 8192 };

typedef struct {
    const char *name, *owner;
} Owner;

typedef struct {
    const char *project, *folder;
    int all, own, lock;
    LIST_OF(Owner) owners; /* sorted */
    int64_t last_ns;       /* when the two sides last agreed */
    size_t failures;
} Exchange;

const char *conversations_folder(const char *all, const char *project)
{
    return strf("%s/" PROJECTS_CONVERSATIONS "/%s", path_parent(all), project);
}

/* Without its ending, which changes when the agent compresses the file. */
static const char *name_of(const char *path)
{
    return str_before(path_name(path), ".");
}

static void list_files(int folder, const char *path, int depth, StrVec *files)
{
    const FolderEntries entries = folder_entries(folder);
    EACH (entry, &entries) {
        if (*entry->name == '.' || entry->is_link || strpbrk(entry->name, "\t\n") || files->len >= MOST_FILES)
            continue;
        const char *below = *path ? path_join(path, entry->name) : entry->name;
        AUTO_FD inner = entry->is_folder && depth < DEEPEST ? folder_open_at(folder, entry->name) : -1;
        if (inner >= 0)
            list_files(inner, below, depth + 1, files);
        else if (!entry->is_folder)
            vec_push(files, below);
    }
}

/* The folder that holds `path`, through no link. */
static int open_parent(int top, const char *path, bool make)
{
    const StrVec parts = str_split(path, "/");
    int folder = folder_open_at(top, ".");
    for (size_t i = 0; folder >= 0 && i + 1 < parts.len; i++) {
        AUTO_FD above = folder;
        if (make && mkdirat(above, parts.items[i], 0700) == 0)
            user_chown(above, parts.items[i]);
        folder = folder_open_at(above, parts.items[i]);
    }
    return folder;
}

static bool stat_below(int top, const char *path, struct stat *info)
{
    AUTO_FD parent = open_parent(top, path, false);
    return parent >= 0 && fstatat(parent, path_name(path), info, AT_SYMLINK_NOFOLLOW) == 0;
}

/* What was linked is checked afterwards, since a running sandbox can swap it at any moment. */
static void link_over(Exchange *e, int from, int to, const char *path)
{
    struct stat info;
    const char *temporary = strf(".sagent-%s.tmp", random_hex(8));
    AUTO_FD source = open_parent(from, path, false);
    AUTO_FD target = open_parent(to, path, true);
    if (linkat(source, path_name(path), target, temporary, 0) != 0)
        e->failures++;
    else if (fstatat(target, temporary, &info, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(info.st_mode))
        e->failures += renameat(target, temporary, target, path_name(path)) != 0;
    unlinkat(target, temporary, 0);
}

/* A project's id comes before a path. */
static int by_name(const void *a, const void *b)
{
    const Owner *first = a, *second = b;
    const int order = strcmp(first->name, second->name);
    return order || !first->owner ? order : (*first->owner == '/') - (*second->owner == '/');
}

static const char *owner_of(const Exchange *e, const char *path)
{
    const Owner *found = e->owners.len > 0 ? bsearch(&(Owner){.name = name_of(path)}, e->owners.items,
                                                     e->owners.len, sizeof *found, by_name)
                                           : NULL;
    while (found && found > e->owners.items && str_eq(found[-1].name, found->name))
        found--;
    return found ? found->owner : NULL;
}

static bool note_owner(const Exchange *e, const char *path, const char *owner)
{
    const char *line = strf("%s\t%s\n", name_of(path), owner);
    return str_eq(owner_of(e, path), owner) || fd_write(e->lock, line, strlen(line));
}

static void read_owners(Exchange *e)
{
    const StrVec lines = str_split(file_text(path_join(path_parent(e->folder), OWNERS_FILE)), "\n");
    e->owners.len = 0;
    EACH (line, &lines)
        if (strchr(*line, '\t'))
            PUSH(&e->owners, (Owner){str_before(*line, "\t"), strchr(*line, '\t') + 1});
    if (e->owners.len > 0)
        qsort(e->owners.items, e->owners.len, sizeof *e->owners.items, by_name);
}

static const char *stamp_path(const Exchange *e)
{
    return strf("%s.agreed", e->folder);
}

static bool exchange_open(const char *run_folder, Exchange *e)
{
    const Json *record = json_parse(file_text(path_join(run_folder, RECORD_FILE)));
    const char *all = json_string(record, "all", NULL);
    struct stat stamp;
    *e = (Exchange){json_string(record, "project", ""), .all = -1, .own = -1, .lock = -1};
    if (!all)
        return false;
    e->folder = conversations_folder(all, e->project);
    e->lock = file_open(path_join(path_parent(e->folder), OWNERS_FILE), O_WRONLY | O_APPEND, NULL);
    e->all = folder_make(all, NULL) ? folder_open(all) : -1;
    e->own = folder_open_physical(e->folder);
    if (e->all < 0 || e->own < 0 || flock(e->lock, LOCK_EX) != 0)
        return false;
    e->last_ns = stat(stamp_path(e), &stamp) == 0 ? file_modified_ns(&stamp) : 0;
    read_owners(e);
    return true;
}

static void exchange_close(Exchange *e)
{
    if (e->failures > 0)
        report_warning("%zu conversations could not be linked between %s and the host's own folder\n"
                       "SAGENT_SESSIONS=all shares that folder itself, with every project's",
                       e->failures, path_shown(e->folder, place_home()));
    fd_close(&e->all);
    fd_close(&e->own);
    fd_close(&e->lock);
}

static void collect_one(Exchange *e, const char *path)
{
    POOL_SCOPE;
    struct stat ours, hosts;
    const char *owner = owner_of(e, path);
    const bool on_host = stat_below(e->all, path, &hosts), is_deleted = !on_host && errno == ENOENT;
    if (!stat_below(e->own, path, &ours) || !S_ISREG(ours.st_mode) ||
        (owner ? !str_eq(owner, e->project) : on_host))
        return;
    if (on_host && ours.st_ino != hosts.st_ino) { /* one side has replaced the file */
        const bool ours_is_newer = file_modified_ns(&ours) > file_modified_ns(&hosts);
        link_over(e, ours_is_newer ? e->own : e->all, ours_is_newer ? e->all : e->own, path);
    } else if (is_deleted && owner && file_modified_ns(&ours) < e->last_ns) {
        AUTO_FD parent = open_parent(e->own, path, false);
        unlinkat(parent, path_name(path), 0);
    } else if (is_deleted && note_owner(e, path, e->project)) {
        link_over(e, e->own, e->all, path);
    }
}

/* The stamp is made first, so that what is written meanwhile counts as new next time. */
static void collect(Exchange *e)
{
    StrVec files = {0};
    const char *stamp = strf("%s.new", stamp_path(e));
    file_write(stamp, &(Buf){0}, 0600, NULL);
    list_files(e->own, "", 0, &files);
    EACH (file, &files)
        collect_one(e, *file);
    if (e->failures == 0)
        rename(stamp, stamp_path(e));
}

static const char *folder_named_in(const Exchange *e, const char *path, const char *key)
{
    char start[START_BYTES + 1] = "";
    struct stat info;
    AUTO_FD parent = open_parent(e->all, path, false);
    AUTO_FD file = file_open_regular_at(parent, path_name(path), O_RDONLY, &info);
    const char *quoted = strf("\"%s\"", key),
               *at = read(file, start, START_BYTES) > 0 ? strstr(start, quoted) : NULL;
    if (!at)
        return NULL;
    at += strlen(quoted);
    const char *folder = cJSON_GetStringValue(cJSON_ParseWithOpts(at + strspn(at, ": "), NULL, false));
    return folder && *folder == '/' && !strchr(folder, '\n') ? folder : NULL;
}

/* Most paths lie in none of the project's folders, which is quick to tell. */
static StrVec places_of_project(const Facts *facts)
{
    StrVec places = {0};
    vec_add(&places, facts->workspace.physical, facts->repository.root, facts->repository.main_root);
    EACH (dot_git, &facts->repository.other_worktrees)
        vec_push(&places, path_parent(*dot_git));
    return places;
}

static bool is_in_project(const Facts *facts, const StrVec *places, const char *folder)
{
    return path_within_any(folder, places->items) &&
           str_eq(project_folder(path_resolve(folder).physical).project, facts->folder.project);
}

static void lend_one(Exchange *e, const char *path, const Facts *facts, const StrVec *places, const char *key)
{
    POOL_SCOPE;
    struct stat info;
    const char *owner = owner_of(e, path);
    if (!owner && (owner = folder_named_in(e, path, key)))
        note_owner(e, path, owner);
    if (owner && (*owner == '/' ? is_in_project(facts, places, owner) : str_eq(owner, e->project)) &&
        note_owner(e, path, e->project) && !stat_below(e->own, path, &info))
        link_over(e, e->all, e->own, path);
}

bool conversations_prepare(const Facts *facts, const char *run_folder, Error *err)
{
    Json *record = json_object();
    json_set_number(record, "format", RECORD_FORMAT);
    json_set_string(record, "all", facts->all_conversations);
    json_set_string(record, "project", facts->folder.project);
    return !facts->all_conversations ||
           file_ensure(path_join(run_folder, RECORD_FILE), json_print(record), err);
}

void conversations_lend(const char *run_folder, const Facts *facts, const Agent *agent)
{
    __attribute__((cleanup(exchange_close))) Exchange e;
    if (!exchange_open(run_folder, &e))
        return;
    collect(&e);
    read_owners(&e);
    StrVec files = {0};
    const StrVec places = places_of_project(facts);
    list_files(e.all, "", 0, &files);
    EACH (file, &files)
        lend_one(&e, *file, facts, &places, agent->transcripts_folder_key);
}

void conversations_collect(const char *run_folder)
{
    __attribute__((cleanup(exchange_close))) Exchange e;
    if (exchange_open(run_folder, &e))
        collect(&e);
}

void conversations_forget(const char *project)
{
    const Agents agents = agents_all(settings_agents_folder());
    EACH (agent, &agents) {
        const char *all = agent->transcripts_folder_key
                              ? trusted_path(path_join(agent_host_folder(agent), agent->transcripts))
                              : NULL;
        if (all && tree_remove(conversations_folder(all, project)))
            unlink(strf("%s.agreed", conversations_folder(all, project)));
    }
}
