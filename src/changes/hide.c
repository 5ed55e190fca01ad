/* Finding what SAGENT_HIDE covers, and where SAGENT_PRIVATE_DIRS are kept. */
#include <fcntl.h>

#include "internal.h"
#include "sagent/copies.h"
#include "sagent/hash.h"
#include "sagent/path.h"
#include "sagent/pattern.h"
#include "sagent/places.h"
#include "sagent/volumes.h"

typedef struct {
    Facts *facts;
    Patterns patterns;
    const char *tree;
    const char *checkout; /* the one that `tracked` is of */
    StrVec tracked;
} Search;

/* By the nearest repository, which may be a submodule. */
static bool is_tracked(Search *search, const char *physical)
{
    const char *checkout = path_parent(physical);
    while (!str_eq(checkout, search->tree) && !file_exists(path_join(checkout, ".git")))
        checkout = path_parent(checkout);
    if (!str_eq(checkout, search->checkout))
        search->tracked = tracked_paths(search->checkout = checkout);
    return sorted_covers(&search->tracked, path_below(physical, checkout));
}

static void add_match(Search *search, const char *path)
{
    const ResolvedPath target = path_resolve(path_join(search->tree, path));
    /* A link cannot be covered, but what it leads to can. If that is outside, it is not in the sandbox. */
    const char *inside = target.exists ? path_below(target.physical, search->tree) : NULL;

    if (inside && *inside)
        PUSH(&search->facts->hidden, (Hidden){inside, target.is_folder, is_tracked(search, target.physical)});
}

static void search_folder(Search *search, int folder, const char *path)
{
    const FolderEntries entries = folder_entries(folder);
    EACH (entry, &entries) {
        const char *child = path_join(path, entry->name);
        const Pattern *match =
            str_eq(entry->name, ".git")
                ? NULL
                : patterns_match(&search->patterns, child,
                                 entry->is_folder ||
                                     (entry->is_link && file_is_folder(path_join(search->tree, child))));
        AUTO_FD inner = entry->is_folder && !match && !str_eq(entry->name, ".git")
                            ? folder_force_open_at(folder, entry->name)
                            : -1;
        if (match)
            add_match(search, child);
        else if (inner >= 0)
            search_folder(search, inner, child);
    }
}

void hidden_find(const Settings *settings, Facts *facts)
{
    Search search = {facts, .tree = facts->copy_tree && file_exists(facts->copy_tree)
                                        ? facts->copy_tree
                                        : facts->workspace.physical};
    patterns_add(&search.patterns, strings_join(setting_list(settings, SET_HIDE)->items, "\n"), "");
    if (search.patterns.len == 0)
        return;

    AUTO_FD top = folder_open(search.tree);
    search_folder(&search, top, "");
}

void private_folders_find(const Settings *settings, Facts *facts)
{
    const char *workspace = facts->workspace.physical;
    /* Named like a volume, so that a restricted run does not share it with an open one. */
    const char *set = volume_name(&(VolumeKind){.name = hash_short(workspace)}, settings, workspace);
    EACH (name, setting_list(settings, SET_PRIVATE_DIRS)) {
        const ResolvedPath place =
            path_resolve(path_join(facts->copy_tree ? facts->copy_tree : workspace, *name));
        const char *store = place_state(strf(PRIVATE_FOLDER "/%s/%s", set, hash_short(*name)));
        PUSH(&facts->private_folders, (PrivateFolder){*name, path_resolve(store).physical, place});
    }
}
