/* Listing the files of a set-up, without what must stay out. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "sagent/base/path.h"
#include "survey.h"

enum { DEEPEST = 24, MOST_FILES = 200000 };

static void visit(Walk *walk, int folder, const char *entry, const char *source, const char *name);

static bool may_copy(const Walk *walk, const char *name)
{
    const char *file = path_name(name);
    if (walk->drop_secrets && name_matches(STRINGS(".env", ".env.*", "*.env"), file))
        return false;
    if (str_eq(name, walk->plan->request.agent->sign_in.file)) /* only gather_sign_in may copy it */
        return false;
    return !walk->scripts_only || (*file != '.' && has_script_suffix(file)) || str_eq(file, "package.json");
}

/* Every agent's, since a link, a folder or a user's wide pattern can lead to any of them. */
static bool is_sign_in(Walk *walk, const char *source)
{
    if (walk->sign_ins.len == 0) {
        const Agents agents = agents_all(settings_agents_folder());
        StrVec files = {0};
        EACH (agent, &agents) {
            vec_add(&files, agent_sign_in_file(agent));
            vec_add(&files, agent_state_file(agent));
        }
        EACH (file, &files)
            vec_push(&walk->sign_ins, path_resolve(*file).physical);
    }
    return strings_have(walk->sign_ins.items, source);
}

static void add_file(Walk *walk, SetupFile file)
{
    const bool is_surely_own =
        !walk->plan->request.agent->file && walk->root && path_within(file.source, walk->root);
    if (!is_surely_own && is_sign_in(walk, file.source))
        vec_push_once(&walk->said_once, strf("left out %s, which holds a sign-in and is no part of a set-up",
                                             path_shown(file.source, walk->in->facts->home)));
    else
        PUSH(&walk->files, file);
}

void note_unreadable(Walk *walk, const char *source, const char *why)
{
    vec_push_once(&walk->unreadable, strf("%s (%s)", path_shown(source, walk->in->facts->home), why));
}

static StrVec entries_of(Walk *walk, int folder, const char *source)
{
    StrVec entries = {0};
    if ((folder < 0 || !folder_read(folder, &entries)) && errno != ENOENT)
        note_unreadable(walk, source, strerror(errno));
    return entries;
}

static void visit_folder(Walk *walk, const char *source, const char *name)
{
    if (strings_have(walk->entered.items, source))
        return;
    if (walk->entered.len >= DEEPEST || walk->files.len >= MOST_FILES) {
        note_unreadable(walk, source, "the set-up is too large or too deep");
        return;
    }
    AUTO_FD folder = folder_open(source);
    const StrVec entries = entries_of(walk, folder, source);
    vec_push(&walk->entered, source);
    EACH (entry, &entries)
        if (!str_eq(*entry, ".git")) /* large, and its remotes may hold tokens */
            visit(walk, folder, *entry, path_join(source, *entry), path_join(name, *entry));
    walk->entered.items[--walk->entered.len] = NULL;
}

static void visit(Walk *walk, int folder, const char *entry, const char *source, const char *name)
{
    struct stat info;
    if (fstatat(folder, entry, &info, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno != ENOENT)
            note_unreadable(walk, source, strerror(errno));
        return;
    }
    if (S_ISLNK(info.st_mode) && !(source = trusted_path(source))) {
        vec_push(&walk->skipped, name);
        return;
    }
    if ((S_ISLNK(info.st_mode) && stat(source, &info) != 0) || path_within_any(source, walk->hidden.items))
        return;
    if (S_ISDIR(info.st_mode))
        visit_folder(walk, source, name);
    else if (S_ISREG(info.st_mode) && may_copy(walk, name))
        add_file(walk, (SetupFile){name, source, file_stamp(&info), .executable = info.st_mode & S_IXUSR});
}

void walk_add(Walk *walk, const char *physical, const char *name, bool scripts_only)
{
    AUTO_FD folder = folder_open_physical(path_parent(physical));
    walk->scripts_only = scripts_only;
    visit(walk, folder, path_name(physical), physical, name);
    walk->scripts_only = false;
}

void walk_agents_folder(Walk *walk, const char *root)
{
    AUTO_FD folder = folder_open(root);
    const StrVec entries = entries_of(walk, folder, root);
    walk->root = root;
    EACH (entry, &entries)
        EACH_STRING (pattern, walk->plan->request.agent->setup.files)
            if (fnmatch(*pattern, *entry, FNM_PERIOD) == 0)
                visit(walk, folder, *entry, path_join(root, *entry), *entry);
}

const char *setup_file_shown(const char *name, const Agent *agent, const char *home)
{
    const char *elsewhere = str_after(name, ELSEWHERE);
    return path_shown(elsewhere ? elsewhere : path_join(agent_host_folder(agent), name), home);
}
