/* Undoing a run in one worktree of a repository: its HEAD, its index, and a merge or rebase in progress. */
#include <string.h>

#include "sagent/base/path.h"
#include "undo_git.h"

static bool is_out_of_reach(const RepositoryPlan *p, const char *name)
{
    const Tree *tree = p->tree;
    const char *own = tree->checkout.own, *physical = path_join(tree_path(tree, p->unit->path), name);
    if (own && (*name ? str_eq(physical, own) : path_within(physical, own)))
        return false;
    if (!*name)
        return path_within(p->unit->path, OUTSIDE_GIT);
    const Entry *pointer = repository_file(p, AFTER, name, "gitdir");
    Buf text;
    if (!entry_is(pointer, ENTRY_FILE) || !content_read(p->reader, pointer->content, &text))
        return false;
    const char *named = str_trim(buf_text(&text));
    const char *dot_git =
        path_resolve(*named == '/' ? named : path_join(path_parent(tree_path(tree, pointer->path)), named))
            .physical;
    /* One that the run made in the sandbox's own folders never was on this computer. */
    return !tree_name_of(tree, dot_git) &&
           (file_exists(dot_git) || repository_file(p, BEFORE, name, "gitdir") ||
            !repository_file(p, NOW, name, "gitdir"));
}

void worktrees_find(RepositoryPlan *p)
{
    StrVec names = {0};
    vec_push(&names, "");
    EACH_IN_ARRAY (version, p->versions) {
        const Manifest linked = manifest_within(version, path_join(p->unit->path, "worktrees"));
        EACH (entry, &linked)
            vec_push_once(&names, repository_part(p, entry->path).worktree);
    }
    EACH (name, &names)
        PUSH(&p->worktrees, (Worktree){*name, .is_out_of_reach = is_out_of_reach(p, *name)});
}

static const char *worktree_text(const Worktree *worktree)
{
    return *worktree->name ? strf("the worktree %s", path_name(worktree->name)) : "the main worktree";
}

static bool is_sound(const RepositoryPlan *p, const Worktree *worktree, Version version)
{
    Refs staged;
    return (worktree->heads[version].branch || worktree->heads[version].commit) &&
           (repository_file(p, version, worktree->name, "index") ||
            !repository_file(p, BEFORE, worktree->name, "index")) &&
           replica_staged(&p->replicas[version], worktree->name, &staged);
}

/* Only git, run in that worktree, adds to the log of its HEAD; except that renaming its branch does from
 * anywhere. False if the run has changed that HEAD. */
static bool note_others_work(RepositoryPlan *p, const Worktree *worktree)
{
    const StrVec earlier = replica_log(&p->replicas[BEFORE], worktree->name, "HEAD"),
                 later = replica_log(&p->replicas[AFTER], worktree->name, "HEAD");
    const Head *heads = worktree->heads;
    const size_t known = p->others_commits.len;
    size_t added = later.len > earlier.len ? later.len - earlier.len : 0;
    if (added == 0 && later.len > 0 && earlier.len > 0 && !str_eq(later.items[0], earlier.items[0]))
        added = 1; /* older entries have expired */
    for (size_t i = 0; i < added; i++)
        vec_add(&p->others_commits,
                strstr(later.items[i], " Branch: renamed ") ? NULL : str_before(later.items[i], " "));
    const bool has_switched = !str_eq(heads[BEFORE].branch, heads[AFTER].branch);
    if (p->others_commits.len == known && (!has_switched || later.len > 0))
        return !has_switched;
    vec_add(&p->others_refs, heads[AFTER].branch);
    vec_push(&p->undo.of_others, repository_text(p, worktree_text(worktree)));
    return true;
}

/* A path's flag and its stages each go back, unless they have been changed since. */
static const char *merge_staged(const char *was, const char *left, const char *is)
{
    const char *const values[] = {was ? was : STAGED_PLAINLY, left ? left : STAGED_PLAINLY,
                                  is ? is : STAGED_PLAINLY};
    const char *flag = values[*values[AFTER] == *values[NOW] ? BEFORE : NOW];
    const char *stages = values[str_eq(values[AFTER] + 1, values[NOW] + 1) ? BEFORE : NOW] + 1;
    return *stages ? strf("%c%s", *flag, stages) : NULL;
}

/* A rebase or a bisection has no branch checked out, and comes back to one. */
static void note_branches_in_use(RepositoryPlan *p, const Worktree *worktree)
{
    vec_add(&p->in_use, worktree->heads[NOW].branch);
    EACH_STRING (name, STRINGS("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")) {
        const Entry *file = repository_file(p, NOW, worktree->name, *name);
        Buf text;
        if (entry_is(file, ENTRY_FILE) && content_read(p->reader, file->content, &text))
            vec_add(&p->in_use, str_trim(text.data), path_join("refs/heads", str_trim(text.data)));
    }
}

/* The index needs a merge only if both the run and the user have changed what is staged. */
static bool plan_index(RepositoryPlan *p, const Worktree *worktree, Error *err)
{
    const char *name = worktree->name;
    Refs staged[VERSION_COUNT], back = {0};
    if (!changes_have_role(p, &p->by_run, ROLES(ROLE_INDEX), name))
        return true;
    bool are_read = p->asks_git && changes_have_role(p, &p->since, ROLES(ROLE_INDEX), name),
         is_restaged = false;
    for (Version version = 0; are_read && version < VERSION_COUNT; version++)
        are_read = replica_staged(&p->replicas[version], name, &staged[version]) || version == AFTER;
    for (Version version = 0; are_read && version < VERSION_COUNT; version++) {
        EACH (entry, &staged[version]) {
            const char *was = refs_value(&staged[BEFORE], entry->name),
                       *left = refs_value(&staged[AFTER], entry->name);
            const char *is = refs_value(&staged[NOW], entry->name), *wanted = merge_staged(was, left, is);
            is_restaged |= !str_eq(left, is);
            if (!str_eq(wanted, is) && version == (was ? BEFORE : AFTER))
                PUSH(&back, (Ref){entry->name, wanted});
        }
    }
    if (!is_restaged)
        repository_restore(p, ROLES(ROLE_INDEX), name);
    return !is_restaged || back.len == 0 ||
           (replica_set_staged(&p->replicas[NOW], name, &back, err) &&
            replica_changes(&p->replicas[NOW], p->intake, (GitPart){ROLE_INDEX, name}, &p->undo.changes, err));
}

static bool is_used_since(const RepositoryPlan *p, const Worktree *worktree)
{
    const bool is_new = !repository_file(p, BEFORE, worktree->name, "HEAD");
    Refs left, present;
    if (!p->asks_git || !repository_file(p, NOW, worktree->name, "HEAD"))
        return false;
    if (heads_differ(worktree->heads[AFTER], worktree->heads[NOW]) ||
        changes_have_role(p, &p->since, ROLES(ROLE_PROGRESS), worktree->name))
        return true;
    return is_new && replica_staged(&p->replicas[AFTER], worktree->name, &left) &&
           replica_staged(&p->replicas[NOW], worktree->name, &present) && refs_differ(&left, &present);
}

/* If its branch has moved, that is named instead. */
static bool run_changed_checkout(const RepositoryPlan *p, const Worktree *worktree)
{
    const Head *heads = worktree->heads;
    Refs earlier, left;
    if (!str_eq(heads[BEFORE].branch, heads[AFTER].branch) ||
        changes_have_role(p, &p->by_run, ROLES(ROLE_PROGRESS), worktree->name))
        return true;
    if (!str_eq(heads[BEFORE].commit, heads[AFTER].commit))
        return !heads[BEFORE].branch;
    return replica_staged(&p->replicas[BEFORE], worktree->name, &earlier) &&
           replica_staged(&p->replicas[AFTER], worktree->name, &left) && refs_differ(&earlier, &left);
}

bool worktree_plan(RepositoryPlan *p, Worktree *worktree, Error *err)
{
    const bool is_others = p->asks_git && worktree->is_out_of_reach && is_sound(p, worktree, AFTER) &&
                           note_others_work(p, worktree);
    const Head before = worktree->heads[BEFORE];
    worktree->stays = is_others || is_used_since(p, worktree);
    if (!is_others && worktree->stays && run_changed_checkout(p, worktree))
        vec_push(&p->undo.left,
                 repository_text(p, strf("HEAD and the index of %s: git has been used there since; before, %s",
                                         worktree_text(worktree),
                                         before.branch   ? strf("it was on %s", before.branch)
                                         : before.commit ? strf("it was at %.12s", before.commit)
                                                         : "there was none")));
    if (worktree->stays) {
        if (is_used_since(p, worktree))
            note_branches_in_use(p, worktree);
        return true;
    }
    if (changes_have_role(p, &p->by_run, STATE_ROLES, worktree->name))
        repository_restore(p, STATE_ROLES, worktree->name);
    return plan_index(p, worktree, err);
}
