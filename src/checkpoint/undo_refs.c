/* Undoing a run in a repository's refs and stashes. */
#include <string.h>

#include "sagent/path.h"
#include "undo_git.h"

static bool is_others_ref(const RepositoryPlan *p, const Refs *before, const Ref *ref)
{
    bool is_new_commit =
        str_starts(ref->name, "refs/heads/") && strings_have(p->others_commits.items, ref->value);
    if (strings_have(p->others_refs.items, ref->name))
        return true;
    EACH (worktree, &p->worktrees)
        is_new_commit &= worktree->is_out_of_reach || !str_eq(worktree->heads[AFTER].branch, ref->name);
    for (size_t i = 0; is_new_commit && i < before->len; i++)
        is_new_commit = !str_eq(before->items[i].value, ref->value);
    return is_new_commit;
}

/* git cannot have both refs/a and refs/a/b. */
static bool collides(const Refs *refs, const char *name)
{
    EACH (other, &refs[NOW])
        if ((path_within(name, other->name) || path_within(other->name, name)) && !str_eq(name, other->name) &&
            !str_eq(other->value, refs_value(&refs[AFTER], other->name)))
            return true;
    return false;
}

static void plan_ref(RepositoryPlan *p, const Refs *refs, const char *name, Refs *back)
{
    const char *was = refs_value(&refs[BEFORE], name), *left = refs_value(&refs[AFTER], name),
               *is = refs_value(&refs[NOW], name);
    if (str_eq(was, left) || str_eq(was, is) || (left && is_others_ref(p, &refs[BEFORE], &(Ref){name, left})))
        return;
    if (is ? !str_eq(left, is) || strings_have(p->in_use.items, name) : left || collides(refs, name)) {
        vec_push(&p->undo.left, repository_text(p, ref_left_text(name, was)));
        return;
    }
    PUSH(back, (Ref){name, was});
    vec_push(&p->undo.refs, repository_text(p, name));
}

static bool is_others_stash(const RepositoryPlan *p, const char *stash)
{
    EACH (ref, &p->others_refs)
        if (strstr(str_lower(stash), str_lower(strf(" on %s: ", *ref + strlen("refs/heads/")))))
            return true;
    return false;
}

/* What was stashed since stays on top of what there was before, less what has been dropped since. */
static bool plan_stashes(RepositoryPlan *p, Error *err)
{
    StrVec stashes[VERSION_COUNT], wanted = {0};
    for (Version version = 0; version < VERSION_COUNT; version++)
        stashes[version] = replica_log(&p->replicas[version], "", "refs/stash");
    EACH (stash, &stashes[NOW])
        if (!strings_have(stashes[BEFORE].items, *stash) &&
            (!strings_have(stashes[AFTER].items, *stash) || is_others_stash(p, *stash)))
            vec_push(&wanted, *stash);
    EACH (stash, &stashes[BEFORE])
        if (strings_have(stashes[NOW].items, *stash) || !strings_have(stashes[AFTER].items, *stash))
            vec_push(&wanted, *stash);
    if (str_eq(strings_join(wanted.items, "\n"), strings_join(stashes[NOW].items, "\n")))
        return true;
    vec_push(&p->undo.refs, repository_text(p, "refs/stash"));
    return !p->asks_git || replica_set_stashes(&p->replicas[NOW], &wanted, err);
}

/* Puts a file that the run has removed into the replica that becomes the new version. */
static void bring_back(RepositoryPlan *p, const char *name)
{
    const Entry *file = repository_file(p, BEFORE, "", name);
    Manifest files = {0};
    if (entry_is(file, ENTRY_FILE) && !repository_file(p, AFTER, "", name) &&
        !repository_file(p, NOW, "", name))
        PUSH(&files, *file);
    entries_write_out(p->reader, p->replicas[NOW].folder, &files, strlen(p->unit->path) + 1, NULL);
}

bool refs_plan(RepositoryPlan *p, Error *err)
{
    Refs refs[VERSION_COUNT], back = {0};
    const Worktree *main = &p->worktrees.items[0];
    for (Version version = 0; version < VERSION_COUNT; version++)
        if (!replica_refs(&p->replicas[version], &refs[version]))
            return fail(err, "git cannot read its refs");
    EACH (ref, &refs[BEFORE])
        plan_ref(p, refs, ref->name, &back);
    EACH (ref, &refs[AFTER])
        if (!refs_value(&refs[BEFORE], ref->name))
            plan_ref(p, refs, ref->name, &back);
    const Head was = main->heads[BEFORE];
    if (!main->stays && (was.branch || was.commit) &&
        (was.branch ? !str_eq(was.branch, main->heads[NOW].branch) : heads_differ(was, main->heads[NOW]))) {
        PUSH(&back, (Ref){"HEAD", was.branch ? strf("ref: %s", was.branch) : was.commit});
        vec_push(&p->undo.refs, repository_text(p, "HEAD"));
    }
    if (!p->asks_git)
        return plan_stashes(p, err);
    EACH (ref, &back)
        bring_back(p, path_join("logs", ref->name));
    bring_back(p, "shallow");
    return replica_set_refs(&p->replicas[NOW], &back, err) && plan_stashes(p, err) &&
           replica_changes(&p->replicas[NOW], p->intake, (GitPart){ROLE_REFS, ""}, &p->undo.changes, err);
}
