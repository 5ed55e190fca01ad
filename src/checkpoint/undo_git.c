/* What an undo does to a git repository. Objects are only ever added. Each ref, each stash and each path in an
 * index goes back unless it has been changed since, and each worktree's HEAD goes back with its index or not at
 * all. While nobody else has used the repository, that comes to restoring its files; otherwise git is asked. */
#include "undo_git.h"

#include "sagent/base/path.h"

static bool others_have_used_it(const RepositoryPlan *p)
{
    EACH (worktree, &p->worktrees)
        if (worktree->is_out_of_reach &&
            changes_have_role(p, &p->by_run, STATE_ROLES | ROLES(ROLE_INDEX), worktree->name))
            return true;
    return changes_have_role(p, &p->since, STATE_ROLES | ROLES(ROLE_REFS) | ROLES(ROLE_INDEX), ANY_WORKTREE) ||
           /* the reftable holds the main worktree's HEAD too */
           (p->worktrees.items[0].is_out_of_reach && repository_file(p, AFTER, "", "reftable"));
}

static Manifest lost_objects(const RepositoryPlan *p)
{
    Manifest lost = {0};
    EACH (entry, &p->versions[BEFORE])
        if (path_has_role(p, entry->path, ROLES(ROLE_OBJECT), ANY_WORKTREE) &&
            !entries_equal(entry, manifest_find(&p->versions[NOW], entry->path)) && !entry_is_left_out(entry))
            PUSH(&lost, *entry);
    return lost;
}

static bool write_replicas(RepositoryPlan *p, Error *err)
{
    const char *scratch = store_scratch(p->store);
    Manifest files = {0};
    for (Version version = BEFORE; version <= NOW; version += NOW - BEFORE) {
        const Manifest objects = manifest_within(&p->versions[version], path_join(p->unit->path, "objects"));
        EACH (entry, &objects)
            if (entry->kind == ENTRY_FILE && path_has_role(p, entry->path, ROLES(ROLE_OBJECT), ANY_WORKTREE) &&
                !entries_equal(entry, manifest_find(p->on_disk, entry->path)) &&
                (version == BEFORE || !manifest_find(&p->versions[BEFORE], entry->path)))
                PUSH(&files, *entry);
    }
    bool written =
        replicas_prepare(p->reader, scratch, tree_path(p->tree, p->unit->path), p->unit->path, &files);
    for (Version version = 0; written && version < VERSION_COUNT; version++) {
        EACH (entry, &p->versions[version])
            if (entry_is_left_out(entry) && path_has_role(p, entry->path, ROLES(ROLE_REFS), ANY_WORKTREE))
                return fail(err, "the checkpoint does not hold all of its refs");
        p->replicas[version] =
            replica_write(p->reader, strf("%s/%d", scratch, version), p->unit->path, &p->versions[version]);
        written = p->replicas[version].folder != NULL;
        EACH (worktree, &p->worktrees)
            worktree->heads[version] = replica_head(&p->replicas[version], worktree->name);
    }
    return written || fail_errno(err, "cannot write to %s", scratch);
}

/* These mean something each by itself. A lock that came back would only block git. */
static void plan_single_files(RepositoryPlan *p, const StrVec *only)
{
    EACH (change, &p->by_run) {
        const GitPart part = repository_part(p, change->path);
        bool stays = (part.role == ROLE_LOCK && change->before) || !path_is_selected(change->path, only);
        EACH (worktree, &p->worktrees)
            stays |= worktree->stays && *part.worktree && str_eq(worktree->name, part.worktree);
        if (stays || !(ROLES(part.role) & (ROLES(ROLE_LOCK) | ROLES(ROLE_SETTING) | ROLES(ROLE_OTHER))))
            continue;
        const Change *since = changes_find(&p->since, change->path);
        if (!since || !since->after)
            repository_restore_path(p, change->path);
        else if (part.role == ROLE_SETTING && !entries_equal(since->after, change->before))
            vec_push(&p->undo.left, strf("%s: it has been changed since", path_spelled_out(change->path)));
    }
}

static bool may_lack_objects(const RepositoryPlan *p)
{
    EACH (entry, &p->versions[BEFORE])
        if (entry_is_left_out(entry) && path_has_role(p, entry->path, ROLES(ROLE_OBJECT), ANY_WORKTREE) &&
            !entries_equal(entry, manifest_find(&p->versions[NOW], entry->path)))
            return true;
    return false;
}

static bool check_not_locked(const RepositoryPlan *p, Error *err)
{
    EACH (entry, &p->versions[NOW])
        if (str_ends(entry->path, ".lock") && file_is_in_use(tree_path(p->tree, entry->path)))
            return fail(err, "git is at work in it");
    return true;
}

static bool plan_state(RepositoryPlan *p, Error *err)
{
    p->asks_git = others_have_used_it(p);
    const bool names_refs = changes_have_role(p, &p->by_run, ROLES(ROLE_REFS) | STATE_ROLES, ANY_WORKTREE);
    const bool has_replicas = (p->asks_git || names_refs) && write_replicas(p, err);
    if ((p->asks_git && !has_replicas) || !check_not_locked(p, err))
        return false;
    if (names_refs && may_lack_objects(p) && !(has_replicas && refs_have_their_objects(p)))
        return fail(err, "it has lost objects that the checkpoint does not hold");
    EACH (worktree, &p->worktrees)
        if (!worktree_plan(p, worktree, err))
            return false;
    const bool refs_are_as_left = !changes_have_role(p, &p->since, ROLES(ROLE_REFS), ANY_WORKTREE);
    p->asks_git &= !refs_are_as_left || p->in_use.len + p->others_refs.len + p->others_commits.len > 0 ||
                   (p->worktrees.items[0].stays && repository_file(p, NOW, "", "reftable"));
    if (has_replicas && names_refs && !refs_plan(p, err) && p->asks_git)
        return false;
    if (!p->asks_git)
        repository_restore(p, ROLES(ROLE_REFS), ANY_WORKTREE);
    /* What goes back may need any object that there was, also one that the user has pruned since. */
    const Manifest lost = lost_objects(p);
    const bool needs_all = p->undo.changes.len > 0;
    EACH (entry, &lost)
        if (needs_all || changes_find(&p->by_run, entry->path))
            repository_restore_path(p, entry->path);
    return true;
}

static bool selects_state(const RepositoryPlan *p, const StrVec *only)
{
    const Changes selected = changes_selected(&p->by_run, only);
    return changes_have_role(p, &selected, ~(ROLES(ROLE_SETTING) | ROLES(ROLE_OTHER) | ROLES(ROLE_LOCK)),
                             ANY_WORKTREE);
}

bool repository_plan(const RepositoryJob *job, const Unit *unit, Undo *undo, StrVec *staying, Error *err)
{
    const UndoInput *in = job->in;
    const Manifest *const whole[] = {in->before, in->after, in->now};
    RepositoryPlan p = {job->store,
                        job->tree,
                        unit,
                        .reader = job->reader,
                        .intake = job->intake,
                        .on_disk = in->on_disk ? in->on_disk : in->now};
    for (Version version = 0; version < VERSION_COUNT; version++) {
        const Manifest all = manifest_within(whole[version], unit->path);
        EACH (entry, &all)
            if (units_around(&in->units, entry->path) == unit)
                PUSH(&p.versions[version], *entry);
    }
    p.by_run = manifest_compare(&p.versions[BEFORE], &p.versions[AFTER]);
    p.since = manifest_compare(&p.versions[AFTER], &p.versions[NOW]);
    const bool is_whole = selects_state(&p, &in->only);
    if (manifest_leaves_out(in->before, unit->path))
        return true;
    if (manifest_leaves_out(in->now, unit->path))
        return fail(err, "the checkpoint does not hold all of it");
    worktrees_find(&p);
    if (is_whole && !plan_state(&p, err))
        return false;
    plan_single_files(&p, !is_whole ? &in->only : &(StrVec){0});
    EACH (worktree, &p.worktrees)
        vec_add(staying, worktree->stays ? path_join(unit->path, worktree->name) : NULL);
    *undo = p.undo;
    return true;
}
