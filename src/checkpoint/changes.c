/* The differences between manifests. No I/O. */
#include <stdlib.h>
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/checkpoint/manifest.h"

Changes manifest_compare(const Manifest *before, const Manifest *after)
{
    Changes changes = {0};
    for (size_t i = 0, j = 0; i < before->len || j < after->len;) {
        const int order = i == before->len  ? 1
                          : j == after->len ? -1
                                            : path_order(before->items[i].path, after->items[j].path);
        const char *path = order <= 0 ? before->items[i].path : after->items[j].path;
        const Change change = {path, order <= 0 ? &before->items[i++] : NULL,
                               order >= 0 ? &after->items[j++] : NULL};
        if (!entries_equal(change.before, change.after))
            PUSH(&changes, change);
    }
    return changes;
}

Manifest manifest_apply(const Manifest *manifest, const Changes *changes)
{
    Manifest result = {0};
    size_t at = 0;
    EACH (change, changes) {
        for (; at < manifest->len && path_order(manifest->items[at].path, change->path) < 0; at++)
            PUSH(&result, manifest->items[at]);
        at += at < manifest->len && str_eq(manifest->items[at].path, change->path);
        if (change->after)
            PUSH(&result, *change->after);
    }
    for (; at < manifest->len; at++)
        PUSH(&result, manifest->items[at]);
    return result;
}

static int compare_changes(const void *a, const void *b)
{
    return path_order(((const Change *)a)->path, ((const Change *)b)->path);
}

void changes_sort(Changes *changes)
{
    if (changes->items)
        qsort(changes->items, changes->len, sizeof(Change), compare_changes);
}

const Change *changes_find(const Changes *changes, const char *path)
{
    return changes->items
               ? bsearch(&(Change){.path = path}, changes->items, changes->len, sizeof(Change), compare_changes)
               : NULL;
}

Changes changes_selected(const Changes *changes, const StrVec *only)
{
    Changes selected = {0};
    EACH (change, changes)
        if (path_is_selected(change->path, only))
            PUSH(&selected, *change);
    return selected;
}

/* Deepest first, so that a folder knows whether it will be empty. */
static Changes keep_nonempty_folders(const Manifest *tree, const Changes *wanted, StrVec *blocked)
{
    Changes possible = {0};
    bool *is_removed = pool_alloc(tree->len + 1);
    for (size_t i = wanted->len; i-- > 0;) {
        const Change *change = &wanted->items[i];
        const Entry *present = manifest_find(tree, change->path);
        const size_t at = present ? (size_t)(present - tree->items) : 0;
        if (entry_is(present, ENTRY_FOLDER) && !entry_is(change->after, ENTRY_FOLDER) &&
            memchr(is_removed + at + 1, 0, (size_t)(manifest_skip(tree, present) - present) - 1)) {
            vec_add(blocked, change->after ? change->path : NULL);
            continue;
        }
        is_removed[at] |= present && !change->after;
        PUSH(&possible, *change);
    }
    changes_sort(&possible);
    return possible;
}

typedef struct {
    const Manifest *tree, *source;
    Changes accepted;
} Planner;

/* `accepted` stays sorted, because a missing folder is added before anything within it. */
static bool has_folder_above(Planner *s, const char *path)
{
    const char *folder = path_parent(path);
    if (str_eq(folder, ".") || str_eq(folder, "/") || path_within(folder, OUTSIDE_BRANCHES))
        return true;
    const Change *planned = changes_find(&s->accepted, folder);
    const Entry *present = planned ? planned->after : manifest_find(s->tree, folder);
    if (planned || present)
        return entry_is(present, ENTRY_FOLDER);
    const Entry *model = manifest_find(s->source, folder);
    if (!entry_is(model, ENTRY_FOLDER) || !has_folder_above(s, folder))
        return false;
    PUSH(&s->accepted, (Change){folder, NULL, model});
    return true;
}

Changes changes_possible(const Manifest *tree, const Changes *wanted, const Manifest *source, StrVec *blocked)
{
    const Changes possible = keep_nonempty_folders(tree, wanted, blocked);
    Planner planner = {tree, source, {0}};
    EACH (change, &possible) {
        if (!change->after || has_folder_above(&planner, change->path))
            PUSH(&planner.accepted, *change);
        else
            vec_push(blocked, change->path);
    }
    return planner.accepted;
}

bool change_is_implied(const Changes *changes, const Change *change)
{
    return entry_is(change->before ? change->before : change->after, ENTRY_FOLDER) &&
           !(change->before && change->after) && change + 1 < changes->items + changes->len &&
           path_within(change[1].path, change->path);
}

static const char *const verbs[] = {"added", "changed", "deleted"};

static size_t verb_index(const Change *change)
{
    return !change->before ? 0 : change->after ? 1 : 2;
}

const char *change_verb(const Change *change)
{
    return verbs[verb_index(change)];
}

const char *changes_summary(const Changes *changes)
{
    size_t counts[COUNT(verbs)] = {0};
    bool in_git = false;
    EACH (change, changes) {
        if (path_in_git(change->path)) /* `git status` alone rewrites the index */
            in_git |= !path_is_git_index(change->path);
        else if (!change_is_implied(changes, change))
            counts[verb_index(change)]++;
    }
    StrVec parts = {0};
    for (size_t i = 0; i < COUNT(verbs); i++)
        vec_add(&parts, counts[i] ? strf("%zu %s", counts[i], verbs[i]) : NULL);
    vec_add(&parts, in_git ? "git's data changed" : NULL);
    return strings_join(parts.items, ", ");
}
