/* Which paths an undo touches: those that the run changed, and no others. No I/O. */
#include "internal.h"
#include "sagent/path.h"
#include "sagent/rewrite.h"

typedef struct {
    const Manifest *before, *after, *now;
    const StrVec *only;
    GitUse git;
    bool keeps_additions;
    StrVec known_contents; /* sorted; filled in only with `keeps_additions` */
    Changes wanted;
    Undo undo;
} Planner;

static const char *describe_left_out(const Change *change, const Entry *left_out)
{
    return strf("%s (%s; %s)", change->path, change_verb(change), entry_why_left_out(left_out));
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

static void plan_path(Planner *p, const Change *by_run)
{
    const char *path = by_run->path;
    const Entry *present = manifest_find(p->now, path);
    const Entry *left_out = by_run->before ? by_run->before : by_run->after;
    if (entry_is_left_out(left_out)) {
        vec_add(&p->undo.not_covered, by_run->before || present ? describe_left_out(by_run, left_out) : NULL);
        return;
    }
    /* What is within a folder that could not be read then is not the run's work. */
    if (entries_equal(by_run->before, present) || manifest_leaves_out(p->before, path) ||
        (path_in_git(path) && git_use_keeps(&p->git, by_run, p->only->len > 0, &p->undo.git_kept)))
        return;
    if (entry_is_left_out(present))
        vec_push(&p->undo.blocked, strf("%s (%s)", path, entry_why_left_out(present)));
    else if (p->keeps_additions && !by_run->before && entry_is(present, ENTRY_FILE) && !path_in_git(path) &&
             !vec_sorted_has(&p->known_contents, present->content))
        vec_push(&p->undo.maybe_moved, path);
    else
        PUSH(&p->wanted, (Change){path, present, entry_to_restore(p, by_run->before)});
}

static void describe(Planner *p, const Changes *since)
{
    EACH (change, since)
        if (!path_in_git(change->path) && path_is_selected(change->path, p->only) &&
            !entry_is(change->after ? change->after : change->before, ENTRY_FOLDER) &&
            entries_equal(change->before, manifest_find(p->before, change->path)) &&
            !manifest_leaves_out(p->after, change->path))
            vec_push(&p->undo.kept, change->path);
    EACH (change, &p->undo.changes) {
        const Entry *entry = change->before ? change->before : change->after;
        if (entry_has_content(change->before) && changes_find(since, change->path))
            vec_push(&p->undo.overwritten, path_is_git_index(change->path)
                                               ? strf("%s (whatever you have staged since)", change->path)
                                               : change->path);
        if (entry->kind != ENTRY_FOLDER && path_is_git_ref(change->path))
            vec_push(&p->undo.refs, *change->path == '/' ? path_in_git(change->path) : change->path);
    }
}

Undo undo_plan(const Manifest *before, const Manifest *after, const Manifest *now, const StrVec *only)
{
    const Changes by_run = manifest_compare(before, after), since = manifest_compare(after, now);
    Planner p = {before, after, now, only, .git = git_use_find(before, after, now, &since)};
    StrVec obstructed = {0};
    find_losses(&p, &by_run);
    EACH (change, &by_run)
        if (path_is_selected(change->path, only))
            plan_path(&p, change);
    p.undo.changes = changes_possible(now, &p.wanted, before, &obstructed);
    EACH (path, &obstructed)
        vec_push(&p.undo.blocked,
                 strf("%s (%s)", *path,
                      manifest_find(now, *path) ? "a folder with newer files is in its place"
                                                : "something else is in the place of its folder"));
    describe(&p, &since);
    return p.undo;
}
