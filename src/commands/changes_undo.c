/* Taking back a run, or some of its steps. */
#include "changes.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/signals.h"

typedef struct {
    Review review;
    Checkpoints all;
    const Checkpoint *run;
    Snapshot before, after;
    Rewrite rewrite;
    Undo undo;
    Selection selection;
    Manifest target; /* the state before the first step that goes */
    StrVec spared;   /* the steps that someone else made */
    StrVec shared;   /* those that someone else may have had a part in */
    Runs writers;    /* the sandboxes that run in the folder */
} Undoing;

static const Checkpoint *unfinished_undo(const Checkpoints *all)
{
    const Checkpoint *last = NULL;
    EACH (run, all)
        last = checkpoint_changed_nothing(run) ? last : run;
    return last && last->undoes && !last->ended_ms ? last : NULL;
}

/* Steps can be taken back under a running sandbox, and so can that undo itself. */
static bool check_writers(Undoing *u, Error *err)
{
    const char *top = u->review.tree.top;
    bool may_hold = true;
    u->writers = runs_writing(top);
    EACH (run, &u->writers)
        may_hold &= run_state(run) == RUN_RUNNING &&
                    (u->review.part || (u->run->undoes && u->run->started >= run->record.started));
    return may_hold || check_no_writer(top, "this folder", err) ||
           fail(err, "%s\n%s; or go back while it runs, with --step N or --since N", err->cause, err->fix);
}

/* Returns 0, or the status to exit with. An undo that was cut short is carried on, not taken back. */
static int choose_run(Undoing *u, const Store *store)
{
    Review *review = &u->review;
    Error err = {0};
    u->all = checkpoints_list(store);
    const Checkpoint *first = unfinished_undo(&u->all);
    const bool goes_on = first && !review->subject && (!review->part || str_eq(review->part, first->part));
    review->part = goes_on ? first->part : review->part;
    u->run = goes_on ? checkpoints_find(&u->all, first->undoes) : review_find_run(review, store, &u->all);
    const int status = review_check_run(review, &u->all, u->run);
    if (status != 0)
        return status;
    if (goes_on && review->paths.len == 0)
        review->paths = first->paths;
    const bool is_retry =
        first && first->undoes == u->run->id && str_eq(first->part, review->part) &&
        str_eq(strings_join(first->paths.items, "\n"), strings_join(review->paths.items, "\n"));
    u->rewrite.record =
        is_retry
            ? *first
            : (Checkpoint){.what = BY_UNDO, .undoes = u->run->id, .paths = review->paths, .part = review->part};
    u->rewrite.record.tree = review_tree(review, u->run);
    copy_note_undo(store, u->run, &u->rewrite.record);
    if (!review->subject && u->run->undoes && u->run->ended_ms > review->started_ms &&
        u->run->ended_ms <= clock_now_ms())
        error_set(
            &err,
            "another undo has just finished, and this one would take it back\nif you mean that, run it again");
    return !err.cause && check_writers(u, &err) ? 0 : exit_with(EXIT_USAGE, &err);
}

static StrVec steps_by(const Steps *steps, StepAuthor by)
{
    StrVec lines = {0};
    EACH (step, steps)
        if (step->number && step->by == by && step->changes.len > 0)
            vec_push(&lines, strf("step %s: %s", step_number_text(step),
                                  changed_paths(&step->changes).len > 0
                                      ? text_excerpt(strings_join(changed_paths(&step->changes).items, " "))
                                      : "git's data"));
    return lines;
}

static bool plan_undo(Undoing *u, Store *store, Error *err)
{
    const Review *review = &u->review;
    const Tree *tree = &u->rewrite.record.tree;
    Selection *part = &u->selection;
    if (!review_load_run(review, store, u->run, &u->before, &u->after, err) ||
        !rewrite_begin(store, &u->rewrite, &u->before.manifest, err))
        return false;
    /* If the run's end was not recorded, the present state is used, less what an interrupted
     * undo has changed. */
    if (!u->run->after || str_eq(u->run->what, BY_SAVE))
        u->after.manifest = manifest_without_growth(tree, &u->before.manifest, &u->rewrite.start, NULL);
    UndoInput in = {&u->before.manifest, &u->after.manifest, &u->rewrite.start, review->paths,
                    .unsettled = u->run->unsettled};
    if (!review_select_steps(review, store, u->run, in.before, in.after, part, err))
        return false;
    if (!review->part && !str_eq(u->run->what, BY_SAVE)) {
        u->spared = steps_by(&part->steps, STEP_BY_OTHER);
        u->shared = steps_by(&part->steps, STEP_BY_BOTH);
    }
    u->target = steps_state(in.before, &part->steps, part->first);
    u->rewrite.source = (Source){.manifest = &u->target};
    if (review_is_of_one_step(review) || u->spared.len > 0)
        return undo_prepare_steps(store, tree, in, &part->steps, part->first, part->end, review->part != NULL,
                                  &u->undo, err);
    in.before = &u->target;
    in.unsettled = part->first == 0 ? in.unsettled : (StrVec){0};
    u->undo = undo_prepare(store, tree, in);
    return true;
}

/* On a full disk, plans without storing a snapshot. Files that the run's record holds can still be restored. */
static bool plan_even_on_full_disk(Undoing *u, Store *store, Error *err)
{
    if (plan_undo(u, store, err))
        return true;
    store->is_dry_run = true;
    return u->run->after && !signals_stop() && plan_undo(u, store, NULL);
}

static StrVec later_runs(const Undoing *u)
{
    StrVec later = {0};
    EACH (run, &u->all)
        if (run->id > u->run->id && run->id != u->rewrite.record.id)
            vec_push(&later,
                     strf("%lld (%s): %s", (long long)run->id, run_author_text(run),
                          checkpoint_changed_nothing(run) ? "no recorded change" : run_outcome_text(run)));
    return later;
}

static StrVec all_that_stays(const Undo *undo)
{
    StrVec lines = {0};
    vec_extend(&lines, undo->conflicts.items);
    vec_extend(&lines, undo->left.items);
    return lines;
}

/* "run 3", "step 5 of run 3" */
static const char *subject_text(const Undoing *u)
{
    const char *run = strf("run %lld", (long long)u->run->id), *part = u->review.part;
    if (!part)
        return run;
    return review_is_of_one_step(&u->review) ? strf("step %s of %s", str_after(part, "--step "), run)
           : review_saved_name(&u->review)   ? strf("all since %s", text_excerpt(review_saved_name(&u->review)))
                                             : strf("%s from step %s on", run, str_after(part, "--since "));
}

static void explain(const Undoing *u)
{
    const Undo *undo = &u->undo;
    const StrVec later = later_runs(u), staying = all_that_stays(undo);
    list_paths("these steps were made between the agent's tool calls, and stay; --since 1 takes them back too",
               &u->spared);
    list_paths("these steps go back, though they may hold edits of yours too", &u->shared);
    if (u->writers.len == 0)
        warn_of_foreign_changes(u->run);
    if (!u->review.part)
        list_paths("these runs came later, and are not the ones being undone", &later);
    list_paths("these were edited only after the run, and stay as they are", &undo->kept);
    list_paths("what was done in these during the run was not its work, and stays", &undo->of_others);
    if (undo->changes.len > 0 && !report_assumes_yes())
        list_paths("these cannot go back, and stay as they are", &staying);
    list_paths("the checkpoint does not cover these, so undo cannot take them back", &undo->not_covered);
    list_paths("these new files may be all that is left of those, so they stay unless you name them after --",
               &undo->maybe_moved);
    list_paths("these refs go back, whoever moved them during the run", &undo->refs);
    list_paths("these were edited after the run, and those edits go too (undoing the undo brings them back)",
               &undo->overwritten);
    const char *summary = changes_summary(&undo->changes);
    if (undo->changes.len > 0)
        report_notice("undoing %s (%s, %s) means: %s", subject_text(u), run_author_text(u->run),
                      time_text(u->run->started), *summary ? summary : "git's index changed");
}

/* What they have changed so far becomes a step, so that the undo's own changes can be told from it. */
static bool hold_writers(const Undoing *u, Store *store, Hold *hold, Error *err)
{
    bool is_held = runs_hold(&u->writers, hold, err);
    EACH (run, &u->writers)
        is_held = is_held && take_step(store, run, &(Step){0}, err);
    return is_held;
}

static void tell_writers(const Undoing *u, Store *store)
{
    const StrVec paths = changed_paths(&u->undo.changes);
    const Selection *part = &u->selection;
    const char *command = review_is_of_one_step(&u->review) ? part->steps.items[part->first].command : "";
    const char *news =
        strf("The user has just taken back %s%s. Do not redo it unless they ask. These files have changed, "
             "so read them again before you rely on them:%s",
             u->run->undoes ? "an earlier undo"
             : *command     ? "what this did: "
                            : "a part of your work",
             command, text_list(&paths));
    EACH (run, &u->writers) {
        const StepAuthor by = u->run->id >= live_run_number(store, run) ? STEP_BY_UNDO : STEP_BY_OTHER;
        take_step(store, run, &(Step){.by = by, .command = strf("(undo of %s)", subject_text(u))}, NULL);
        const Agent *agent = run->record.is_shell ? NULL : agent_named(run->record.agent);
        if (agent && agent->activity_hooks && agent->activity_hooks->hook)
            run_tell_agent(run, news);
        else if (!run->record.is_shell)
            report_notice("%s has no hooks to be told by, so tell it yourself what has changed",
                          run->record.agent);
    }
}

static bool same_plan(const Undo *a, const Undo *b)
{
    bool same = a->changes.len == b->changes.len && a->overwritten.len == b->overwritten.len &&
                all_that_stays(a).len == all_that_stays(b).len;
    for (size_t i = 0; same && i < a->changes.len; i++)
        same = str_eq(a->changes.items[i].path, b->changes.items[i].path);
    return same;
}

/* The store is unlocked while waiting for the answer, and a sandbox runs on until then. So the plan is made
 * again afterwards, and compared. */
static int confirm(Undoing *u, Store *store, Hold *hold)
{
    Error err = {0};
    const int64_t newest = u->all.items[u->all.len - 1].id;
    const Undo shown = u->undo;
    if (report_assumes_yes())
        return 0;
    store_close(store);
    if (!report_confirm("Undo it?", &err))
        return exit_with(EXIT_USAGE, &err);
    if (!store_open(u->review.tree.top, store, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (!check_writers(u, &err))
        return exit_with(EXIT_USAGE, &err);
    if (!hold_writers(u, store, hold, &err) || !plan_even_on_full_disk(u, store, &err))
        return exit_with(EXIT_REFUSED, &err);
    const Checkpoints all = checkpoints_list(store);
    if (all.len > 0 && all.items[all.len - 1].id == newest && same_plan(&shown, &u->undo) &&
        (!u->rewrite.record.id || unfinished_undo(&all)))
        return 0;
    error_set(&err, "the folder has changed while the question stood, so nothing was undone\nrun this again");
    return exit_with(EXIT_USAGE, &err);
}

static bool check_unblocked(const Undo *undo, Error *err)
{
    return undo->blocked.len == 0 ||
           fail(err,
                "these were not restored, since that would lose what is there now:%s\n"
                "move that away, or raise the limit if it is past that; then run this again",
                text_list(&undo->blocked));
}

/* The undo itself has ended: running it again would take it back. */
static int status_after(const Undoing *u)
{
    Error err = {0};
    const StrVec staying = all_that_stays(&u->undo);
    if (staying.len == 0)
        return 0;
    error_set(
        &err,
        "%s is not wholly undone:%s\n`%s changes extract %lld -- PATH` puts the saved version in a new folder",
        subject_text(u), text_list(&staying), report_name(), (long long)u->run->id);
    return exit_with(EXIT_REFUSED, &err);
}

/* A folder that the run had mounted may be another sandbox's workspace by now. */
static bool check_mounts_unused(const Undoing *u, Error *err)
{
    const Runs runs = runs_alive();
    EACH (run, &runs) {
        const char *workspace = run->record.is_read ? run->record.workspace : "/nowhere";
        EACH (change, &u->undo.changes)
            if (outside_kind(change->path) == OUTSIDE_MOUNT &&
                path_within(path_spelled_out(change->path), workspace))
                return check_no_writer(workspace, text_escape(workspace), err);
    }
    return true;
}

/* One step goes back whole, or nothing changes. */
static bool check_step_can_go(const Undoing *u, Error *err)
{
    StrVec obstacles = all_that_stays(&u->undo);
    vec_extend(&obstacles, u->undo.blocked.items);
    return !review_is_of_one_step(&u->review) || obstacles.len == 0 ||
           fail(err,
                "%s cannot be taken back alone, so nothing was changed:%s\n"
                "take back the later step first, name other paths after --, or use --since",
                subject_text(u), text_list(&obstacles));
}

static bool carry_out(Undoing *u, Store *store, Error *err)
{
    Rewrite *rewrite = &u->rewrite;
    const Changes *plan = &u->undo.changes;
    const bool has_space = !store->is_dry_run && rewrite_record(store, rewrite, plan, err);
    if (!(has_space ? rewrite_write(store, rewrite, err) && copy_rewind(store, u->run, &u->review.paths, err)
                    : u->run->after && !u->review.part && u->spared.len == 0 && !signals_stop() &&
                          rewrite_without_space(store, rewrite, plan, &u->after.manifest, err)) ||
        !check_unblocked(&u->undo, err))
        return false;
    tell_writers(u, store);
    printf("undid %s; `%s changes undo %lld` %s\n", subject_text(u), report_name(),
           (long long)rewrite->record.id,
           has_space ? "takes that back" : "redoes the whole run: the disk had no room for more");
    if (has_space)
        review_end(store, &rewrite->record);
    return true;
}

int changes_undo(const Invocation *call)
{
    Undoing u = {0};
    AUTO_STORE store = {0};
    AUTO_HOLD hold = {0};
    Error err = {0};
    int status = review_open(call, &u.review, &store);
    if (status != 0 || (status = choose_run(&u, &store)) != 0)
        return status;
    if ((report_assumes_yes() && !hold_writers(&u, &store, &hold, &err)) ||
        !plan_even_on_full_disk(&u, &store, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (!check_step_can_go(&u, &err))
        return exit_with(EXIT_CHECK_FAILED, &err);
    explain(&u);
    if (u.undo.changes.len == 0 && !u.rewrite.record.id) {
        if (!check_unblocked(&u.undo, &err))
            return exit_with(EXIT_REFUSED, &err);
        if (all_that_stays(&u.undo).len > 0)
            return status_after(&u);
        report_notice("there is nothing to undo");
        Checkpoint cut_short = *u.run; /* if it was interrupted before writing anything, close its record */
        if ((cut_short.after || cut_short.copy_id) && !cut_short.ended_ms && u.review.paths.len == 0) {
            cut_short.after = cut_short.before;
            cut_short.summary = "";
            cut_short.ended_ms = clock_now_ms();
            return checkpoint_save(&store, &cut_short, &err) ? 0 : exit_with(EXIT_REFUSED, &err);
        }
        return 0;
    }
    if ((status = confirm(&u, &store, &hold)) != 0)
        return status;
    if (!check_mounts_unused(&u, &err))
        return exit_with(EXIT_USAGE, &err);
    return carry_out(&u, &store, &err) ? status_after(&u) : exit_with(EXIT_REFUSED, &err);
}
