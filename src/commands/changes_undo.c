/* Taking a run back, and putting back what the guard took out. */
#include "changes.h"
#include "sagent/guard.h"

static bool confirm_undo(const Checkpoint *run, const Undo *undo, Error *err)
{
    list_paths("these were edited after the run, and those edits go too (undoing the undo brings them back)",
               &undo->overwritten);
    const char *summary = changes_summary(&undo->changes);
    report_notice("undoing run %lld (%s, %s) means: %s", (long long)run->id, run->what, time_text(run->started),
                  *summary ? summary : "git's index changed");
    return report_confirm("Undo it?", err);
}

int changes_undo(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    Checkpoint run;
    Snapshot before, after, now;
    const int status = review_open(call, &review, &store);
    if (status != 0)
        return status;
    if (!check_no_writer(review.workspace, NULL, &err) ||
        !review_load_run(&review, &store, &run, &before, &after, &err))
        return exit_with(EXIT_USAGE, &err);
    if (!snapshot_take(&store, review.workspace, &before.manifest, &now, &err))
        return exit_with(EXIT_REFUSED, &err);
    Undo undo = undo_plan(&before.manifest, &after.manifest, &now.manifest, &review.paths);
    vec_add(&undo.not_covered, review.launch.facts.repository.git_folder.physical);
    list_paths("these were edited only after the run, and stay as they are", &undo.kept);
    list_paths("these refs have moved since the run, and stay where they are", &undo.moved_refs);
    list_paths("the checkpoint does not cover these, so they stay as they are", &undo.not_covered);
    if (undo.changes.len == 0) {
        report_notice("there is nothing to undo");
        return 0;
    }
    if (!confirm_undo(&run, &undo, &err))
        return exit_with(EXIT_USAGE, &err);
    /* Once more: the question may have waited while files were saved. */
    Checkpoint record = {.what = "undo", .undoes = run.id};
    if (!snapshot_take(&store, review.workspace, &before.manifest, &now, &err) ||
        !checkpoint_begin(&store, &now, &record, &err) ||
        !changes_write(&store, review.workspace, &undo.changes, &err) || !checkpoint_end(&store, &record, &err))
        return exit_with(EXIT_REFUSED, &err);
    printf("undid run %lld; `%s changes undo %lld` takes that back\n", (long long)run.id, report_name(),
           (long long)record.id);
    return 0;
}

int changes_accept(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    const int status = review_open(call, &review, &store);
    if (status != 0)
        return status;
    const StrVec items = guard_set_aside(review.workspace);
    if (items.len == 0) {
        report_notice("the guard has taken nothing out of this folder");
        return 0;
    }
    report_notice("git on this computer will run or read these:\n%s", strings_join(items.items, "\n"));
    if (!report_confirm("Put them back?", &err))
        return exit_with(EXIT_USAGE, &err);
    return guard_accept(review.workspace, &err) ? 0 : exit_with(EXIT_REFUSED, &err);
}
