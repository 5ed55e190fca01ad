/* What a checkpoint of this workspace covers. */
#include "internal.h"
#include "sagent/path.h"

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
    if (tree.checkout.own && !repository->out_of_reach && !path_within(tree.checkout.own, top)) {
        tree.outside_git = tree.checkout.own;
        tree.records_branch = !str_eq(tree.checkout.own, tree.checkout.common);
    }
    EACH (match, &facts->protected_paths) /* if case is ignored, it is writable by another spelling */
        vec_add(&tree.protected_paths, facts->ignores_case ? NULL : match->path);
    vec_add(&tree.protected_paths, path_below(facts->state_folder, top)); /* or the store would record itself */
    vec_sort(&tree.protected_paths);
    return tree;
}

const char *tree_path(const Tree *tree, const char *path)
{
    const char *in_git = path_below(path, OUTSIDE_GIT);
    if (*path != '/')
        return path_join(tree->top, path);
    return in_git && tree->outside_git ? path_join(tree->outside_git, in_git) : NULL;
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
                  json_strings(json, "protected")};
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

static const char *checkout_above(const Tree *tree, const char *physical)
{
    for (const char *folder = path_parent(physical); !str_eq(folder, tree->top); folder = path_parent(folder))
        if (file_exists(path_join(folder, ".git")))
            return folder;
    return tree->checkout.top;
}

/* For each folder, the nearest repository above it decides. */
StrVec tree_ignored_folders(const Tree *tree, const StrVec *folders)
{
    StrVec tops = {0}, homes = {0}, ignored = {0};
    EACH (folder, folders) {
        vec_push(&homes, checkout_above(tree, path_join(tree->top, *folder)));
        vec_push_once(&tops, homes.items[homes.len - 1]);
    }
    EACH (top, &tops) {
        StrVec asked = {0};
        for (size_t i = 0; i < homes.len; i++)
            if (str_eq(homes.items[i], *top))
                vec_push(&asked, path_below(path_join(tree->top, folders->items[i]), *top));
        const Checkout checkout = str_eq(*top, tree->checkout.top)
                                      ? tree->checkout
                                      : checkout_at(*top, STRINGS(tree->top, tree->checkout.common));
        const StrVec answer = checkout_ignored_folders(&checkout, tree->settings_folder, &asked);
        EACH (folder, &answer)
            vec_push(&ignored, path_below(path_join(*top, *folder), tree->top));
    }
    vec_sort(&ignored);
    return ignored;
}
