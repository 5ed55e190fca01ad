/* Putting a copy's commits on the current branch. After a checkpoint, `git merge` does it, as the user would.
 */
#include <fcntl.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"

enum { WAIT_MS = 20 };

static const Checkout *checkout_of(const Applying *job)
{
    return &job->request->workspace.checkout;
}

static const char *commit_named(const Applying *job, const char *name)
{
    Child git = git_as_user(checkout_of(job), "rev-parse", "--quiet", "--verify", name);
    return git_line(&git, NULL);
}

static bool is_merged(const Applying *job)
{
    Child git = git_as_user(checkout_of(job), "merge-base", "--is-ancestor", job->history.head, "HEAD");
    return child_run(&git, NULL);
}

static bool is_open(const Applying *job)
{
    return str_eq(commit_named(job, "MERGE_HEAD"), job->history.head);
}

/* git holds this file open, and goes on if sagent is killed. */
static const char *output_file(const Applying *job)
{
    return path_resolve(path_join(job->store->folder, "merge-output")).physical;
}

static bool look_again(Applying *job, Error *err)
{
    return snapshot_take(job->store, &job->rewrite.record.tree, &job->rewrite.start, &job->rewrite.now, err);
}

static const char *own_git_path(const Applying *job, const char *name)
{
    return tree_name_of(&job->rewrite.record.tree, path_join(checkout_of(job)->own, name));
}

static void want(Changes *changes, const Manifest *now, const Manifest *wanted, const char *path)
{
    const Change change = {path, manifest_find(now, path), manifest_find(wanted, path)};
    if (!entries_equal(change.before, change.after))
        PUSH(changes, change);
}

static bool write_possible(Applying *job, Changes *wanted, const Manifest *source, Error *err)
{
    StrVec blocked = {0};
    changes_sort(wanted);
    *wanted = changes_possible(&job->rewrite.now.manifest, wanted, source, &blocked);
    return (blocked.len == 0 ||
            fail(err, "something else is in the place of these:%s\nmove it away, then run this again",
                 text_list(&blocked))) &&
           changes_write(job->store, &job->rewrite.record.tree, &job->rewrite.now.manifest, wanted, err);
}

/* Takes back what a merge that did not finish has written. After a kill, any other content may be the user's.
 */
static bool roll_back(Applying *job, bool trusts_files, Error *err)
{
    const Checkpoint *record = &job->rewrite.record;
    const Manifest *now = &job->rewrite.now.manifest;
    StrVec paths = {0}, edited = {0};
    Changes back = {0};
    if (!look_again(job, err))
        return false;
    vec_extend(&paths, record->by_git.items);
    vec_extend(&paths, record->cleared.items);
    EACH (path, &paths)
        want(&back, now, &job->rewrite.start, *path);
    EACH (change, &back)
        if (!trusts_files && entry_has_content(change->before) && change->before->size > 0 &&
            !(manifest_find(&job->theirs.manifest, change->path) &&
              str_eq(manifest_find(&job->theirs.manifest, change->path)->content, change->before->content)))
            vec_push(&edited, change->path);
    if (edited.len > 0 || (!trusts_files && !str_eq(commit_named(job, "HEAD"), record->onto)))
        return fail(err,
                    "an apply of this copy was cut short, and the folder has changed since:%s\n"
                    "`%s changes undo %lld` takes all of that back; then apply again",
                    text_list(&edited), report_name(), (long long)record->id);
    want(&back, now, &job->rewrite.start, own_git_path(job, "index"));
    if (!file_is_in_use(path_join(checkout_of(job)->own, "index.lock")))
        want(&back, now, &job->rewrite.start, own_git_path(job, "index.lock"));
    return write_possible(job, &back, &job->rewrite.start, err) && look_again(job, err);
}

static bool make_way(Applying *job, Error *err)
{
    const Changes large_files = history_large_files(job);
    const Manifest *now = &job->rewrite.now.manifest;
    Changes changes = {0};
    EACH (change, &large_files)
        if (!manifest_find(now, change->path))
            PUSH(&changes, *change);
    EACH (path, &job->rewrite.record.cleared)
        if (entry_has_content(manifest_find(now, *path)))
            want(&changes, now, &(Manifest){0}, *path);
    return write_possible(job, &changes, &job->theirs.manifest, err);
}

static void remove_branch(const Applying *job, const char *ref)
{
    Child git = git_changing(checkout_of(job)->own, "update-ref", "-d", ref, job->history.head);
    child_run(&git, NULL);
}

/* Conflicts are labelled with the name that git is given, so the commits get a branch. */
static bool run_merge(Applying *job, const char *ref, Error *err)
{
    Child git = git_as_user(checkout_of(job), "-c", "merge.autoStash=false", "merge", "--quiet", "--no-edit",
                            "--no-verify", "--commit", "--no-squash", "-m",
                            strf("Merge the copy %s", job->request->copy->name), ref + strlen("refs/heads/"));
    git.output_file = output_file(job);
    if (child_run(&git, NULL) || is_open(job))
        return true;
    const StrVec lines = str_split(buf_text(&git.err), "\n\t");
    return fail(err, "git could not merge the copy's commits, and says:%s\nsee to that, or leave out --commits",
                text_list(&lines));
}

static bool let_git_merge(Applying *job, bool is_retry, Error *err)
{
    while (file_is_in_use(output_file(job)) && !signals_stop())
        signals_sleep(WAIT_MS);
    if (signals_stop())
        return fail(err, "interrupted");
    const bool is_done = is_merged(job) || is_open(job);
    bool is_new = false;
    if (!is_done && is_retry && !roll_back(job, false, err))
        return false;
    const char *ref = history_make_head(job->request, &job->history, &is_new, err);
    const bool merged = ref && (is_done || (make_way(job, err) && run_merge(job, ref, err)));
    if (ref && (is_new || is_retry) && !is_open(job))
        remove_branch(job, ref);
    if (!merged && !signals_stop() && roll_back(job, true, NULL))
        checkpoint_drop(job->store, job->rewrite.record.id);
    return merged;
}

/* A path is written only over what the checkpoint has, or what git has just put there. */
static bool write_the_rest(Applying *job, Error *err)
{
    const Checkpoint *record = &job->rewrite.record;
    const Manifest *start = &job->rewrite.start, *now = &job->rewrite.now.manifest;
    const Manifest planned = manifest_apply(start, &job->applied->merge.changes);
    Child differing = git_as_user(checkout_of(job), "diff", "--name-only", "-z", "--no-relative");
    Changes all = {0}, rest = {0}, by_us = {0};
    if (!look_again(job, err) || !child_run(&differing, err))
        return false;
    const StrVec edited = buf_split_nul(&differing.out);
    EACH (change, &job->applied->merge.changes)
        if (!vec_sorted_has(&record->cleared, change->path))
            PUSH(&all, (Change){change->path, manifest_find(now, change->path), change->after});
    EACH (path, &record->cleared)
        PUSH(&all, (Change){*path, manifest_find(now, *path), manifest_find(&planned, *path)});
    changes_sort(&all);
    EACH (change, &all) {
        const bool is_gits =
            vec_sorted_has(&record->cleared, change->path) && !strings_have(edited.items, change->path);
        if (entry_has_content(change->before) && !is_gits && !entries_equal(change->before, change->after) &&
            !entries_equal(change->before, manifest_find(start, change->path))) {
            vec_push(&job->applied->merge.conflicts,
                     strf("%s: it was changed during the apply, and stays", change->path));
            vec_push(&job->applied->merge.left, change->path);
            continue;
        }
        PUSH(&by_us, *change);
        want(&rest, now, &planned, change->path);
    }
    if (!write_possible(job, &rest, &planned, err))
        return false;
    const Manifest result = manifest_apply(now, &rest);
    const Changes whole = manifest_compare(start, &result);
    changes_set_times(&record->tree, &by_us, &result, job->rewrite.source);
    job->applied->summary = changes_summary(&whole);
    return true;
}

static void describe(Applying *job)
{
    Applied *applied = job->applied;
    const char *branch = tree_branch(&job->request->workspace), *tip = commit_named(job, "HEAD");
    const char *name = branch ? branch + strlen("refs/heads/") : "HEAD";
    Child unmerged =
        git_as_user(checkout_of(job), "diff", "--name-only", "-z", "--no-relative", "--diff-filter=U");
    child_run(&unmerged, NULL);
    const StrVec conflicts = buf_split_nul(&unmerged.out);
    applied->merge_is_open = is_open(job);
    EACH (path, &conflicts)
        vec_push(&applied->merge.conflicts, strf("%s: unmerged in git", *path));
    if (applied->merge_is_open && conflicts.len == 0)
        vec_push(&applied->merge.conflicts,
                 "git has not committed the merge; `git commit` does that, or says why not");
    applied->commits =
        strf(applied->merge_is_open ? "its commits conflict with %s; see `git status`, resolve them and commit"
             : str_eq(tip, job->rewrite.record.onto) ? "%s has all its commits already"
             : str_eq(tip, job->history.head)        ? "fast-forwarded %s to its commits"
                                                     : "merged its commits into %s",
             name);
}

bool commits_merge(Applying *job, Error *err)
{
    Checkpoint *record = &job->rewrite.record;
    const bool is_retry = record->id != 0;
    if (!is_retry) {
        record->before = job->rewrite.now.id;
        record->onto = commit_named(job, "HEAD");
        record->summary = "";
    }
    record->ended_late = is_retry;
    if (!checkpoint_save(job->store, record, err) || !let_git_merge(job, is_retry, err) ||
        !write_the_rest(job, err))
        return false;
    describe(job);
    return true;
}
