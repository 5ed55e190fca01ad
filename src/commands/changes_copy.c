/* Taking over a private copy's work, dropping it, or bringing it back. */
#include "changes.h"
#include "sagent/base/text.h"
#include "sagent/guard/guard.h"

static int open_review(const Invocation *call, Review *review, Store *store)
{
    Error err = {0};
    const int status = review_open(call, review, store);
    if (status != 0)
        return status;
    review->subject = review->subject ? review->subject : DEFAULT_COPY;
    return copy_check_name(review->subject, &err) && review_name_paths(review, &review->tree, &err)
               ? 0
               : exit_with(EXIT_USAGE, &err);
}

static bool find_copy(const Review *review, Copy *copy, Error *err)
{
    const Copies copies = copies_of(review->tree.top);
    const Copy *found = copies_find(&copies, review->subject, COPY_IN_USE);
    if (!found)
        return fail(err, "this folder has no copy \"%s\"\n`%s changes %s", review->subject, report_name(),
                    copies_find(&copies, review->subject, COPY_RETIRED)
                        ? strf("restore %s` brings back the one that was applied or discarded", review->subject)
                        : "list` shows them");
    *copy = *found;
    return true;
}

static bool find_idle_copy(const Review *review, Copy *copy, Error *err)
{
    return find_copy(review, copy, err) && check_no_writer(copy_top(copy), "that copy", err);
}

static bool find_holdable_writers(const Copy *copy, Runs *writers, Error *err)
{
    *writers = runs_writing(copy_top(copy));
    EACH (run, writers)
        if (run_state(run) != RUN_RUNNING)
            return check_no_writer(copy_top(copy), "that copy", err);
    return true;
}

/* An apply that was cut short at its very end has retired its copy already. */
static bool restore_if_apply_unfinished(const Review *review, const Store *store, Error *err)
{
    const Copies copies = copies_of(review->tree.top);
    const Checkpoints all = checkpoints_list(store);
    const Copy *retired = copies_find(&copies, review->subject, COPY_RETIRED);
    if (!retired || copies_find(&copies, review->subject, COPY_IN_USE) || !copy_unfinished_apply(&all, retired))
        return true;
    Copy copy = *retired;
    return copy_restore(store, &copy, err);
}

static void report_applied(const Copy *copy, const Applied *applied, bool is_in_use)
{
    const Merge *merge = &applied->merge;
    StrVec sensitive = {0};
    printf("applied %s: %s\n", copy->name, *applied->summary ? applied->summary : "no file changed");
    if (applied->commits)
        puts(text_escape(applied->commits));
    EACH (ref, &applied->refs) {
        const char *branch = str_after(*ref, "refs/heads/");
        printf(branch ? "its commits are on the branch %s\n" : "one of its refs is now %s\n",
               text_escape(branch ? branch : *ref));
    }
    EACH (change, &merge->changes)
        vec_add(&sensitive,
                entry_has_content(change->after) && guard_is_sensitive(change->path) ? change->path : NULL);
    if (applied->git_problem.cause)
        report_problem("its commits were not brought over", &applied->git_problem);
    list_paths("programs on your computer act on these; review them first", &sensitive);
    list_paths("these are not in checkpoints, and were not carried over", &merge->dropped);
    list_paths("the store cannot hold these, so they were not carried over", &merge->not_covered);
    list_paths(
        "these are hooks, commands that git does not show, git's own data or links out of the folder, and were not carried over",
        &merge->withheld);
    list_paths("conflicts", &merge->conflicts);
    if (is_in_use)
        report_notice("its agent goes on working there; apply again for what it does next");
    else if (applied->copy_stays)
        report_notice("the copy stays in %s until `%s changes discard %s`", copy_top(copy), report_name(),
                      copy->name);
}

int changes_apply(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    Copy copy;
    Applied applied;
    Runs writers = {0};
    AUTO_HOLD hold = {0};
    const int status = open_review(call, &review, &store);
    if (status != 0)
        return status;
    ApplyRequest request = {&copy, review.tree, review.paths, .with_commits = has_flag(call, "--commits")};
    if (request.with_commits && request.only.len > 0)
        error_set(&err, "a commit cannot be taken in part\nleave out --commits or the paths");
    if (err.cause || !restore_if_apply_unfinished(&review, &store, &err) || !find_copy(&review, &copy, &err) ||
        !find_holdable_writers(&copy, &writers, &err) || !check_no_writer(review.tree.top, "this folder", &err))
        return exit_with(EXIT_USAGE, &err);
    request.is_in_use = writers.len > 0;
    if (!runs_hold(&writers, &hold, &err))
        return exit_with(EXIT_REFUSED, &err);
    guard_find_hooks(&review.launch.facts);
    request.git_reads = guard_withheld_paths(&review.launch.facts, copy_top(&copy), store_scratch(&store));
    if (!copy_apply(&store, &request, &applied, &err))
        return exit_with(EXIT_REFUSED, &err);
    hold_release(&hold);
    report_applied(&copy, &applied, request.is_in_use);
    review_end(&store, &applied.record);
    return applied.merge.conflicts.len > 0 ? EXIT_CHECK_FAILED : 0;
}

int changes_discard(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    Copy copy;
    const int status = open_review(call, &review, &store);
    if (status != 0)
        return status;
    store_close(&store); /* no lock while waiting for the answer */
    if (!find_idle_copy(&review, &copy, &err) ||
        !report_confirm(strf("Discard the copy \"%s\", with all that was done in it?", copy.name), &err))
        return exit_with(EXIT_USAGE, &err);
    if (!store_open(review.tree.top, &store, &err) || !find_idle_copy(&review, &copy, &err) ||
        !copy_retire(&store, &copy, &err))
        return exit_with(EXIT_REFUSED, &err);
    review_tidy(&store);
    report_notice("for a week, `%s changes restore %s` brings it back", report_name(), copy.name);
    return 0;
}

int changes_restore(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    const int status = open_review(call, &review, &store);
    if (status != 0)
        return status;
    const Copies copies = copies_of(review.tree.top);
    const Copy *retired = copies_find(&copies, review.subject, COPY_RETIRED);
    if (!retired) {
        error_set(
            &err,
            "this folder has no applied or discarded copy \"%s\"\nthey are kept for a week; `%s changes list` shows them",
            review.subject, report_name());
        return exit_with(EXIT_USAGE, &err);
    }
    Copy copy = *retired;
    if (!copy_restore(&store, &copy, &err))
        return exit_with(EXIT_REFUSED, &err);
    printf("restored the copy %s; its files are in %s\n", copy.name, text_escape(copy_top(&copy)));
    return 0;
}
