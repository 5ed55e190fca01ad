/* Which paths an undo touches: those that the run changed, and no others. No I/O. */
#include "repository.h"
#include "sagent/base/path.h"

typedef struct {
    const Manifest *before, *after, *now;
    const StrVec *only;
    TextTools *text;
    bool keeps_additions;
    StrVec known_contents; /* sorted; filled in only with `keeps_additions` */
    Changes wanted;
    Undo undo;
} Planner;

static const char *describe_left_out(const Change *change, const Entry *left_out)
{
    return strf("%s (%s; %s)", path_spelled_out(change->path), change_verb(change),
                entry_why_left_out(left_out));
}

/* Whether the run deleted or shrank an item that the checkpoint left out. Moving it whole does not count. */
static bool lost_unrecorded_content(const Planner *p, const Change *by_run)
{
    const Entry *was = by_run->before;
    if (!entry_is(was, ENTRY_TOO_LARGE) && !entry_is(was, ENTRY_UNREADABLE) && !entry_is(was, ENTRY_IGNORED))
        return false;
    EACH (entry, p->after)
        if (was->identity && entry->kind == ENTRY_TOO_LARGE && entry->identity == was->identity)
            return false;
    return !path_in_git(by_run->path) && (!by_run->after || by_run->after->size < was->size);
}

/* After such a loss, any new file may be all that is left of it. Undo then removes only those that the user
 * names. */
static void find_losses(Planner *p, const Changes *by_run)
{
    EACH (change, by_run) {
        if (!lost_unrecorded_content(p, change))
            continue;
        p->keeps_additions |= path_is_selected(change->path, p->only);
        vec_add(&p->undo.not_covered,
                path_is_selected(change->path, p->only) ? NULL : describe_left_out(change, change->before));
    }
    for (size_t i = 0; p->keeps_additions && i < p->before->len; i++)
        vec_push(&p->known_contents, p->before->items[i].content);
    vec_sort(&p->known_contents);
}

/* The entry to restore. If the file has gained a hard link since, it is replaced and not written in place. */
static const Entry *entry_to_restore(const Planner *p, const Entry *was)
{
    for (size_t i = 0; was && was->kind == ENTRY_FILE && was->identity && i < p->now->len; i++) {
        const Entry *other = &p->now->items[i];
        if (other->identity == was->identity && !manifest_find(p->after, other->path))
            return entry_copy(
                (Entry){was->path, was->content, .size = was->size, .mode = was->mode, .kind = was->kind});
    }
    return was;
}

/* Returns true if the checkpoint does not cover it. */
static bool note_if_left_out(Planner *p, const Change *by_run)
{
    const Entry *left_out = by_run->before ? by_run->before : by_run->after;
    if (entry_is_left_out(left_out) && (by_run->before || manifest_find(p->now, by_run->path)))
        vec_push(&p->undo.not_covered, describe_left_out(by_run, left_out));
    return entry_is_left_out(left_out);
}

/* Takes the change out of a file that has been edited since. */
static void plan_merge(Planner *p, const Change *by_run, const Entry *present)
{
    const Entry *was = by_run->before, *left = by_run->after;
    const char *shown = path_spelled_out(by_run->path);
    if (!entry_is(was, ENTRY_FILE) || !entry_is(left, ENTRY_FILE) || !entry_is(present, ENTRY_FILE)) {
        vec_push(&p->undo.conflicts, strf("%s: it has been %s since", shown,
                                          !present ? "removed"
                                          : left   ? "changed"
                                                   : "made again"));
        return;
    }
    Entry merged = {by_run->path,
                    present->content,
                    .identity = present->identity,
                    .size = present->size,
                    .mode = present->mode == left->mode ? was->mode : present->mode,
                    .kind = ENTRY_FILE};
    const Entry *whole = str_eq(present->content, left->content) ? was
                         : str_eq(was->content, left->content) || str_eq(was->content, present->content)
                             ? present
                             : NULL;
    const TextOutcome outcome = whole ? TEXT_MERGED : text_merge(p->text, left, present, was, &merged);
    if (whole) {
        merged.content = whole->content;
        merged.size = whole->size;
    }
    if (outcome == TEXT_MERGED && !entries_equal(&merged, present))
        PUSH(&p->wanted, (Change){by_run->path, present, entry_copy(merged)});
    else if (outcome == TEXT_CONFLICT)
        vec_push(&p->undo.conflicts,
                 strf("%s:%lld: these lines have been edited since", shown, (long long)p->text->conflict_line));
    else if (outcome == TEXT_UNMERGEABLE)
        vec_push(&p->undo.conflicts, strf("%s: it has been changed since, and is not text", shown));
}

static void plan_path(Planner *p, const Change *by_run)
{
    const char *path = by_run->path, *shown = path_spelled_out(path);
    const Entry *present = manifest_find(p->now, path);
    /* What is within a folder that could not be read then is not the run's work. */
    if (entries_equal(by_run->before, present) || manifest_leaves_out(p->before, path))
        return;
    if (entry_is_left_out(present))
        vec_push(&p->undo.blocked, strf("%s (%s)", shown, entry_why_left_out(present)));
    else if (p->text && !entries_equal(by_run->after, present) &&
             !(entry_is(by_run->after, ENTRY_FOLDER) && entry_is(present, ENTRY_FOLDER)) &&
             !(entry_is(by_run->before, ENTRY_FOLDER) && entry_is(present, ENTRY_FOLDER)))
        plan_merge(p, by_run, present);
    else if (p->keeps_additions && !by_run->before && entry_is(present, ENTRY_FILE) && !path_in_git(path) &&
             !vec_sorted_has(&p->known_contents, present->content))
        vec_push(&p->undo.maybe_moved, shown);
    else
        PUSH(&p->wanted, (Change){path, present, entry_to_restore(p, by_run->before)});
}

const char *ref_left_text(const char *name, const char *earlier)
{
    return strf("%s: it has been moved or checked out since; before, %s", name,
                earlier ? strf("it was at %.12s", earlier) : "there was none");
}

/* Another worktree may have made a branch that is new. */
static void plan_branch(Planner *p, const Change *by_run)
{
    const Entry *present = manifest_find(p->now, by_run->path);
    if (!by_run->before || entries_equal(by_run->before, present))
        return;
    const bool has_moved = !entries_equal(by_run->after, present);
    vec_push(has_moved ? &p->undo.left : &p->undo.refs,
             has_moved ? ref_left_text(path_in_git(by_run->path), by_run->before->content)
                       : path_in_git(by_run->path));
    if (!has_moved)
        PUSH(&p->wanted, (Change){by_run->path, present, by_run->before});
}

const char *why_unit_stays(const UndoInput *in, const Unit *unit)
{
    if (unit->stays_with)
        return strf("it belongs with %s", path_spelled_out(unit->stays_with));
    if (!unit_is_held(unit, in->before) || !unit_is_held(unit, in->now))
        return "the checkpoint does not hold all of it";
    if (unit->is_open)
        return "a program has it open";
    if (unit_entries(unit, in->now).len > 0 && unit_differs(unit, in->after, in->now))
        return "it has been changed since";
    EACH (path, &in->unsettled)
        if (path_within_any(*path, unit->members.items))
            return "it was being written when the checkpoint was made, which may not be sound";
    return NULL;
}

static void plan_unit(Planner *p, const UndoInput *in, const Unit *unit)
{
    const Changes back = unit_changes(unit, p->now, p->before);
    const char *reason = why_unit_stays(in, unit);
    if (reason) {
        if (unit_differs(unit, p->before, p->after) && unit_differs(unit, p->before, p->now))
            vec_push(&p->undo.left, unit_text(unit, reason));
    } else if (p->keeps_additions && back.len > 0 && unit_entries(unit, p->before).len == 0) {
        vec_push(&p->undo.maybe_moved, path_spelled_out(unit->path));
    } else {
        EACH (change, &back)
            PUSH(&p->wanted, (Change){change->path, change->before, entry_to_restore(p, change->after)});
    }
}

static void describe(Planner *p, const Units *units)
{
    const Changes since = manifest_compare(p->after, p->now);
    EACH (change, &since) {
        const Change *planned = changes_find(&p->undo.changes, change->path);
        if (path_in_git(change->path) || units_around(units, change->path))
            continue;
        if (planned && entry_has_content(planned->before))
            vec_push(&p->undo.overwritten, path_spelled_out(change->path));
        else if (!planned && *change->path != '/' && path_is_selected(change->path, p->only) &&
                 !entry_is(change->after ? change->after : change->before, ENTRY_FOLDER) &&
                 entries_equal(change->before, manifest_find(p->before, change->path)) &&
                 !manifest_leaves_out(p->after, change->path))
            vec_push(&p->undo.kept, change->path);
    }
}

Undo undo_plan(const UndoInput *in, const Undo *of_git)
{
    const Changes by_run = manifest_compare(in->before, in->after);
    Planner p = {in->before, in->after, in->now, &in->only, in->text, .undo = *of_git};
    StrVec obstructed = {0};
    find_losses(&p, &by_run);
    EACH (change, &of_git->changes)
        PUSH(&p.wanted, *change);
    EACH (change, &by_run) {
        if (!path_is_selected(change->path, &in->only) || note_if_left_out(&p, change) ||
            units_around(&in->units, change->path))
            continue;
        (path_within(change->path, OUTSIDE_BRANCHES) ? plan_branch : plan_path)(&p, change);
    }
    EACH (unit, &in->units)
        if (!unit->is_repository && unit_is_selected(unit, &in->only))
            plan_unit(&p, in, unit);
    changes_sort(&p.wanted);
    p.undo.changes = changes_possible(in->now, &p.wanted, in->before, &obstructed);
    EACH (path, &obstructed)
        vec_push(&p.undo.blocked,
                 strf("%s (%s)", path_spelled_out(*path),
                      manifest_find(in->now, *path) ? "a folder with newer files is in its place"
                                                    : "something else is in the place of its folder"));
    if (!in->text)
        describe(&p, &in->units);
    return p.undo;
}
