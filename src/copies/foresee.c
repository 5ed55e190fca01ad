/* Before git merges a copy's commits: what it will change, and whether that is safe. A path with uncommitted
 * edits is merged as a file, and is taken out of git's way meanwhile. */
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

enum { CONFLICTS_STATUS = 1, TIMEOUT_MS = 60000 /* a FIFO can stand in for any file of the copy's */ };

#define CHANGED_PATHS "diff", "--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules"

typedef struct {
    const Checkout *ours;
    const MergeInput *files;
    const char *theirs;
    /* Sorted lists of paths. */
    StrVec conflicts;
    StrVec touched;    /* by the merge, in the workspace */
    StrVec committed;  /* by the copy */
    StrVec not_theirs; /* the merge's result differs from the copy's commit */
    StrVec edited_here, tracked_here, edited_there, tracked_there;
} Foresight;

static bool paths_from(Child git, StrVec *paths, Error *err)
{
    const bool ran = child_run(&git, err);
    *paths = buf_split_nul(&git.out);
    vec_sort(paths);
    return ran;
}

static bool check_ready(const Tree *tree, Error *err)
{
    const char *branch = tree_branch(tree);
    EACH_STRING (state, STRINGS("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply",
                                "index.lock"))
        if (file_exists(path_join(tree->checkout.own, *state)))
            return fail(err,
                        "git is in the middle of something in this folder (%s)\nfinish or abort that first",
                        *state);
    return (branch && str_starts(branch, "refs/heads/")) ||
           fail(err, "no branch is checked out here\nswitch to one, or leave out --commits");
}

/* Gives the tree that the merge comes to. */
static const char *try_merge(Foresight *f, Error *err)
{
    Child merge = git_as_user(f->ours, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z",
                              "HEAD", f->theirs);
    Child identity = git_as_user(f->ours, "var", "GIT_COMMITTER_IDENT");
    if (!child_run(&merge, err) && (merge.status != CONFLICTS_STATUS || merge.out.len == 0)) {
        if (strstr(buf_text(&merge.err), "usage:") || strstr(buf_text(&merge.err), "--write-tree"))
            error_set(err, "your branch has moved too, and merging it needs git 2.38 or later\n"
                           "update git, or leave out --commits");
        return NULL;
    }
    if (!child_run(&identity, NULL)) {
        error_set(err, "git does not know who you are, and a merge needs that\nset user.name and user.email");
        return NULL;
    }
    const StrVec fields = buf_split_nul(&merge.out);
    vec_extend(&f->conflicts, fields.items + 1);
    vec_sort(&f->conflicts);
    return fields.items[0];
}

static bool ask_about_commits(Foresight *f, Error *err)
{
    Child head = git_as_user(f->ours, "rev-parse", "--quiet", "--verify", "HEAD");
    Child fork = git_as_user(f->ours, "merge-base", "HEAD", f->theirs);
    Child nothing = git_as_user(f->ours, "hash-object", "-t", "tree", "--stdin");
    const char *tip = git_line(&head, NULL), *start = tip ? tip : git_line(&nothing, err);
    const char *base = tip ? git_line(&fork, NULL) : start;
    if (!base)
        return start && fail(err, "the copy's commits have no history in common with this branch\n"
                                  "leave out --commits");
    const char *result = str_eq(base, start) ? f->theirs : str_eq(base, f->theirs) ? start : try_merge(f, err);
    return result && paths_from(git_as_user(f->ours, CHANGED_PATHS, start, result, "--"), &f->touched, err) &&
           paths_from(git_as_user(f->ours, CHANGED_PATHS, base, f->theirs, "--"), &f->committed, err) &&
           paths_from(git_as_user(f->ours, CHANGED_PATHS, result, f->theirs, "--"), &f->not_theirs, err);
}

static bool ask_about_edits(Foresight *f, const Applying *job, Error *err)
{
    const Tree tree = copy_tree(job->request->copy, &job->request->workspace);
    const char *line_endings = git_user_setting(tree.settings_folder, "bool-or-str", "core.autocrlf");
    AUTO_VIEW view = {0};
    if (!history_open(&tree, &job->base.manifest, &job->theirs.manifest, &view, err))
        return false;
    Child edited = view_git(&view, "-c", strf("core.autocrlf=%s", line_endings ? line_endings : "false"),
                            CHANGED_PATHS, "HEAD", "--");
    edited.timeout_ms = TIMEOUT_MS;
    return paths_from(edited, &f->edited_there, err) &&
           (view_tracked(&view, &f->tracked_there) || fail(err, "git cannot read the copy's index")) &&
           paths_from(git_as_user(f->ours, CHANGED_PATHS), &f->edited_here, err) &&
           paths_from(git_as_user(f->ours, "ls-files", "-z"), &f->tracked_here, err);
}

static bool is_loose(const char *path, const Manifest *files, const StrVec *edited, const StrVec *tracked)
{
    return vec_sorted_has(edited, path) ||
           (entry_has_content(manifest_find(files, path)) && !vec_sorted_has(tracked, path));
}

/* It does only if git's result is the copy's committed version, and the copy's file has that change in it. */
static bool file_merge_suffices(const Foresight *f, const char *path)
{
    const Entry *in_copy = manifest_find(f->files->theirs, path);
    return !vec_sorted_has(&f->not_theirs, path) && !vec_sorted_has(&f->conflicts, path) &&
           (!entries_equal(in_copy, manifest_find(f->files->base, path)) ||
            entries_equal(in_copy, manifest_find(f->files->ours, path)));
}

static bool is_unsafe(const MergeInput *files, const Merge *merge, const char *path)
{
    EACH (read, &files->git_reads)
        if (path_within(path, *read) || path_within(*read, path))
            return true;
    return !path_stays_inside(path) || path_in_git(path) || strings_have(merge->withheld.items, path);
}

/* git runs a filter on each file that it writes, perhaps after it has replaced the filter's own script. */
static StrVec filter_scripts(const Checkout *ours)
{
    Child git = git_as_user(ours, "config", "--get-regexp",
                            "^(filter\\..*\\.(clean|smudge|process)|merge\\..*\\.driver)$");
    StrVec scripts = {0};
    child_run(&git, NULL);
    const StrVec words = str_split(buf_text(&git.out), " \t\n\"'=;&|<>()");
    EACH (word, &words) {
        const ResolvedPath named = path_resolve(**word == '/' ? *word : path_join(ours->top, *word));
        vec_add(&scripts, named.is_file ? path_below(named.physical, ours->top) : NULL);
    }
    return scripts;
}

/* git would overwrite what the store does not hold, a part of a unit, or ignored files in a folder. */
static bool is_in_the_way(const Foresight *f, const Merge *merge, const char *path)
{
    const Manifest within = manifest_within(f->files->ours, path);
    for (size_t i = 1; i < within.len && !vec_sorted_has(&f->tracked_here, path); i++)
        if (within.items[i].kind != ENTRY_FOLDER && !vec_sorted_has(&f->tracked_here, within.items[i].path))
            return true;
    for (const char *above = path_parent(path); !str_eq(above, "."); above = path_parent(above))
        if (entry_has_content(manifest_find(f->files->ours, above)) && !vec_sorted_has(&f->tracked_here, above))
            return true;
    return manifest_leaves_out(f->files->ours, path) || manifest_leaves_out(f->files->theirs, path) ||
           path_within_any(path, merge->left.items);
}

bool commits_foresee(Applying *job, const MergeInput *files, Error *err)
{
    const Merge *merge = &job->applied->merge;
    Checkpoint *record = &job->rewrite.record;
    Foresight f = {&job->request->workspace.checkout, files, .theirs = job->history.head};
    StrVec all = {0}, unsafe = {0}, in_the_way = {0};
    if (!check_ready(&job->request->workspace, err) || !ask_about_commits(&f, err) ||
        !ask_about_edits(&f, job, err))
        return false;
    const StrVec scripts = filter_scripts(f.ours);
    vec_extend(&all, f.touched.items);
    vec_extend(&all, f.committed.items);
    vec_extend(&all, f.conflicts.items);
    vec_sort(&all);
    EACH (path, &all) {
        if (path > all.items && str_eq(path[-1], *path))
            continue;
        const bool is_touched = vec_sorted_has(&f.touched, *path) || vec_sorted_has(&f.conflicts, *path);
        const bool is_loose_there = is_loose(*path, files->theirs, &f.edited_there, &f.tracked_there) ||
                                    path_within_any(*path, files->hidden.items);
        const bool has_edits = is_loose_there || is_loose(*path, files->ours, &f.edited_here, &f.tracked_here);
        if (!is_touched)
            vec_add(&record->by_git, is_loose_there ? NULL : *path);
        else if (is_unsafe(files, merge, *path) || strings_have(scripts.items, *path))
            vec_push(&unsafe, *path);
        else if (is_in_the_way(&f, merge, *path) || (has_edits && !file_merge_suffices(&f, *path)))
            vec_push(&in_the_way, *path);
        else
            vec_push(has_edits ? &record->cleared : &record->by_git, *path);
    }
    if (unsafe.len > 0)
        return fail(err,
                    "its commits change hooks, filters, git's own data or links out of the folder:%s\n"
                    "leave out --commits, review those, and merge the branch yourself",
                    text_list(&unsafe));
    return in_the_way.len == 0 ||
           fail(err,
                "these are not as committed, here or in the copy, and its commits cannot be put under them:%s\n"
                "commit or stash your own edits, or leave out --commits",
                text_list(&in_the_way));
}
