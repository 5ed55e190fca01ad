/* When a run's steps are taken. */
#include "sagent/checkpoint/steps.h"
#include "sagent/copies/copies.h"
#include "sagent/sys/signals.h"
#include "sagent/sys/watch.h"
#include "session.h"

enum {
    /* Looking at the files may take half of the time, and this much ahead. Changes that are not looked at
     * become a part of the next step. */
    COST_FACTOR = 2,
    LEAST_COST_MS = 10,
    BURST_MS = 20000,

    SETTLE_MS = 1000,
    NEVER_SETTLES_MS = 30000,

    /* Where nothing tells of changes, they are looked for in 2% of the time at most. */
    LEAST_POLL_MS = 5000,
    POLL_FACTOR = 50,
};

bool rate_allows(Rate *rate, int64_t burst_ms)
{
    const int64_t now_ms = clock_ms(), passed_ms = now_ms - rate->at_ms;
    *rate = (Rate){rate->debt_ms > passed_ms ? rate->debt_ms - passed_ms : 0, now_ms};
    return rate->debt_ms < burst_ms;
}

static void watch_folders(Stepper *stepper, const Store *store, const Checkpoint *run)
{
    const StrVec folders = step_folders(store, run);
    bool is_watched = stepper->watch >= 0 && folders.len <= watch_share();
    EACH (folder, &folders)
        is_watched = is_watched && watch_add_contents(stepper->watch, *folder);
    if (!is_watched)
        fd_close(&stepper->watch);
}

/* True if anything had changed. */
static bool take(Session *session, Step step)
{
    POOL_SCOPE;
    Stepper *stepper = &session->stepper;
    const char *workspace = session->run.record.workspace;
    AUTO_STORE store = {.is_for_step = true};
    Checkpoint run;
    Error err = {0};
    const bool is_open = store_open(workspace, &store, &err);
    const int64_t started_ms = clock_ms();
    if (is_open && (!checkpoint_read(&store, stepper->checkpoint, &run) || run.after))
        return false;
    if (!is_open || !step_take(&store, &run, &step, &err)) {
        if (!stepper->has_failed && !signals_stop())
            notice_add(workspace, NOTICE_VITAL,
                       strf("a step was not recorded, and is a part of the next: %s", err.cause));
        stepper->has_failed = true;
        return false;
    }
    stepper->is_behind = false;
    if (step.number)
        journal_add(
            &session->run, SEEN_STEP,
            strf("step %lld%s: %s", (long long)step.number,
                 step.by == STEP_BY_OTHER ? ", between tool calls" : "",
                 *changes_summary(&step.changes) ? changes_summary(&step.changes) : "git's index changed"));
    if (store.has_grown) {
        journal_add(&session->run, SEEN_LIMIT, "older steps were merged, to stay within the store's room");
        store.is_for_step = false;
        copies_trim_store(&store, TRIM_AFTER_NO_CHANGE, NULL);
    }
    if (stepper->watch >= 0)
        watch_folders(stepper, &store, &run);
    stepper->ended_ms = clock_ms();
    stepper->took_ms = stepper->ended_ms - started_ms;
    stepper->rate.debt_ms += stepper->took_ms * COST_FACTOR + LEAST_COST_MS;
    return step.changes.len > 0;
}

void stepper_take(Session *session, StepAuthor by, const char *command)
{
    Stepper *stepper = &session->stepper;
    const Step step = {.by = by == STEP_BY_OTHER && stepper->is_behind ? STEP_BY_BOTH : by, .command = command};
    /* A look cannot tell apart what happens within its own length, so one straight after it tells no more. */
    const bool has_just_looked = step.by == STEP_BY_OTHER && clock_ms() - stepper->ended_ms < stepper->took_ms;
    stepper->is_behind |= by != STEP_BY_OTHER;
    if (stepper->checkpoint && !has_just_looked && rate_allows(&stepper->rate, BURST_MS))
        take(session, step);
    os_return_memory();
}

void stepper_start_settling(Session *session)
{
    if (session->stepper.checkpoint && !session->doings.has_hooks)
        session->stepper.due_ms = clock_ms() + SETTLE_MS;
}

void stepper_stop_settling(Session *session)
{
    fd_close(&session->stepper.watch);
    session->stepper.due_ms = 0;
}

void stepper_disown(const Session *session)
{
    AUTO_STORE store = {.is_for_step = true};
    if (session->stepper.ended_ms && !session->stepper.is_continued &&
        store_open(session->run.record.workspace, &store, NULL))
        steps_disown(&store, session->stepper.checkpoint);
}

static bool has_heard_changes(const Stepper *stepper)
{
    POOL_SCOPE;
    bool has_heard = false;
    for (int rounds = 0; stepper->watch >= 0 && rounds < SETTLE_MS && watch_read(stepper->watch).len > 0;
         rounds++)
        has_heard = true;
    return has_heard;
}

/* After a change there is one more look, for what a new folder got before it was watched. */
static void settle(Session *session)
{
    Stepper *stepper = &session->stepper;
    const bool is_first = stepper->ended_ms == 0;
    if (is_first && stepper->watch < 0)
        stepper->watch = watch_open();
    stepper->unsettled_ms = 0;
    const bool has_changed = take(session, (Step){.by = STEP_BY_AGENT, .command = ""});
    const int64_t poll_ms = stepper->took_ms * POLL_FACTOR;
    os_return_memory();
    if (stepper->watch < 0)
        stepper->due_ms = clock_ms() + (poll_ms > LEAST_POLL_MS ? poll_ms : LEAST_POLL_MS);
    else
        stepper->due_ms = has_changed ? clock_ms() + SETTLE_MS + stepper->took_ms : 0;
}

int stepper_serve(Session *session, int *watch)
{
    Stepper *stepper = &session->stepper;
    const int64_t now_ms = clock_ms();
    if (!stepper->due_ms || now_ms >= stepper->due_ms) {
        const bool has_heard = has_heard_changes(stepper);
        if (has_heard && !stepper->unsettled_ms)
            stepper->unsettled_ms = now_ms;
        if (has_heard && now_ms - stepper->unsettled_ms < NEVER_SETTLES_MS)
            stepper->due_ms = now_ms + SETTLE_MS;
        else if (stepper->due_ms)
            settle(session);
    }
    const int64_t left_ms = stepper->due_ms - clock_ms();
    *watch = stepper->due_ms ? -1 : stepper->watch;
    return !stepper->due_ms ? -1 : left_ms > 0 ? (int)left_ms : 0;
}
