/* The checkpoint and the guard, around one run. What they need at the end is in the run folder, so
 * whichever process closes the run can finish the job. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/copies/copies.h"
#include "sagent/guard/guard.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "session.h"

#define CHECKPOINT_FILE "checkpoint"
#define OVERLAP_FILE "overlapped"

static void note_overlap(const Run *run)
{
    int file = open(path_join(run->folder, OVERLAP_FILE), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    fd_close(&file);
}

/* Marks runs that write to the same folder at once: each one's checkpoint will include the other's changes. */
static bool find_overlap(const Session *session)
{
    const Runs writers = runs_writing(session->launch->plan.workspace);
    size_t others = 0;
    EACH (other, &writers) {
        if (str_eq(path_name(other->folder), path_name(session->run.folder)) || other->record.is_probe)
            continue;
        note_overlap(other);
        others++;
    }
    if (others > 0)
        note_overlap(&session->run);
    return others > 0;
}

static OutsideKind kind_of_mount(const Launch *launch, const Mount *mount)
{
    if (plan_mount_is_shared_folder(&launch->plan, mount) && mount->watch != WATCH_ALL_FILES)
        return OUTSIDE_TRANSCRIPTS;
    return str_eq(mount->source, launch->facts.drop.physical) ? OUTSIDE_DROP : OUTSIDE_MOUNT;
}

/* Every folder of the user's that the sandbox can write. sagent's own are the run's, or a copy's. */
static Tree writable_tree(const Launch *launch)
{
    Tree tree = tree_of(&launch->settings, &launch->facts);
    tree.skips_top = setting_on(&launch->settings, SET_READ_ONLY) || launch->request.copy;
    EACH (mount, &launch->plan.mounts)
        if (mount->kind == MOUNT_FOLDER && mount->writable &&
            !path_within_any(mount->source, STRINGS(launch->facts.state_folder, launch->request.run_folder)))
            tree_cover(&tree, kind_of_mount(launch, mount), mount->source);
    return tree;
}

static bool covers_the_same(const Tree *a, const Tree *b)
{
    return a->skips_top == b->skips_top && a->limit == b->limit && str_eq(a->top, b->top) &&
           str_eq(strings_join(a->outside.items, "\n"), strings_join(b->outside.items, "\n")) &&
           str_eq(strings_join(a->protected_paths.items, "\n"), strings_join(b->protected_paths.items, "\n"));
}

/* After a restart the run goes on from its first checkpoint, if that holds all that it can write now. */
static bool reopen_checkpoint(const Launch *launch, Store *store, Checkpoint *checkpoint)
{
    const Checkpoints all = launch->request.is_restart ? checkpoints_list(store) : (Checkpoints){0};
    const Checkpoint *ended = NULL;
    EACH (each, &all)
        ended = each->after && str_eq(each->container, launch->plan.container) ? each : ended;
    if (!ended)
        return false;
    if (!covers_the_same(&ended->tree, &checkpoint->tree)) {
        report_notice(
            "this is a new run, since it can write other paths; `sagent changes steps %lld` has the steps so far",
            (long long)ended->id);
        return false;
    }
    Step last = {.by = ended->ends_between_calls ? STEP_BY_OTHER : STEP_BY_AGENT,
                 .command = ended->last_command ? ended->last_command : ""};
    Checkpoint reopened = *ended;
    reopened.after = NULL;
    reopened.ended_ms = 0;
    reopened.summary = "";
    reopened.overlapped |= checkpoint->overlapped;
    if (!step_take(store, &reopened, &last, NULL))
        return false;
    *checkpoint = reopened;
    return true;
}

static bool take_first_snapshot(const Launch *launch, Store *store, Checkpoint *checkpoint, Error *err)
{
    Snapshot before;
    if (!snapshot_take(store, &checkpoint->tree, NULL, &before, err))
        return false;
    checkpoint->before = before.id;
    checkpoint->unsettled = before.unsettled;
    outside_links_report(launch, &before.manifest);
    report_too_large(&before.manifest, "undo cannot bring these back");
    return true;
}

static bool take_checkpoint(Session *session, const Tree *tree, Store *store, Error *err)
{
    const Launch *launch = session->launch;
    Checkpoint checkpoint = {.what = launch->request.shell ? "shell" : launch->request.agent->name,
                             .summary = "",
                             .tree = *tree,
                             .container = launch->plan.container,
                             .overlapped = file_exists(path_join(session->run.folder, OVERLAP_FILE))};
    if (!store_open(launch->plan.workspace, store, err))
        return false;
    session->stepper.is_continued = reopen_checkpoint(launch, store, &checkpoint);
    if ((!session->stepper.is_continued && !take_first_snapshot(launch, store, &checkpoint, err)) ||
        !checkpoint_save(store, &checkpoint, err))
        return false;
    if (!file_ensure(path_join(session->run.folder, CHECKPOINT_FILE), strf("%lld", (long long)checkpoint.id),
                     err)) {
        if (!session->stepper.is_continued)
            checkpoint_drop(store, checkpoint.id);
        return false;
    }
    session->stepper.checkpoint = session->run.record.checkpoint = tree->skips_top ? 0 : checkpoint.id;
    run_report_save(&session->run);
    return true;
}

static bool copy_hooks(const Plan *plan, Error *err)
{
    StrVec unreadable = {0}; /* git could not have run those either */
    EACH (mount, &plan->mounts)
        if (mount->watch == WATCH_HOOK_COPY && !folder_copy(mount->target, mount->source, &unreadable, err))
            return false;
    return guard_note_hook_copies(plan, err);
}

static bool start_guard(Session *session, Error *err)
{
    Baseline baseline;
    os_raise_open_files();
    if (!baseline_take(&session->launch->facts, &session->launch->plan, session->run.folder, &baseline, err) ||
        !baseline_save(&baseline, path_join(session->run.folder, BASELINE_FILE), err))
        return fail_within(err, "the guard cannot start");
    session->is_guarded = baseline.roots.len > 0;
    if (session->is_guarded)
        reaper_order(&session->reaper, ORDER_GUARD);
    return true;
}

/* Whether the launch may go on after a protection has failed. If the user set it, no; a default gives a
 * warning. */
static bool may_go_on_without(const Settings *settings, SettingId id, const char *consequence, Error *err)
{
    if (signals_stop())
        return false;
    if (setting_chosen(settings, id))
        return fail_within(err, "%s is set, but cannot be applied", settings_table[id].name);
    report_problem(consequence, err);
    return true;
}

static bool begin_checkpoint(Session *session, Error *err)
{
    const Settings *settings = &session->launch->settings;
    const char *workspace = session->launch->plan.workspace;
    const bool is_wanted = setting_on(settings, SET_CHECKPOINT);
    const Tree tree = writable_tree(session->launch);
    AUTO_STORE store = {0};
    if (tree.skips_top && (!is_wanted || tree.outside.len == 0))
        return true;
    if (!tree.skips_top && find_overlap(session) && is_wanted)
        report_notice("another sandbox is writing to this folder, and undo cannot tell their changes apart\n"
                      "--copy=NAME gives each a folder of its own");
    if (is_wanted && take_checkpoint(session, &tree, &store, err))
        return true;
    if (is_wanted && !may_go_on_without(settings, SET_CHECKPOINT, "this run has no checkpoint", err))
        return false;
    if (!is_wanted && file_exists(path_join(store_folder(workspace), "runs")))
        store_open(workspace, &store, NULL);
    if (!tree.skips_top)
        checkpoint_note_missing(&store);
    return true;
}

static bool start_protections(Session *session, Error *err)
{
    const Launch *launch = session->launch;
    const Settings *settings = &launch->settings;
    conversations_lend(session->run.folder, &launch->facts, launch->request.agent);
    notices_report(launch->plan.workspace);
    return copy_hooks(&launch->plan, err) && (!setting_on(settings, SET_GUARD) || start_guard(session, err)) &&
           (launch->request.captured || begin_checkpoint(session, err));
}

bool protect_begin(Session *session, Error *err)
{
    /* The scope frees a large tree's lists. It would free the error too, so that is copied out. */
    Buf problem = buf_of("");
    {
        POOL_SCOPE;
        if (!start_protections(session, err))
            buf_puts(&problem, error_text(err));
    }
    *err = (Error){0};
    return problem.len == 0 || fail(err, "%s", problem.data);
}

static const char *workspace_of(const Run *run)
{
    return run->record.workspace;
}

static bool open_checkpoint(const Run *run, Store *store, int64_t *id)
{
    store->is_closing = true;
    return str_to_number(file_text(path_join(run->folder, CHECKPOINT_FILE)), INT64_MAX, id) &&
           store_open(workspace_of(run), store, NULL);
}

void protect_drop_checkpoint(const Session *session)
{
    const Run *run = &session->run;
    AUTO_STORE store = {0};
    int64_t id = 0;
    /* The file goes first, because another run may then take the number. */
    if (!session->stepper.is_continued && open_checkpoint(run, &store, &id) &&
        unlink(path_join(run->folder, CHECKPOINT_FILE)) == 0)
        checkpoint_drop(&store, id);
}

static void report_uncovered(const char *workspace, const Changes *changes)
{
    StrVec paths = {0};
    EACH (change, changes) {
        const Entry *left_out = entry_is_left_out(change->before) ? change->before : change->after;
        if (entry_is(left_out, ENTRY_TOO_LARGE) || entry_is(left_out, ENTRY_UNREADABLE) ||
            (entry_is(change->before, ENTRY_REBUILDABLE) && !entry_is(change->after, ENTRY_FOLDER)))
            vec_push(&paths, strf("%s %s (%s)", change_verb(change), path_spelled_out(change->path),
                                  entry_why_left_out(left_out)));
    }
    if (paths.len > 0)
        notice_add(workspace, NOTICE_VITAL,
                   strf("this run touched what the checkpoint leaves out, and undo cannot take that back:%s",
                        text_list(&paths)));
}

/* NULL if the run has no checkpoint to close, or its end cannot be recorded. */
static const Checkpoint *close_checkpoint(const Run *run, Store *store)
{
    int64_t id = 0;
    Changes changes;
    Error err = {0};
    const Checkpoints all = open_checkpoint(run, store, &id) ? checkpoints_list(store) : (Checkpoints){0};
    EACH (checkpoint, &all) {
        if (checkpoint->id != id || !checkpoint->before || checkpoint->after)
            continue;
        const Activity activity = run_activity(run);
        checkpoint->ends_between_calls = activity.is_between_calls;
        checkpoint->last_command = activity.kind == ACTIVITY_WORKING ? activity.doing : NULL;
        checkpoint->ended_late = run->is_abandoned;
        checkpoint->overlapped |= file_exists(path_join(run->folder, OVERLAP_FILE));
        if (checkpoint_end(store, checkpoint, &changes, &err)) {
            report_uncovered(store->workspace, &changes);
            if (checkpoint->tree.skips_top && changes.len == 0) /* it is no run of this folder's */
                checkpoint_drop(store, id);
            return checkpoint;
        }
        notice_add(
            store->workspace, NOTICE_VITAL,
            strf(
                "the end of this run was not recorded: %s\nundo will count your own later changes as the run's",
                err.cause));
    }
    return NULL;
}

const char *protect_finish(const Run *run)
{
    Baseline baseline;
    worktrees_move_from_home(run);
    const StrVec left_beside = beside_tidy(run);
    AUTO_FD baseline_lock = open(path_join(run->folder, BASELINE_FILE), O_RDONLY | O_CLOEXEC);
    if (baseline_load(path_join(run->folder, BASELINE_FILE), &baseline)) {
        flock(baseline_lock, LOCK_EX); /* the watcher may be in the middle of a check */
        baseline.beside = left_beside.len > 0 && !run->record.copy ? beside_folder(run) : NULL;
        vec_add(&baseline.roots, baseline.beside);
        guard_check_last(&baseline);
    }
    beside_report(run, &left_beside);
    AUTO_STORE store = {0};
    Error err = {0};
    const Checkpoint *closed = close_checkpoint(run, &store);
    traces_check(run, closed && !closed->tree.skips_top ? &store.latest.manifest : NULL);
    if (closed &&
        !copies_trim_store(&store, checkpoint_changed_nothing(closed) ? TRIM_AFTER_NO_CHANGE : TRIM_WHEN_GROWN,
                           &err))
        report_problem("old checkpoints were not cleared away", &err);
    return closed ? closed->summary : "";
}
