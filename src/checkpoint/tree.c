/* What a checkpoint of this workspace covers. */
#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/places.h"

#define MARKER_PREFIX "with:"

Tree tree_of(const Settings *settings, const Facts *facts)
{
    const Repository *repository = &facts->repository;
    const char *top = facts->workspace.physical, *root = repository->root ? repository->root : top;
    Tree tree = {top,
                 .checkout = repository->named_git_folder
                                 ? (Checkout){root, repository->named_git_folder, repository->common}
                                 : checkout_at(root, STRINGS(root, repository->git_folder.physical)),
                 .settings_folder = repository_settings_folder(facts),
                 .limit = setting_number(settings, SET_CHECKPOINT_LIMIT),
                 .rebuildable = *setting_list(settings, SET_REBUILDABLE)};
    if (tree.checkout.own && !repository->out_of_reach && !path_within(tree.checkout.common, top))
        tree.outside_git = tree.checkout.common;
    EACH (match, &facts->protected_paths) /* if case is ignored, it is writable by another spelling */
        vec_add(&tree.protected_paths, facts->ignores_case ? NULL : match->path);
    vec_sort(&tree.protected_paths);
    return tree;
}

const char *tree_path(const Tree *tree, const char *path)
{
    if (*path != '/')
        return path_join(tree->top, path);
    if (path_within(path, OUTSIDE_GIT))
        return tree->outside_git ? path_join(tree->outside_git, path_in_git(path)) : NULL;
    return path_within_any(path, tree->outside.items) ? path_spelled_out(path) : NULL;
}

StrVec tree_roots(const Tree *tree)
{
    StrVec roots = {0};
    vec_extend(&roots, tree->outside.items);
    vec_add(&roots, tree->outside_git && !tree->skips_top ? OUTSIDE_GIT : NULL);
    vec_sort(&roots);
    vec_add(&roots, tree->skips_top ? NULL : "");
    return roots;
}

const char *tree_name_of(const Tree *tree, const char *physical)
{
    const char *name = NULL, *nearest = "/";
    const StrVec roots = tree_roots(tree);
    EACH (root, &roots) {
        const char *folder = tree_path(tree, *root);
        if (path_within(physical, folder) && path_within(folder, nearest)) {
            name = path_join(*root, path_below(physical, folder));
            nearest = folder;
        }
    }
    return name;
}

void tree_cover(Tree *tree, OutsideKind kind, const char *physical)
{
    const char *name = tree_name_of(tree, physical);
    /* The drop folder's rules would not do for a mount within it. */
    if (!name || (outside_kind(name) != OUTSIDE_NONE && outside_kind(name) != kind &&
                  !strings_have(tree->outside.items, name)))
        vec_push(&tree->outside, outside_name(kind, physical));
    vec_sort(&tree->outside);
}

StrVec tree_skipped(const Tree *tree)
{
    const StrVec roots = tree_roots(tree);
    StrVec places = {0}, skipped = {0};
    EACH_STRING (own, STRINGS(place_state(""), place_cache("")))
        vec_push(&places, path_resolve(*own).physical);
    EACH (root, &roots)
        vec_push(&places, tree_path(tree, *root));
    EACH (root, &roots) {
        EACH (place, &places) {
            const char *below = path_below(*place, tree_path(tree, *root));
            vec_add(&skipped, below && *below ? path_join(*root, below) : NULL);
        }
    }
    vec_extend(&skipped, tree->protected_paths.items);
    vec_sort(&skipped);
    return skipped;
}

Json *tree_to_json(const Tree *tree)
{
    Json *json = json_object();
    json_set_string(json, "outside_git", tree->outside_git);
    json_set_bool(json, "records_branch", tree->records_branch);
    json_set_string(json, "checkout", tree->checkout.top);
    json_set_string(json, "own_git", tree->checkout.own);
    json_set_string(json, "common_git", tree->checkout.common);
    json_set_string(json, "settings_folder", tree->settings_folder);
    json_set_number(json, "limit", tree->limit);
    json_set_strings(json, "rebuildable", tree->rebuildable.items);
    json_set_strings(json, "protected", tree->protected_paths.items);
    json_set_strings(json, "outside", tree->outside.items);
    json_set_bool(json, "skips_top", tree->skips_top);
    return json;
}

Tree tree_from_json(const Json *json, const ProjectFolder *folder)
{
    Value limit = {0};
    setting_apply(SET_CHECKPOINT_LIMIT, settings_table[SET_CHECKPOINT_LIMIT].fallback, &limit, NULL);
    return (Tree){folder->path,
                  project_path_now(folder, json_string(json, "outside_git", NULL)),
                  json_true(json, "records_branch"),
                  {project_path_now(folder, json_string(json, "checkout", folder->path)),
                   project_path_now(folder, json_string(json, "own_git", NULL)),
                   project_path_now(folder, json_string(json, "common_git", NULL))},
                  project_path_now(folder, json_string(json, "settings_folder", "/")),
                  json_number(json, "limit", limit.number),
                  json_strings(json, "rebuildable"),
                  json_strings(json, "protected"),
                  json_strings(json, "outside"),
                  json_true(json, "skips_top")};
}

Rebuildable rebuildable_of(const Tree *tree)
{
    StrVec names = {0}, markers = {0};
    EACH (item, &tree->rebuildable) {
        const char *marker = str_after(*item, MARKER_PREFIX);
        vec_push(marker ? &markers : &names, marker ? marker : *item);
    }
    return (Rebuildable){patterns_of(&names), markers};
}

static const char *checkout_above(const Tree *tree, const char *path)
{
    const char *top = *path == '/' ? tree_path(tree, strf("/%s", str_before(path + 1, "/"))) : tree->top;
    for (const char *folder = path_parent(tree_path(tree, path)); path_within(folder, top) && folder[1];
         folder = path_parent(folder))
        if (!str_eq(folder, tree->top) && file_exists(path_join(folder, ".git")))
            return folder;
    return *path == '/' ? path_parent(top) : tree->checkout.top;
}

typedef StrVec Question(const Checkout *checkout, const char *settings_folder, const StrVec *paths);

/* For each path, the nearest repository above it answers. */
static StrVec ask_git(const Tree *tree, const StrVec *paths, Question *question)
{
    StrVec tops = {0}, homes = {0}, chosen = {0};
    EACH (path, paths) {
        const bool is_sibling = path > paths->items && str_eq(path_parent(*path), path_parent(path[-1]));
        vec_push(&homes,
                 is_sibling && **path != '/' ? homes.items[homes.len - 1] : checkout_above(tree, *path));
        vec_push_once(&tops, homes.items[homes.len - 1]);
    }
    EACH (top, &tops) {
        StrVec asked = {0};
        for (size_t i = 0; i < homes.len; i++)
            if (str_eq(homes.items[i], *top))
                vec_push(&asked, path_below(tree_path(tree, paths->items[i]), *top));
        const Checkout checkout = str_eq(*top, tree->checkout.top)
                                      ? tree->checkout
                                      : checkout_at(*top, STRINGS(*top, tree->top, tree->checkout.common));
        const StrVec answer = question(&checkout, tree->settings_folder, &asked);
        EACH (path, &answer)
            vec_add(&chosen, tree_name_of(tree, path_join(*top, *path)));
    }
    vec_sort(&chosen);
    return chosen;
}

StrVec tree_ignored(const Tree *tree, const StrVec *paths)
{
    return ask_git(tree, paths, checkout_ignored);
}

static StrVec tracked_among(const Checkout *checkout, const char *settings_folder, const StrVec *paths)
{
    AUTO_VIEW view = {0};
    StrVec all = {0}, tracked = {0};
    (void)settings_folder;
    if (checkout->own && view_open(checkout, VIEW_FILES, &view, NULL) && view_tracked(&view, &all))
        EACH (path, paths)
            vec_add(&tracked, tracked_covers(&all, *path) ? *path : NULL);
    return tracked;
}

StrVec tree_tracked(const Tree *tree, const StrVec *paths)
{
    return ask_git(tree, paths, tracked_among);
}
