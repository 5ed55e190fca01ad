/* Reviewing what runs and copies have changed: finding the folder, and the run that is meant. */
#include "changes.h"

#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/places.h"

enum { SHORTEST_ID_OF_DIGITS = 6 /* fewer are a run's number */ };

static bool read_arguments(const Invocation *call, Review *review, Error *err)
{
    const char *step = flag_value(call, "--step"), *since = flag_value(call, "--since");
    size_t at = 1;
    if (step && since)
        return fail(err, "--step and --since do not go together\nleave one out");
    if (str_eq(step, "") || str_eq(since, ""))
        return fail(err, "--%s needs a step's number or name\n`%s changes steps` lists them",
                    step ? "step" : "since", report_name());
    review->part = step ? strf("--step %s", step) : since ? strf("--since %s", since) : NULL;
    review->wants_steps = review->part != NULL;
    if (at < call->args.len && !str_eq(call->args.items[at], "--"))
        at++;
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
        if (str_eq(run->record.workspace, workspace) && run_state(run) > RUN_RUNNING)
            run_await(run, RUN_OVER, RUN_END_MS);
}

/* A sandbox's id stands for its run's number or its copy's name, in whichever folder that was. Those two come
 * first. */
static const char *find_subject(const Invocation *call)
{
    const char *word = call->args.len > 1 && !str_eq(call->args.items[1], "--") ? call->args.items[1] : NULL;
    const char *here = place_working();
    Run run;
    if (!word || !here || !str_eq(id_resolve(word), word) || copy_exists(here, word) ||
        (str_only(word, DIGITS) && strlen(word) < SHORTEST_ID_OF_DIGITS) ||
        !find_reported_run(word, NULL, &run))
        return word;
    const ProjectFolders folders = project_folders();
    EACH (folder, &folders)
        if (str_eq(folder->origin, run.record.origin) && !str_eq(here, folder->path) &&
            chdir(folder->path) != 0)
            return word;
    return run.record.copy         ? run.record.copy
           : run.record.checkpoint ? strf("%lld", (long long)run.record.checkpoint)
                                   : word;
}

int review_open(const Invocation *call, Review *review, Store *store)
{
    Error err = {0};
    *review = (Review){.subject = find_subject(call), .started_ms = clock_now_ms()};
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

static bool has_step_named(const Store *store, const Checkpoint *run, const char *name)
{
    const Steps steps = steps_list(store, run->id);
    EACH (step, &steps)
        if (str_eq(step->name, name))
            return true;
    return false;
}

/* An undo under a running sandbox is a step of that run, which stays the latest. */
static bool is_within_a_run(const Checkpoints *all, const Checkpoint *undo)
{
    const Runs alive = undo->undoes && undo->ended_ms ? runs_alive() : (Runs){0};
    EACH (run, all) {
        bool is_later = undo->undoes && undo->ended_ms && !run->undoes && run->ended_ms > undo->ended_ms;
        EACH (live, &alive)
            is_later |= !run->after && str_eq(live->record.container, run->container);
        if (run->id < undo->id && is_later && !run->tree.skips_top)
            return true;
    }
    return false;
}

const Checkpoint *review_find_run(const Review *review, const Store *store, const Checkpoints *all)
{
    const char *name = review_saved_name(review);
    int64_t id = 0;
    if (review->subject)
        return str_to_number(review->subject, INT64_MAX, &id) ? checkpoints_find(all, id) : NULL;
    const Checkpoint *found = NULL;
    EACH (run, all) {
        const bool is_ours = strings_have(STRINGS(BY_UNDO, BY_APPLY), run->what);
        if (name ? has_step_named(store, run, name)
                 : !str_eq(run->what, BY_SAVE) && !(review->wants_steps && is_ours) &&
                       !is_within_a_run(all, run) &&
                       (!checkpoint_changed_nothing(run) ||
                        (review->wants_steps && steps_list(store, run->id).len > 0)))
            found = run;
    }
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
    else if (!run && review_saved_name(review))
        error_set(&err, "nothing was saved as \"%s\" in this folder\n`%s changes steps` lists a run's steps",
                  text_excerpt(review_saved_name(review)), report_name());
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
    if (run->after && !str_eq(run->what, BY_SAVE)) /* all that has happened since counts as a save's */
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
            "another sandbox ran in this folder during run %lld, and its changes in that time may count as this run's",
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
                                    report_name(), writers.items[0].record.container);
}

void list_paths(const char *heading, const StrVec *paths)
{
    if (paths->len > 0)
        report_notice("%s:%s", heading, text_list(paths));
}

const Entry *shown_entry(const Change *change)
{
    return change->after && !entry_is_left_out(change->before) ? change->after : change->before;
}

/* Of git's own data, only what a person would recognise. */
const char *shown_name(const Changes *changes, const Change *change)
{
    const Entry *entry = shown_entry(change);
    if (!entry)
        return NULL;
    const char *inside = path_in_git(change->path);
    if (!inside)
        return change_is_implied(changes, change)
                   ? NULL
                   : strf("%s%s", path_spelled_out(change->path), entry->kind == ENTRY_FOLDER ? "/" : "");
    const bool is_familiar =
        str_starts(inside, "refs/") || strings_have(STRINGS("HEAD", "config", "packed-refs"), inside);
    return entry->kind == ENTRY_FOLDER || !is_familiar ? NULL : path_spelled_out(change->path);
}

const char *review_part_value(const Review *review)
{
    return strchr(review->part, ' ') + 1;
}

bool review_is_of_one_step(const Review *review)
{
    return review->part && str_starts(review->part, "--step ");
}

const char *review_saved_name(const Review *review)
{
    return review->part && !str_only(review_part_value(review), DIGITS) ? review_part_value(review) : NULL;
}
