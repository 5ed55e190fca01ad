/* A three-way merge of a copy into the workspace, path by path. */
#include <string.h>

#include "internal.h"
#include "sagent/copies.h"
#include "sagent/path.h"

typedef struct {
    const Store *store;
    const char *name;
    const StrVec *git_reads;
    const Manifest *theirs, *ours;
    Merge *merge;
} Merger;

static bool is(const Entry *entry, EntryKind kind)
{
    return entry && entry->kind == kind;
}

/* git takes any folder with these for a repository, and obeys its configuration. */
static bool in_bare_repository(const Merger *m, const char *path)
{
    for (const char *folder = path; !str_eq(folder, ".");) {
        folder = path_parent(folder);
        const char *prefix = str_eq(folder, ".") ? "" : folder;
        if (manifest_find(m->theirs, path_join(prefix, "HEAD")) &&
            (manifest_find(m->theirs, path_join(prefix, "objects")) ||
             manifest_find(m->theirs, path_join(prefix, "commondir"))))
            return true;
    }
    return false;
}

static bool leads_outside(const Merger *m, const Entry *link)
{
    const char *tree = copy_tree(m->store->workspace, m->name);
    const char *physical = path_resolve(path_join(tree, link->path)).physical;
    return !path_within(physical, tree) && !path_within(physical, m->store->workspace);
}

static bool must_stay_behind(const Merger *m, const Change *change)
{
    const char *path = path_join(m->store->workspace, change->path);
    EACH (read, m->git_reads)
        if (path_within(path, *read) || (path_within(*read, path) && is(change->after, ENTRY_LINK)))
            return true;
    return in_bare_repository(m, change->path) ||
           (is(change->after, ENTRY_LINK) && leads_outside(m, change->after));
}

static Entry *entry_like(const Entry *model, const char *path)
{
    Entry *entry = pool_alloc(sizeof *entry);
    *entry = *model;
    entry->path = path;
    return entry;
}

/* git's status is the number of conflicts, or 255 for a binary file. */
static bool merge_text(const Merger *m, const Change *change, const Entry *ours, bool *merged, Error *err)
{
    const char *scratch = path_join(m->store->folder, "scratch");
    const struct {
        const char *name;
        const Entry *entry;
    } sides[] = {{"yours", ours}, {"base", change->before}, {"copy", change->after}};
    tree_remove(scratch);
    EACH_IN_ARRAY (side, sides) {
        Buf content = {0};
        if ((is(side->entry, ENTRY_FILE) && !blob_read(m->store, side->entry->blob, &content, err)) ||
            !file_write(path_join(scratch, side->name), &content, 0600, err))
            return false;
    }
    Child git = plain_git(NULL, "merge-file", "--stdout", "yours", "base", "copy");
    git.folder = scratch;
    child_run(&git, NULL);
    *merged = git.status < 127;
    if (!*merged)
        return true;
    Entry *result =
        entry_like(change->before && change->before->mode == ours->mode ? change->after : ours, change->path);
    PUSH(&m->merge->changes, (Change){change->path, ours, result});
    vec_add(&m->merge->conflicts,
            git.status > 0 ? strf("%s: both sides are in it, between markers", change->path) : NULL);
    return blob_write(m->store, &git.out, &result->blob, err);
}

/* Where one of our files stands in the way of the copy's folders, or NULL. */
static const char *obstacle_to(const Merger *m, const char *path)
{
    for (const char *folder = path_parent(path); !str_eq(folder, "."); folder = path_parent(folder)) {
        const Entry *ours = manifest_find(m->ours, folder);
        bool is_replaced = false;
        for (size_t i = 0; ours && ours->kind != ENTRY_FOLDER && i < m->merge->changes.len; i++)
            is_replaced |= str_eq(m->merge->changes.items[i].path, folder);
        if (ours && ours->kind != ENTRY_FOLDER && !is_replaced)
            return folder;
    }
    return NULL;
}

static void keep_both(const Merger *m, const Change *change, const char *obstacle)
{
    const char *beside = path_join(strf("%s.sagent-%s", obstacle, m->name), path_below(change->path, obstacle));
    if (change->after)
        PUSH(&m->merge->changes, (Change){beside, NULL, entry_like(change->after, beside)});
    vec_push(&m->merge->conflicts, change->after
                                       ? strf("%s: yours stays, and the copy's is %s", change->path, beside)
                                       : strf("%s: the copy deleted it, and yours stays", change->path));
}

static bool merge_path(const Merger *m, const Change *change, Error *err)
{
    const Entry *ours = manifest_find(m->ours, change->path);
    const char *obstacle = change->after ? obstacle_to(m, change->path) : NULL;
    bool merged = false;
    if (entries_equal(ours, change->after) ||
        (is(ours, ENTRY_FOLDER) && is(change->after, ENTRY_FOLDER) && !entries_equal(ours, change->before)))
        return true;
    if (is(change->before, ENTRY_LEFT_OUT) || is(change->after, ENTRY_LEFT_OUT))
        vec_push(&m->merge->not_covered, change->path);
    else if (must_stay_behind(m, change))
        vec_add(&m->merge->withheld, is(change->after, ENTRY_FOLDER) ? NULL : change->path);
    else if (!obstacle && entries_equal(ours, change->before))
        PUSH(&m->merge->changes, (Change){change->path, ours, change->after});
    else if (is(ours, ENTRY_FILE) && is(change->after, ENTRY_FILE) &&
             !merge_text(m, change, ours, &merged, err))
        return false;
    else if (!merged)
        keep_both(m, change, obstacle ? obstacle : change->path);
    return true;
}

bool copy_merge(const Store *store, const char *name, const Manifest *base, const Manifest *theirs,
                const Manifest *ours, const StrVec *git_reads, Merge *merge, Error *err)
{
    const Merger m = {store, name, git_reads, theirs, ours, merge};
    const Changes changes = manifest_compare(base, theirs);
    EACH (change, &changes) {
        const char *inside = path_in_git(change->path);
        /* The top repository's commits travel apart. A nested one's are named, so that they are not lost. */
        const bool is_others = inside && (!path_within(change->path, ".git") ||
                                          str_starts(inside, "modules/") || str_starts(inside, "worktrees/"));
        if (is_others && is(change->after, ENTRY_FILE) && !strstr(inside, "logs/") &&
            (strstr(inside, "refs/heads/") || strings_have(STRINGS("HEAD", "packed-refs"), path_name(inside))))
            vec_push(&merge->withheld, change->path);
        if (!inside && !merge_path(&m, change, err))
            return false;
    }
    return true;
}
