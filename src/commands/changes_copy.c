/* Taking over a private copy's work, or dropping it. */
#include "changes.h"
#include "sagent/copies.h"
#include "sagent/guard.h"
#include "sagent/path.h"

static int open_copy(const Invocation *call, Review *review, Store *store)
{
    Error err = {0};
    const int status = review_open(call, review, store);
    if (status != 0)
        return status;
    review->subject = review->subject ? review->subject : DEFAULT_COPY;
    if (copy_check_name(review->subject, &err) && !copy_exists(review->workspace, review->subject))
        error_set(&err, "this folder has no copy \"%s\"\n`%s changes list` shows them", review->subject,
                  report_name());
    return !err.cause && check_no_writer(review->workspace, review->subject, &err)
               ? 0
               : exit_with(EXIT_USAGE, &err);
}

static void report_merge(const Merge *merge)
{
    StrVec sensitive = {0};
    EACH (change, &merge->changes)
        vec_add(&sensitive,
                change->after && change->after->kind != ENTRY_FOLDER && guard_is_sensitive(change->path)
                    ? change->path
                    : NULL);
    list_paths("programs on your computer act on these; review them first", &sensitive);
    list_paths("these are ignored or special files, and were not carried over", &merge->not_covered);
    list_paths("these are hooks, git's own data or links out of the folder, and were not carried over",
               &merge->withheld);
    list_paths("conflicts", &merge->conflicts);
    EACH (branch, &merge->branches)
        printf("its commits are on the branch %s\n", *branch);
}

static StrVec git_reads_of(Launch *launch, const Store *store)
{
    Error ignored = {0};
    launch->request.run_folder = path_join(store->folder, "scratch");
    launch->settings.values[SET_GUARD].number = 1;
    launch->settings.values[SET_READ_ONLY].number = 0;
    launch->facts.copy_tree = NULL;
    launch_plan(launch, &ignored);
    return guard_git_reads(guard_baseline(&launch->facts, &launch->plan));
}

/* It then holds the only version of something. */
static bool keeps_copy(const Merge *merge)
{
    return merge->withheld.len + merge->not_covered.len > 0;
}

static bool merge_files(Review *review, const Store *store, const Snapshot *base, const Snapshot *theirs,
                        Merge *merge, Error *err)
{
    Snapshot ours;
    Checkpoint record = {.what = "apply"};
    const StrVec git_reads = git_reads_of(&review->launch, store);
    if (!snapshot_take(store, review->workspace, &base->manifest, &ours, err) ||
        !checkpoint_begin(store, &ours, &record, err) ||
        !copy_merge(store, review->subject, &base->manifest, &theirs->manifest, &ours.manifest, &git_reads,
                    merge, err) ||
        !changes_write(store, review->workspace, &merge->changes, err))
        return false;
    Error problem = {0};
    if (!copy_bring_commits(store, review->subject, &theirs->manifest, &merge->branches, &problem)) {
        report_problem("its commits were not brought over", &problem);
        vec_push(&merge->withheld, ".git");
    }
    /* The base first: ending a checkpoint may drop the blobs that nothing refers to. */
    return (!keeps_copy(merge) || copy_set_base(store, review->subject, theirs, err)) &&
           checkpoint_end(store, &record, err);
}

int changes_apply(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    Snapshot base, theirs;
    Merge merge = {0};
    const int status = open_copy(call, &review, &store);
    if (status != 0)
        return status;
    if (!check_no_writer(review.workspace, NULL, &err))
        return exit_with(EXIT_USAGE, &err);
    if (!copy_load(&store, review.subject, &base, &theirs, &err) ||
        !merge_files(&review, &store, &base, &theirs, &merge, &err))
        return exit_with(EXIT_REFUSED, &err);
    const char *summary = changes_summary(&merge.changes);
    printf("applied %s: %s\n", review.subject, *summary ? summary : "no file changed");
    report_merge(&merge);
    if (keeps_copy(&merge))
        report_notice("the copy stays in %s until `%s changes discard %s`",
                      copy_tree(review.workspace, review.subject), report_name(), review.subject);
    else if (!copy_remove(review.workspace, review.subject, &err))
        return exit_with(EXIT_REFUSED, &err);
    return merge.conflicts.len > 0 ? EXIT_CHECK_FAILED : 0;
}

int changes_discard(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    const int status = open_copy(call, &review, &store);
    if (status != 0)
        return status;
    if (!report_confirm(strf("Delete the copy \"%s\", with all that was done in it?", review.subject), &err))
        return exit_with(EXIT_USAGE, &err);
    return copy_remove(review.workspace, review.subject, &err) ? 0 : exit_with(EXIT_REFUSED, &err);
}
