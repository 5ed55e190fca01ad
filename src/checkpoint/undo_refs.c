/* Undoing a run in a repository's refs and stashes. */
#include <string.h>

#include "sagent/base/path.h"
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

static bool stays_for_good(const Refs *refs, const char *name)
{
    return refs_value(&refs[NOW], name) &&
           !str_eq(refs_value(&refs[NOW], name), refs_value(&refs[AFTER], name));
}

/* git cannot have both refs/a and refs/a/b. */
static bool collides(const Refs *refs, const char *name)
{
    const Refs *now = &refs[NOW];
    const char *folder = strf("%s/", name);
    size_t low = 0;
    for (size_t high = now->len; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(now->items[middle].name, folder) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < now->len && str_starts(now->items[low].name, folder); low++)
        if (stays_for_good(refs, now->items[low].name))
            return true;
    for (const char *above = path_parent(name); strchr(above, '/'); above = path_parent(above))
        if (stays_for_good(refs, above))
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

/* The branches, tags and the like of a version, one a line, each after `sign`. */
static const char *tips_of(const Replica *replica, const char *sign)
{
    Buf tips = buf_of("");
    Refs refs;
    replica_refs(replica, &refs);
    EACH (ref, &refs)
        if (!strchr(ref->value, ' '))
            buf_printf(&tips, "%s%s\n", sign, ref->value);
    return tips.data;
}

bool refs_have_their_objects(const RepositoryPlan *p)
{
    const Replica *before = &p->replicas[BEFORE];
    const char *tips = tips_of(before, "");
    return replica_is_connected(before, strf("%s%s", tips, tips_of(&p->replicas[NOW], "^"))) ||
           replica_is_connected(before, tips);
}

static bool write_shallow(const char *path, const StrVec *commits, Error *err)
{
    return commits->len > 0 ? file_ensure(path, strf("%s\n", strings_join(commits->items, "\n")), err)
                            : tree_remove(path);
}

/* The commits at which a shallow history ends. The run's go, unless what stays needs them. */
static bool plan_shallow(RepositoryPlan *p, Error *err)
{
    const char *path = path_join(p->replicas[NOW].folder, "shallow");
    StrVec ends[VERSION_COUNT], fewest = {0}, all = {0};
    for (Version version = 0; version < VERSION_COUNT; version++)
        ends[version] = str_split(file_text(path_join(p->replicas[version].folder, "shallow")), "\n");
    if (str_eq(strings_join(ends[BEFORE].items, " "), strings_join(ends[AFTER].items, " ")))
        return true;
    for (Version version = BEFORE; version <= NOW; version += NOW - BEFORE) {
        EACH (commit, &ends[version]) {
            vec_push_once(&all, *commit);
            if (version == BEFORE || !strings_have(ends[AFTER].items, *commit))
                vec_push_once(&fewest, *commit);
        }
    }
    return write_shallow(path, &fewest, err) &&
           (replica_is_connected(&p->replicas[NOW], tips_of(&p->replicas[NOW], "")) ||
            write_shallow(path, &all, err));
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
    return replica_set_refs(&p->replicas[NOW], &back, err) && plan_stashes(p, err) && plan_shallow(p, err) &&
           replica_changes(&p->replicas[NOW], p->intake, (GitPart){ROLE_REFS, ""}, &p->undo.changes, err);
}
