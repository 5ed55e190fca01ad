/* Taking a run back, and putting back what the guard took out. */
#include "changes.h"
#include "sagent/guard.h"
#include "sagent/path.h"
#include "sagent/signals.h"
#include "sagent/text.h"

typedef struct {
    Review review;
    Checkpoints all;
    const Checkpoint *run;
    Snapshot before, after;
    Rewrite rewrite;
    Undo undo;
} Undoing;

static const Checkpoint *unfinished_undo(const Checkpoints *all)
{
    const Checkpoint *last = NULL;
    EACH (run, all)
        last = checkpoint_changed_nothing(run) ? last : run;
    return last && last->undoes && !last->ended_ms ? last : NULL;
}

/* Returns 0, or the status to exit with. An undo that was cut short is carried on, not taken back. */
static int choose_run(Undoing *u, const Store *store)
{
    Review *review = &u->review;
    Error err = {0};
    u->all = checkpoints_list(store);
    const Checkpoint *first = unfinished_undo(&u->all);
    u->run =
        first && !review->subject ? checkpoints_find(&u->all, first->undoes) : review_find_run(review, &u->all);
    const int status = review_check_run(review, &u->all, u->run);
    if (status != 0)
        return status;
    if (first && !review->subject && review->paths.len == 0)
        review->paths = first->paths;
    const bool is_retry =
        first && first->undoes == u->run->id &&
        str_eq(strings_join(first->paths.items, "\n"), strings_join(review->paths.items, "\n"));
    u->rewrite.record =
        is_retry ? *first : (Checkpoint){.what = BY_UNDO, .undoes = u->run->id, .paths = review->paths};
    u->rewrite.record.tree = review_tree(review, u->run);
    copy_note_undo(store, u->run, &u->rewrite.record);
    if (!review->subject && u->run->undoes && u->run->ended_ms > review->started_ms &&
        u->run->ended_ms <= clock_now_ms())
        error_set(
            &err,
            "another undo has just finished, and this one would take it back\nif you mean that, run it again");
    return !err.cause && check_no_writer(review->tree.top, "this folder", &err) ? 0
                                                                                : exit_with(EXIT_USAGE, &err);
}

static bool plan_undo(Undoing *u, Store *store, Error *err)
{
    if (!review_load_run(&u->review, store, u->run, &u->before, &u->after, err) ||
        !rewrite_begin(store, &u->rewrite, &u->before.manifest, err))
        return false;
    /* If the run's end was not recorded, the present state is used, less what an interrupted
     * undo has changed. */
    const Tree *tree = &u->rewrite.record.tree;
    if (!u->run->after)
        u->after.manifest = manifest_without_growth(tree, &u->before.manifest, &u->rewrite.start, NULL);
    u->rewrite.source = (Source){.manifest = &u->before.manifest};
    u->undo = undo_prepare(store, tree,
                           (UndoInput){&u->before.manifest, &u->after.manifest, &u->rewrite.start,
                                       u->review.paths, .unsettled = u->run->unsettled});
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

static void explain(const Undoing *u)
{
    const Undo *undo = &u->undo;
    const StrVec later = later_runs(u);
    warn_of_foreign_changes(u->run);
    list_paths("these runs came later, and are not the ones being undone", &later);
    list_paths("these were edited only after the run, and stay as they are", &undo->kept);
    list_paths("what was done in these during the run was not its work, and stays", &undo->of_others);
    if (undo->changes.len > 0 && !report_assumes_yes())
        list_paths("these cannot go back, and stay whole as they are", &undo->left);
    list_paths("the checkpoint does not cover these, so undo cannot take them back", &undo->not_covered);
    list_paths("these new files may be all that is left of those, so they stay unless you name them after --",
               &undo->maybe_moved);
    list_paths("these refs go back, whoever moved them during the run", &undo->refs);
    list_paths("these were edited after the run, and those edits go too (undoing the undo brings them back)",
               &undo->overwritten);
    const char *summary = changes_summary(&undo->changes);
    if (undo->changes.len > 0)
        report_notice("undoing run %lld (%s, %s) means: %s", (long long)u->run->id, run_author_text(u->run),
                      time_text(u->run->started), *summary ? summary : "git's index changed");
}

static bool same_plan(const Undo *a, const Undo *b)
{
    bool same = a->changes.len == b->changes.len && a->overwritten.len == b->overwritten.len &&
                a->left.len == b->left.len;
    for (size_t i = 0; same && i < a->changes.len; i++)
        same = str_eq(a->changes.items[i].path, b->changes.items[i].path);
    return same;
}

/* The store is unlocked while waiting for the answer, so the plan is made again afterwards and compared. */
static int confirm(Undoing *u, Store *store)
{
    Error err = {0};
    const int64_t newest = u->all.items[u->all.len - 1].id;
    const Undo shown = u->undo;
    if (report_assumes_yes())
        return 0;
    store_close(store);
    if (!report_confirm("Undo it?", &err))
        return exit_with(EXIT_USAGE, &err);
    if (!store_open(u->review.tree.top, store, &err) || !plan_even_on_full_disk(u, store, &err))
        return exit_with(EXIT_REFUSED, &err);
    const Checkpoints all = checkpoints_list(store);
    if (!check_no_writer(u->review.tree.top, "this folder", &err))
        return exit_with(EXIT_USAGE, &err);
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
    if (u->undo.left.len == 0)
        return 0;
    error_set(
        &err,
        "run %lld is not wholly undone:%s\n`%s changes extract %lld -- PATH` puts the saved version in a new folder",
        (long long)u->run->id, text_list(&u->undo.left), report_name(), (long long)u->run->id);
    return exit_with(EXIT_REFUSED, &err);
}

/* A folder that the run had mounted may be another sandbox's workspace by now. */
static bool check_mounts_unused(const Undoing *u, Error *err)
{
    const Runs runs = runs_alive();
    EACH (run, &runs) {
        const char *workspace = json_string(run->record, "workspace", "/nowhere");
        EACH (change, &u->undo.changes)
            if (outside_kind(change->path) == OUTSIDE_MOUNT &&
                path_within(path_spelled_out(change->path), workspace))
                return check_no_writer(workspace, text_escape(workspace), err);
    }
    return true;
}

static bool carry_out(Undoing *u, Store *store, Error *err)
{
    Rewrite *rewrite = &u->rewrite;
    const Changes *plan = &u->undo.changes;
    const bool has_space = !store->is_dry_run && rewrite_record(store, rewrite, plan, err);
    if (!(has_space ? rewrite_write(store, rewrite, err) && copy_rewind(store, u->run, &u->review.paths, err)
                    : u->run->after && !signals_stop() &&
                          rewrite_without_space(store, rewrite, plan, &u->after.manifest, err)) ||
        !check_unblocked(&u->undo, err))
        return false;
    printf("undid run %lld; `%s changes undo %lld` %s\n", (long long)u->run->id, report_name(),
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
    Error err = {0};
    int status = review_open(call, &u.review, &store);
    if (status != 0 || (status = choose_run(&u, &store)) != 0)
        return status;
    if (!plan_even_on_full_disk(&u, &store, &err))
        return exit_with(EXIT_REFUSED, &err);
    explain(&u);
    if (u.undo.changes.len == 0 && !u.rewrite.record.id) {
        if (!check_unblocked(&u.undo, &err))
            return exit_with(EXIT_REFUSED, &err);
        if (u.undo.left.len > 0)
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
    if ((status = confirm(&u, &store)) != 0)
        return status;
    if (!check_mounts_unused(&u, &err))
        return exit_with(EXIT_USAGE, &err);
    return carry_out(&u, &store, &err) ? status_after(&u) : exit_with(EXIT_REFUSED, &err);
}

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
    const Checkpoint *run = review_find_run(&review, &all);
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
