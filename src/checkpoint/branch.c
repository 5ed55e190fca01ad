/* Checkpoints of format 2 hold a linked worktree's branch as an entry of its own, without the git folder that
 * it lies in. To undo one, git is asked where the branch is, and to move it. */
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"

enum { TIMEOUT_MS = 5000 /* a ref or an included file may be a FIFO */ };

static const char *ask(const char *git_folder, const char *const *args)
{
    Child git = git_plain_from(git_folder, args);
    git.timeout_ms = TIMEOUT_MS;
    return git_line(&git, NULL);
}

static const char *commit_of(const Tree *tree, const char *ref)
{
    const char *commit = str_starts(ref, "refs/heads/")
                             ? ask(tree->checkout.common, STRINGS("show-ref", "--verify", "--hash", ref))
                             : NULL;
    return commit && str_only(commit, HEX_DIGITS) ? commit : NULL;
}

const char *tree_branch(const Tree *tree)
{
    return tree->checkout.own ? ask(tree->checkout.own, STRINGS("symbolic-ref", "--quiet", "HEAD")) : NULL;
}

void branches_add(const Tree *tree, const Manifest *base, Manifest *found)
{
    if (!tree->records_branch)
        return;
    Changes branches = {0};
    StrVec refs = {0};
    vec_add(&refs, tree_branch(tree));
    for (size_t i = 0; base && i < base->len && base->items[i].kind == ENTRY_BRANCH; i++)
        vec_push_once(&refs, path_below(base->items[i].path, OUTSIDE_BRANCHES));
    EACH (ref, &refs) {
        const char *path = path_join(OUTSIDE_BRANCHES, *ref);
        const char *commit = commit_of(tree, *ref);
        if (commit)
            PUSH(&branches, (Change){path, NULL, entry_copy((Entry){path, commit, .kind = ENTRY_BRANCH})});
    }
    changes_sort(&branches);
    EACH (branch, &branches)
        PUSH(found, *branch->after);
}

/* git moves it only if it is still where the plan found it. */
bool branch_write(const Tree *tree, const Change *change)
{
    const char *ref = path_below(change->path, OUTSIDE_BRANCHES);
    if (!tree->records_branch || !change->after)
        return false;
    Child move = git_changing(tree->checkout.own, "update-ref", "-m", "sagent changes", ref,
                              change->after->content, change->before ? change->before->content : "");
    move.timeout_ms = TIMEOUT_MS;
    return str_eq(commit_of(tree, ref), change->after->content) || child_run(&move, NULL);
}
