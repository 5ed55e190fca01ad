/* Reviewing what runs and copies have changed: finding the folder, and the run that is meant. */
#include "changes.h"

#include <string.h>

#include "sagent/path.h"
#include "sagent/runs.h"
#include "sagent/text.h"

static bool read_arguments(const Invocation *call, Review *review, Error *err)
{
    size_t at = 1;
    if (at < call->args.len && !str_eq(call->args.items[at], "--"))
        review->subject = call->args.items[at++];
    if (at < call->args.len && !str_eq(call->args.items[at++], "--"))
        return fail(err, "there is one argument too many\nput -- before paths");
    for (; at < call->args.len; at++) {
        const char *given = path_tidy(call->args.items[at]);
        const char *full = *given == '/' ? given : path_join(review->launch.facts.working_folder, given);
        vec_push(&review->given_paths, strstr(full, "..") ? path_resolve(full).physical : full);
    }
    return true;
}

bool review_name_paths(Review *review, const Tree *tree, Error *err)
{
    review->paths = (StrVec){0};
    EACH (given, &review->given_paths) {
        const char *name = tree_name_of(tree, *given);
        if (!name) /* the home folder is often reached through a link */
            name = tree_name_of(tree, path_join(path_resolve(path_parent(*given)).physical, path_name(*given)));
        if (!name && !(name = path_below(*given, tree->top)))
            return fail(
                err, "%s is outside the workspace, and the other folders of that run\nname a path within them",
                text_escape(*given));
        vec_push(&review->paths, name);
    }
    return true;
}

/* Before the store is locked, since such a run needs it for its closing checkpoint. */
static void await_ending_runs(const char *workspace)
{
    const Runs runs = runs_alive();
    EACH (run, &runs)
        if (str_eq(json_string(run->record, "workspace", ""), workspace) && run_state(run) > RUN_RUNNING)
            run_await(run, RUN_OVER, RUN_END_MS);
}

int review_open(const Invocation *call, Review *review, Store *store)
{
    Error err = {0};
    *review = (Review){.started_ms = clock_now_ms()};
    if (!load(call, &review->launch, &err) || !launch_gather_facts(&review->launch, &err))
        return exit_with(EXIT_USAGE, &err);
    review->tree = tree_of(&review->launch.settings, &review->launch.facts);
    if (!read_arguments(call, review, &err))
        return exit_with(EXIT_USAGE, &err);
    await_ending_runs(review->tree.top);
    runs_sweep(); /* finishes the record of a run that was killed */
    notices_report(review->tree.top);
    return store_open(review->tree.top, store, &err) ? 0 : exit_with(EXIT_REFUSED, &err);
}

void review_tidy(Store *store)
{
    Error err = {0};
    if (!copies_trim_store(store, TRIM_WHEN_GROWN, &err))
        report_problem("old checkpoints were not cleared away", &err);
    notices_report(store->workspace);
}

void review_end(Store *store, Checkpoint *record)
{
    Error err = {0};
    Changes changes;
    fflush(stdout);
    store->is_closing = true;
    if (checkpoint_end(store, record, &changes, &err))
        review_tidy(store);
    else
        report_problem("the work is done, but will be listed as cut short", &err);
}

const Checkpoint *review_find_run(const Review *review, const Checkpoints *all)
{
    int64_t id = 0;
    if (review->subject)
        return str_to_number(review->subject, INT64_MAX, &id) ? checkpoints_find(all, id) : NULL;
    const Checkpoint *found = NULL;
    EACH (run, all)
        found = checkpoint_changed_nothing(run) ? found : run;
    return found;
}

int review_check_run(Review *review, const Checkpoints *all, const Checkpoint *run)
{
    const Checkpoint *earlier = NULL;
    Error err = {0};
    EACH (other, all)
        earlier =
            run && other->id < run->id && other->before && !checkpoint_changed_nothing(other) ? other : earlier;
    const char *instead = earlier ? strf("the run before it that has one is %lld; name that, if you mean it",
                                         (long long)earlier->id)
                                  : "";
    if (!run && review->subject)
        error_set(&err, "there is no run or copy \"%s\" in this folder\n`%s changes list` shows them",
                  text_excerpt(review->subject), report_name());
    else if (!run)
        error_set(&err, "no run has changed this folder");
    else if (run->is_damaged)
        error_set(&err, "the record of run %lld is damaged, or from a later version\n%s", (long long)run->id,
                  instead);
    else if (!run->before)
        error_set(&err, "run %lld has no checkpoint, so what it changed is not known\n%s", (long long)run->id,
                  instead);
    else
        review_name_paths(review, &run->tree, &err);
    return !err.cause ? 0 : exit_with(run && run->is_damaged ? EXIT_REFUSED : EXIT_USAGE, &err);
}

Tree review_tree(const Review *review, const Checkpoint *run)
{
    Tree tree = review->tree;
    if (run->tree.outside_git || run->tree.records_branch)
        tree.checkout = run->tree.checkout;
    tree.outside_git = run->tree.outside_git;
    tree.records_branch = run->tree.records_branch;
    tree.outside = run->tree.outside;
    tree.skips_top = run->tree.skips_top;
    tree.limit = run->tree.limit > tree.limit && !setting_chosen(&review->launch.settings, SET_CHECKPOINT_LIMIT)
                     ? run->tree.limit
                     : tree.limit;
    return tree;
}

bool review_load_run(const Review *review, Store *store, const Checkpoint *run, Snapshot *before,
                     Snapshot *after, Error *err)
{
    const Tree tree = review_tree(review, run);
    if (!snapshot_load(store, run->before, before, err))
        return false;
    if (run->after)
        return snapshot_load(store, run->after, after, err);
    if (!snapshot_take(store, &tree, &before->manifest, after, err))
        return false;
    after->manifest = manifest_without_growth(&tree, &before->manifest, &after->manifest, NULL);
    return true;
}

void warn_of_foreign_changes(const Checkpoint *run)
{
    const long long id = run->id;
    if (!run->after)
        report_warning(
            "no end is recorded for run %lld, so every change since %s counts as its own, and yours too", id,
            time_text(run->started));
    else if (run->ended_late)
        report_warning(
            "the end of run %lld was recorded only at %s, so your own changes until then count as its own", id,
            time_text(run->ended_ms / 1000));
    if (run->overlapped)
        report_warning(
            "another sandbox ran in this folder during run %lld, and its changes in that time count as this run's",
            id);
}

const char *run_author_text(const Checkpoint *run)
{
    return run->undoes ? strf("undo of %lld", (long long)run->undoes) : *run->what ? run->what : "?";
}

const char *run_outcome_text(const Checkpoint *run)
{
    if (run->is_damaged || !run->before)
        return run->is_damaged ? "damaged" : "no checkpoint";
    if (!run->ended_ms)
        return run->after || run->copy_id ? "was cut short" : "has not ended";
    return *run->summary ? run->summary : "none";
}

bool check_no_writer(const char *folder, const char *called, Error *err)
{
    const Runs writers = runs_writing(folder);
    return writers.len == 0 || fail(err, "a sandbox is writing to %s\nend it first: `%s stop %s`", called,
                                    report_name(), json_string(writers.items[0].record, "container", ""));
}

void list_paths(const char *heading, const StrVec *paths)
{
    if (paths->len > 0)
        report_notice("%s:%s", heading, text_list(paths));
}

int command_changes(const Invocation *call)
{
    const Subcommand subcommands[] = {
        {"show", changes_show, 0, SIZE_MAX, "[RUN | COPY] [-- PATH...]"},
        {"diff", changes_diff, 0, SIZE_MAX, "[--stat] [RUN | COPY] [-- PATH...]"},
        {"list", changes_list, 0, 0, "[--json]"},
        {"undo", changes_undo, 0, SIZE_MAX, "[RUN] [-- PATH...]"},
        {"extract", changes_extract, 0, SIZE_MAX, "[RUN] -- PATH..."},
        {"accept", changes_accept, 0, 0, ""},
        {"apply", changes_apply, 0, SIZE_MAX, "[--commits] [COPY] [-- PATH...]"},
        {"discard", changes_discard, 0, 1, "[COPY]"},
        {"restore", changes_restore, 0, 1, "[COPY]"},
        {0},
    };
    return run_subcommand(call, "changes", subcommands);
}
