/* A three-way merge of a copy into the workspace, path by path. No I/O. */
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/copies/copies.h"

enum { LONGEST_STEM = 170 /* leaves room in a file name for a copy's */ };

typedef struct {
    const MergeInput *in;
    Changes wanted;   /* in place */
    Changes siblings; /* under another name */
    Merge merge;
} Merger;

static bool has(const Manifest *manifest, const char *folder, const char *name)
{
    return manifest_find(manifest, path_join(folder, name)) != NULL;
}

static bool either_has(const MergeInput *in, const char *folder, const char *name)
{
    return has(in->theirs, folder, name) || has(in->ours, folder, name);
}

/* git takes any folder with these for a repository, and obeys its configuration. */
static bool in_bare_repository(const MergeInput *in, const char *path)
{
    for (const char *folder = path;; folder = path_parent(folder)) {
        const char *prefix = str_eq(folder, ".") ? "" : folder;
        if (either_has(in, prefix, "HEAD") &&
            (either_has(in, prefix, "objects") || either_has(in, prefix, "commondir")))
            return true;
        if (!*prefix)
            return false;
    }
}

static bool is_unsafe_to_apply(const MergeInput *in, const Change *change)
{
    EACH (read, &in->git_reads)
        if (path_within(change->path, *read) ||
            (path_within(*read, change->path) && entry_is(change->after, ENTRY_LINK)))
            return true;
    return in_bare_repository(in, change->path) || vec_sorted_has(&in->outward_links, change->path);
}

/* The copy's entry under this path, without its inode, which means nothing in the workspace. */
static const Entry *entry_from_copy(const Entry *entry, const char *path)
{
    return entry ? entry_copy((Entry){path, entry->content, .size = entry->size,
                                      .modified_ns = entry->modified_ns, .mode = entry->mode,
                                      .kind = entry->kind})
                 : NULL;
}

/* The parent of the path that is not a recorded folder in the workspace, and so is in the way; or NULL. */
static const char *obstacle_to(const Merger *m, const char *path)
{
    for (const char *folder = path_parent(path); !str_eq(folder, "."); folder = path_parent(folder)) {
        const Entry *ours = manifest_find(m->in->ours, folder);
        bool makes_way = false;
        for (size_t i = m->wanted.len; ours && ours->kind != ENTRY_FOLDER && !makes_way && i-- > 0;)
            makes_way = str_eq(m->wanted.items[i].path, folder);
        if (ours && ours->kind != ENTRY_FOLDER && !makes_way && !vec_sorted_has(&m->in->by_git, folder))
            return folder;
    }
    return NULL;
}

static const char *free_name_beside(const MergeInput *in, const char *path)
{
    size_t len = strlen(path);
    while ((size_t)(path + len - path_name(path)) > LONGEST_STEM || (len > 1 && (path[len] & 0xc0) == 0x80))
        len--; /* and not within a character */
    const char *stem = strf("%s.sagent-%s", str_copy(path, len), in->name), *name = stem;
    for (int number = 2; either_has(in, "", name); number++)
        name = strf("%s-%d", stem, number);
    return name;
}

static void keep_both(Merger *m, const char *path, const char *obstacle)
{
    const Entry *theirs = manifest_find(m->in->theirs, path);
    if (!theirs) {
        vec_push(&m->merge.conflicts, strf("%s: the copy deleted it, and yours stays", path));
        return;
    }
    const char *top = free_name_beside(m->in, obstacle);
    for (const char *part = path; path_within(part, obstacle); part = path_parent(part)) {
        const char *beside = path_join(top, path_below(part, obstacle));
        PUSH(&m->siblings, (Change){beside, NULL, entry_from_copy(manifest_find(m->in->theirs, part), beside)});
    }
    const char *fate = manifest_find(m->in->ours, obstacle) ? "yours stays" : "you deleted it";
    vec_push_once(&m->merge.conflicts, strf("%s: %s, and the copy's is %s", obstacle, fate, top));
}

static bool merge_file(Merger *m, const Change *change, const Entry *ours)
{
    const Entry *base = entry_is(change->before, ENTRY_FILE) ? change->before : NULL, *theirs = change->after;
    if (!ours || !theirs || ours->kind != ENTRY_FILE || theirs->kind != ENTRY_FILE)
        return false;
    const bool only_theirs_differs =
        str_eq(ours->content, theirs->content) || (base && str_eq(base->content, ours->content));
    const bool only_ours_differs = base && str_eq(base->content, theirs->content);
    Entry result = *entry_from_copy(only_ours_differs ? ours : theirs, change->path);
    result.mode = base && base->mode == ours->mode ? theirs->mode : ours->mode;
    TextOutcome outcome = TEXT_MERGED;
    if (!only_theirs_differs && !only_ours_differs) {
        /* git would not show markers in an ignored file, and a program reads it as it is. */
        if (vec_sorted_has(&m->in->ignored, change->path))
            return false;
        outcome = m->in->merge_text(m->in->context, base, ours, theirs, &result);
        result.modified_ns = 0;
    }
    if (outcome == TEXT_CONFLICT)
        vec_push(&m->merge.conflicts, strf("%s: both sides are in it, between markers", change->path));
    if (outcome != TEXT_UNMERGEABLE && !entries_equal(&result, ours))
        PUSH(&m->wanted, (Change){change->path, ours, entry_copy(result)});
    return outcome != TEXT_UNMERGEABLE;
}

static void merge_path(Merger *m, const Change *change)
{
    EACH (hidden, &m->in->hidden) {
        if (path_within(change->path, *hidden)) {
            keep_both(m, change->path, *hidden);
            return;
        }
    }
    const Entry *ours = manifest_find(m->in->ours, change->path);
    const char *obstacle = change->after ? obstacle_to(m, change->path) : NULL;
    if (entries_equal(ours, change->after) ||
        (entry_is(ours, ENTRY_FOLDER) && entry_is(change->after, ENTRY_FOLDER) &&
         !entries_equal(ours, change->before)) ||
        (entry_is(ours, ENTRY_FOLDER) && entry_is(change->before, ENTRY_FOLDER) && !change->after &&
         !entries_equal(ours, change->before)))
        return;
    if (!obstacle && (entries_equal(ours, change->before) || (!ours && entry_is(change->after, ENTRY_FOLDER))))
        PUSH(&m->wanted, (Change){change->path, ours, entry_from_copy(change->after, change->path)});
    else if (!merge_file(m, change, ours))
        keep_both(m, change->path, obstacle ? obstacle : change->path);
}

/* Whether the copy has nothing of the path that could be lost. */
static bool has_nothing_to_lose(const Entry *theirs)
{
    return !theirs || theirs->kind == ENTRY_REBUILDABLE || theirs->kind == ENTRY_SPECIAL;
}

static void classify_change(Merger *m, const Change *change)
{
    const Entry *left_out = entry_is_left_out(change->after) ? change->after : change->before;
    if (entry_is_left_out(left_out)) {
        vec_push(has_nothing_to_lose(change->after) ? &m->merge.dropped : &m->merge.not_covered,
                 strf("%s (%s)", change->path, entry_why_left_out(left_out)));
    } else if (manifest_leaves_out(m->in->theirs, change->path)) {
        return; /* not deleted: a folder above it was left out, and that is reported */
    } else if (is_unsafe_to_apply(m->in, change)) {
        vec_add(&m->merge.withheld, entry_is(change->after, ENTRY_FOLDER) ? NULL : change->path);
    } else {
        if (!vec_sorted_has(&m->in->by_git, change->path))
            merge_path(m, change);
        PUSH(&m->merge.carried, *change);
    }
}

/* NULL if the copy's version can take its place. */
static const char *why_ours_stays(const Merger *m, const Unit *unit, const Changes *by_copy)
{
    const MergeInput *in = m->in;
    if (!unit_is_held(unit, in->base) || !unit_is_held(unit, in->theirs) || !unit_is_held(unit, in->ours))
        return "the store cannot hold all of it";
    if (unit->is_open)
        return "a program has it open";
    if (unit_differs(unit, in->base, in->ours) || obstacle_to(m, unit->path))
        return "both sides have changed it";
    EACH (change, by_copy)
        if (path_within_any(change->path, in->hidden.items) || path_in_git(change->path) ||
            is_unsafe_to_apply(in, change))
            return "a part of it cannot be carried over";
    return NULL;
}

static void merge_unit(Merger *m, const Unit *unit)
{
    const MergeInput *in = m->in;
    const Changes by_copy = unit_changes(unit, in->base, in->theirs),
                  needed = unit_changes(unit, in->ours, in->theirs);
    const char *reason = why_ours_stays(m, unit, &by_copy);
    if (reason && unit_differs(unit, in->base, in->theirs) && unit_differs(unit, in->ours, in->theirs)) {
        vec_push(&m->merge.conflicts, unit_text(unit, strf("%s, so yours stays; the copy's is %s", reason,
                                                           path_join(in->top, unit->path))));
        vec_extend(&m->merge.left, unit->members.items);
        return;
    }
    EACH (change, &needed)
        if (!reason && !vec_sorted_has(&in->by_git, change->path))
            PUSH(&m->wanted,
                 (Change){change->path, change->before, entry_from_copy(change->after, change->path)});
    EACH (change, &by_copy)
        PUSH(&m->merge.carried, *change);
}

/* A copy's repositories are not merged as files. */
static const Unit *whole_unit_around(const MergeInput *in, const char *path)
{
    const Unit *unit = units_around(&in->units, path);
    return unit && !unit->is_repository && !unit->is_new_repository ? unit : NULL;
}

Merge merge_plan(const MergeInput *in)
{
    Merger m = {.in = in};
    StrVec blocked = {0};
    const Changes all = manifest_compare(in->base, in->theirs);
    bool *is_done = pool_alloc(in->units.len + 1);
    EACH (change, &all) {
        const Unit *unit = whole_unit_around(in, change->path);
        if (path_in_git(change->path) ||
            !(unit ? unit_is_selected(unit, &in->only) : path_is_selected(change->path, &in->only)))
            continue;
        if (!unit) {
            classify_change(&m, change);
        } else if (!is_done[unit - in->units.items]) {
            is_done[unit - in->units.items] = true;
            merge_unit(&m, unit);
        }
    }
    changes_sort(&m.wanted);
    changes_sort(&m.merge.carried);
    m.merge.changes = changes_possible(in->ours, &m.wanted, in->theirs, &blocked);
    EACH (path, &blocked)
        keep_both(&m, *path, *path);

    changes_sort(&m.siblings);
    EACH (sibling, &m.siblings)
        if (sibling == m.siblings.items || !str_eq(sibling[-1].path, sibling->path))
            PUSH(&m.merge.changes, *sibling);
    changes_sort(&m.merge.changes);
    m.merge.changes = changes_possible(in->ours, &m.merge.changes, in->theirs, &m.merge.not_covered);
    return m.merge;
}
