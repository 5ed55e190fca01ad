/* Which paths an undo touches: those that the run changed, and no others. No I/O.
 *
 * A repository's files make sense only together. So once git has been used in one since the run, what that use
 * may rest on stays. */
#include <string.h>

#include "sagent/path.h"
#include "sagent/rewrite.h"

typedef struct {
    const Manifest *before, *after, *now;
    StrVec used;       /* repositories that have changed since the run; sorted */
    StrVec incomplete; /* those of which the checkpoint left something out */
    Changes wanted;
    Undo undo;
} Planner;

/* The outermost git folder that the path is in, or NULL. */
static const char *repository_of(const char *path)
{
    const char *inside = path_in_git(path);
    if (!inside || *path == '/')
        return inside ? OUTSIDE_GIT : NULL;
    return *inside ? str_copy(path, (size_t)(inside - path) - 1) : path;
}

/* The folder that has this part directly in it, which may be a submodule's or a worktree's; or NULL. */
static const char *owner_of(const char *path, const char *part)
{
    const char *inside = path_in_git(path), *padded = strf("%s/", path);
    const char *found = strstr(padded + (inside - path) - 1, strf("/%s/", part));
    return found ? str_copy(padded, (size_t)(found - padded)) : NULL;
}

static bool has_moved(const Planner *p, const char *folder, const char *name)
{
    const char *path = path_join(folder, name);
    return !entries_equal(manifest_find(p->after, path), manifest_find(p->now, path));
}

/* Whether something was committed or checked out in this git folder since the run. */
static bool checkout_has_moved(const Planner *p, const char *folder)
{
    return has_moved(p, folder, "HEAD") || has_moved(p, folder, "logs/HEAD") ||
           has_moved(p, folder, "reftable/tables.list");
}

static bool is_checked_out(const Planner *p, const char *folder, const char *ref)
{
    const Entry *head = manifest_find(p->now, path_join(folder, "HEAD"));
    const Buf pointer = buf_of(strf("ref: %s\n", ref));
    return head && str_eq(head->content, content_id_of(&pointer));
}

static bool ref_must_stay(const Planner *p, const char *path)
{
    const char *folder = owner_of(path, "logs") ? owner_of(path, "logs") : owner_of(path, "refs");
    const char *ref = folder ? strstr(path + strlen(folder), "/refs/") : NULL;
    if (!ref)
        return false;
    /* It may have moved without its own file showing it, if the refs were packed since. */
    return has_moved(p, folder, ref + 1) || has_moved(p, folder, "packed-refs") ||
           (checkout_has_moved(p, folder) && is_checked_out(p, folder, ref + 1));
}

static bool use_rests_on(const Planner *p, const Change *by_run, const char *repository)
{
    const char *path = by_run->path, *folder = path_parent(path), *reftable = owner_of(path, "reftable");
    if (!entry_is(manifest_find(p->before, repository), ENTRY_FOLDER))
        return true;
    if (entry_is(by_run->before, ENTRY_FOLDER))
        return false;
    if (reftable)
        return checkout_has_moved(p, reftable);
    if (strings_have(STRINGS("HEAD", "index", "packed-refs"), path_name(path)) && checkout_has_moved(p, folder))
        return true;
    return has_moved(p, "", path) || ref_must_stay(p, path);
}

/* Says so in the plan, where that is news to the user. */
static bool git_keeps(Planner *p, const Change *by_run)
{
    const char *path = by_run->path, *repository = repository_of(path);
    const bool is_used = vec_sorted_has(&p->used, repository);
    if (path_within(path, OUTSIDE_BRANCHES)) {
        const bool has_moved_since = has_moved(p, "", path);
        vec_add(&p->undo.git_kept, has_moved_since && by_run->before ? path_in_git(path) : NULL);
        return has_moved_since || !by_run->before; /* another worktree may have made it */
    }
    if (!by_run->before && owner_of(path, "objects") && (is_used || vec_sorted_has(&p->incomplete, repository)))
        return true;
    if (!is_used || !use_rests_on(p, by_run, repository))
        return false;
    if (!manifest_find(p->before, repository))
        vec_push_once(&p->undo.git_kept, repository);
    else if (!owner_of(path, "logs") &&
             (owner_of(path, "refs") ||
              strings_have(STRINGS("HEAD", "index", "packed-refs", "config", "tables.list"), path_name(path))))
        vec_add(&p->undo.git_kept, entry_is(by_run->after, ENTRY_FOLDER) ? NULL : path);
    return true;
}

static const char *excused(const char *path, const Entry *left_out)
{
    return strf("%s (%s)", path, entry_excuse(left_out));
}

static void plan_path(Planner *p, const Change *by_run)
{
    const char *path = by_run->path;
    const Entry *present = manifest_find(p->now, path);
    const Entry *left_out = by_run->before ? by_run->before : by_run->after;
    if (entries_equal(by_run->before, present) && !entry_is_left_out(present))
        return;
    if (entry_is_left_out(left_out)) {
        vec_push(&p->undo.not_covered, excused(path, left_out));
    } else if (path_in_git(path) && git_keeps(p, by_run)) {
        return;
    } else if (manifest_leaves_out(p->before, path)) {
        return; /* within a folder that could not be read then; it is not the run's work */
    } else if (entry_is_left_out(present)) {
        vec_push(&p->undo.blocked, excused(path, present));
    } else {
        PUSH(&p->wanted, (Change){path, present, by_run->before});
    }
}

static void look_since(Planner *p, const StrVec *only)
{
    const Changes since = manifest_compare(p->after, p->now);
    EACH (change, &since) {
        const char *repository = repository_of(change->path);
        if (repository && !str_eq(path_name(change->path), "index")) /* `git status` alone rewrites that */
            vec_push_once(&p->used, repository);
        if (!repository && path_is_selected(change->path, only) &&
            !entry_is(change->after ? change->after : change->before, ENTRY_FOLDER) &&
            entries_equal(change->before, manifest_find(p->before, change->path)) &&
            !manifest_leaves_out(p->after, change->path))
            vec_push(&p->undo.kept, change->path);
    }
    EACH (entry, p->before)
        if (entry_is_left_out(entry) && entry->kind != ENTRY_SPECIAL && repository_of(entry->path))
            vec_push_once(&p->incomplete, repository_of(entry->path));
    vec_sort(&p->used);
    vec_sort(&p->incomplete);
}

Undo undo_plan(const Manifest *before, const Manifest *after, const Manifest *now, const StrVec *only)
{
    Planner p = {before, after, .now = now};
    const Changes by_run = manifest_compare(before, after);
    look_since(&p, only);
    EACH (change, &by_run)
        if (path_is_selected(change->path, only))
            plan_path(&p, change);
    p.undo.changes = changes_settle(now, &p.wanted, before, &p.undo.blocked);
    EACH (change, &p.undo.changes)
        if (entry_has_content(change->before) &&
            !entries_equal(change->before, manifest_find(after, change->path)) &&
            !(path_in_git(change->path) && str_eq(path_name(change->path), "index")))
            vec_push(&p.undo.overwritten, change->path);
    return p.undo;
}
