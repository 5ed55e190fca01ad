/* Finding what SAGENT_HIDE and SAGENT_PROTECT match. */
#include <fcntl.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/pattern.h"

typedef struct {
    Patterns patterns;
    const char *top;
    Matches found;
    bool knows_case, ignores_case;
} Search;

static bool is_listed(const FolderEntries *entries, const char *name)
{
    EACH (entry, entries)
        if (str_eq(entry->name, name))
            return true;
    return false;
}

/* Tests whether the file system ignores case, by looking up the first name that has a letter in another case.
 * Until there is such a name, case makes no difference. */
static void learn_case(Search *search, int folder, const FolderEntries *entries)
{
    EACH (entry, entries) {
        if (search->knows_case)
            return;
        const char *upper = str_upper(entry->name),
                   *other = str_eq(upper, entry->name) ? str_lower(upper) : upper;
        search->knows_case = !str_eq(other, entry->name);
        search->ignores_case = search->knows_case && !is_listed(entries, other) &&
                               faccessat(folder, other, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
        EACH (pattern, &search->patterns)
            pattern->ignores_case = search->ignores_case;
    }
}

static void add_match(Search *search, const char *path)
{
    const ResolvedPath target = path_resolve(path_join(search->top, path));
    /* A link cannot be covered, but what it leads to can. If that is outside, it is not in the sandbox. */
    const char *inside = target.exists ? path_below(target.physical, search->top) : NULL;
    if (inside && *inside)
        PUSH(&search->found, (Match){inside, .is_folder = target.is_folder});
}

static void search_folder(Search *search, SavedModes *modes, int folder, const char *path)
{
    const FolderEntries entries = folder_entries(folder);
    learn_case(search, folder, &entries);
    EACH (entry, &entries) {
        if (str_eq(entry->name, ".git"))
            continue;
        const char *child = path_join(path, entry->name);
        if (patterns_match(&search->patterns, child,
                           entry->is_folder ||
                               (entry->is_link && file_is_folder(path_join(search->top, child))))) {
            add_match(search, child);
        } else if (entry->is_folder) {
            AUTO_FD inner = folder_force_open_at(modes, folder, entry->name, path_join(search->top, child));
            search_folder(search, modes, inner, child);
        }
    }
}

static Matches matches_of(const StrVec *patterns, const char *top, bool *ignores_case)
{
    Search search = {.patterns = patterns_of(patterns), .top = top};
    AUTO_SAVED_MODES(modes);
    AUTO_FD folder = search.patterns.len > 0 ? folder_open(top) : -1;
    if (folder >= 0)
        search_folder(&search, &modes, folder, "");
    *ignores_case |= search.ignores_case;
    return search.found;
}

void guard_mark_tracked(Matches *matches, const char *top, const char *outside_git)
{
    const char *listed = NULL;
    StrVec tracked = {0};
    EACH (match, matches) {
        const char *physical = path_join(top, match->path), *root = path_parent(physical);
        while (!str_eq(root, top) && !file_exists(path_join(root, ".git")))
            root = path_parent(root);
        if (!str_eq(root, listed)) {
            const Checkout checkout = checkout_at(listed = root, STRINGS(top, outside_git));
            AUTO_VIEW view = {0};
            tracked = (StrVec){0};
            if (checkout.own && view_open(&checkout, VIEW_FILES, &view, NULL))
                view_tracked(&view, &tracked);
        }
        match->tracked = tracked_covers(&tracked, path_below(physical, root));
    }
}

void guard_find_matches(const Settings *settings, Facts *facts)
{
    const char *top = facts->copy_tree && !facts->copy_is_new ? facts->copy_tree : facts->workspace.physical;
    facts->hidden = matches_of(setting_list(settings, SET_HIDE), top, &facts->ignores_case);
    facts->protected_paths = matches_of(setting_list(settings, SET_PROTECT), top, &facts->ignores_case);
    guard_mark_tracked(&facts->hidden, top, facts->repository.git_folder.physical);
}
