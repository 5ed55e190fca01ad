/* Getting at what the store has saved, short of an undo: earlier versions, and what the guard took out. */
#include "changes.h"
#include "sagent/base/path.h"
#include "sagent/guard/guard.h"

int changes_extract(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    Snapshot before;
    int status = review_open(call, &review, &store);
    if (status != 0)
        return status;
    const Checkpoints all = checkpoints_list(&store);
    const Checkpoint *run = review_find_run(&review, &store, &all);
    if ((status = review_check_run(&review, &all, run)) != 0)
        return status;
    if (review.paths.len == 0) {
        error_set(&err, "no path is named\nput the ones that you want after --");
        return exit_with(EXIT_USAGE, &err);
    }
    const Tree tree = review_tree(&review, run);
    const char *stem = strf("%s/before-run-%lld", path_resolve(review.launch.facts.working_folder).physical,
                            (long long)run->id),
               *folder = stem;
    for (int number = 2; path_resolve(folder).exists || path_resolve(folder).links.len > 0; number++)
        folder = strf("%s-%d", stem, number);
    if (!check_no_writer(review.tree.top, "this folder", &err))
        return exit_with(EXIT_USAGE, &err);
    if (!snapshot_load(&store, run->before, &before, &err) ||
        !manifest_extract(&store, &tree, &before.manifest, &review.paths, folder, &err))
        return exit_with(EXIT_REFUSED, &err);
    list_paths("these were being written when the checkpoint was made, and may not be sound", &run->unsettled);
    printf("the versions from before run %lld are in %s\n", (long long)run->id, path_name(folder));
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
    store_close(&store);
    const StrVec items = guard_set_aside(review.tree.top);
    if (items.len == 0) {
        report_notice("the guard has taken nothing out of this folder");
        return 0;
    }
    const char *shown = strings_join(items.items, "\n");
    report_notice("git or your other tools will run or read these:\n%s", shown);
    if (!report_confirm("Put them back?", &err))
        return exit_with(EXIT_USAGE, &err);
    if (!str_eq(shown, strings_join(guard_set_aside(review.tree.top).items, "\n")))
        error_set(
            &err,
            "the guard has taken out more while the question stood, so nothing was put back\nrun this again");
    return !err.cause && guard_accept(review.tree.top, &err) ? 0 : exit_with(EXIT_REFUSED, &err);
}
