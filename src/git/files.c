/* Asking git which paths it tracks, and which it ignores. */
#include <stdlib.h>
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/git/git.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

enum {
    TIMEOUT_MS = 5000 /* the index or a .gitignore may be a FIFO */,
    NOT_IGNORED = 1 /* git's exit status */
};

bool view_tracked(const GitView *view, StrVec *paths)
{
    Child git = view_git(view, "ls-files", "-z");
    git.timeout_ms = TIMEOUT_MS;
    const bool listed = child_run(&git, NULL);
    *paths = listed ? buf_split_nul(&git.out) : (StrVec){0}; /* git keeps them sorted */
    return listed;
}

static int compare_start(const void *prefix, const void *item)
{
    return strncmp(prefix, *(const char *const *)item, strlen(prefix));
}

bool tracked_covers(const StrVec *tracked, const char *path)
{
    return vec_sorted_has(tracked, path) ||
           (tracked->items &&
            bsearch(strf("%s/", path), tracked->items, tracked->len, sizeof(const char *), compare_start));
}

static StrVec user_excludes(const char *settings_folder)
{
    const char *file = git_user_setting(settings_folder, "path", "core.excludesFile");
    const char *folds_case = git_user_setting(settings_folder, "bool", "core.ignoreCase");
    StrVec options = {0};
    vec_add(&options, "-c",
            strf("core.excludesFile=%s",
                 file ? file : path_join(place_xdg("XDG_CONFIG_HOME", ".config"), "git/ignore")),
            "-c", strf("core.ignoreCase=%s", folds_case ? folds_case : "false"));
    return options;
}

/* Sorted. The "./" keeps a name from being read as a pathspec's magic. */
static StrVec ignored_among(const GitView *view, const StrVec *excludes, const StrVec *paths)
{
    Child git = view_git_from(view, excludes->items);
    vec_add(&git.argv, "check-ignore", "--no-index", "--stdin", "-z");
    git.timeout_ms = TIMEOUT_MS;
    EACH (path, paths) {
        buf_puts(&git.input, "./");
        buf_add(&git.input, *path, strlen(*path) + 1);
    }
    StrVec ignored = paths->len > 0 && child_run(&git, NULL) ? buf_split_nul(&git.out) : (StrVec){0};
    EACH (path, &ignored)
        *path += str_starts(*path, "./") ? 2 : 0;
    vec_sort(&ignored);
    return ignored;
}

/* The index can also tell git not to look at a file. `ls-files -v` marks the others with H. */
bool checkout_shows_file(const Checkout *checkout, const char *settings_folder, const char *path)
{
    AUTO_VIEW view = {0};
    if (!checkout->own || !view_open(checkout, VIEW_FILES, &view, NULL))
        return false;
    Child git = view_git(&view, "ls-files", "-v", "-z", "--", strf(":(literal)%s", path));
    git.timeout_ms = TIMEOUT_MS;
    if (!child_run(&git, NULL))
        return false;
    if (git.out.len > 0)
        return strchr("HM", git.out.data[0]);
    const char *lists = git_user_setting(settings_folder, "bool-or-str", "status.showUntrackedFiles");
    if (str_eq(lists, "false"))
        return false;
    Child ignore = view_git_from(&view, user_excludes(settings_folder).items);
    vec_add(&ignore.argv, "check-ignore", "--no-index", "--quiet", strf("./%s", path));
    ignore.timeout_ms = TIMEOUT_MS;
    return !child_run(&ignore, NULL) && ignore.status == NOT_IGNORED;
}

static StrVec paths_in(const Checkout *checkout, const char *folder)
{
    AUTO_FD above = folder_open_physical(path_join(checkout->top, folder));
    StrVec paths = folder_list_fd(above);
    EACH (path, &paths)
        *path = path_join(folder, *path);
    return paths;
}

static bool has_all(const StrVec *sorted, const StrVec *wanted)
{
    EACH (item, wanted)
        if (!vec_sorted_has(sorted, *item))
            return false;
    return wanted->len > 0;
}

StrVec checkout_ignored(const Checkout *checkout, const char *settings_folder, const StrVec *folders)
{
    AUTO_VIEW view = {0};
    StrVec tracked = {0}, untracked = {0}, contents = {0}, found = {0};
    if (!view_open(checkout, VIEW_FILES, &view, NULL) || !view_tracked(&view, &tracked))
        return found;
    EACH (folder, folders)
        vec_add(&untracked, tracked_covers(&tracked, *folder) ? NULL : *folder);
    if (untracked.len == 0)
        return found;
    const StrVec excludes = user_excludes(settings_folder), whole = ignored_among(&view, &excludes, &untracked);
    /* A pattern that ends in a star can ignore all that is in a folder, but not the folder itself. */
    EACH (folder, &untracked)
        if (!vec_sorted_has(&whole, *folder))
            vec_extend(&contents, paths_in(checkout, *folder).items);
    const StrVec singly = ignored_among(&view, &excludes, &contents);
    EACH (folder, &untracked) {
        const StrVec inside = !vec_sorted_has(&whole, *folder) ? paths_in(checkout, *folder) : (StrVec){0};
        vec_add(&found, vec_sorted_has(&whole, *folder) || has_all(&singly, &inside) ? *folder : NULL);
    }
    vec_sort(&found);
    return found;
}
