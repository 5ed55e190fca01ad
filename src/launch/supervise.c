/* Waiting beside a running sandbox. The wait is a poll with no timeout, so it costs no CPU. */
#include <poll.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/plan/run_folder.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "session.h"

enum { GRACE_MS = 3000, RETRY_MS = 100, UNWATCHED_MS = 50, MOST_START_CHECKS = 60 };

/* The agent gets the signal and a moment to save its work. A second signal ends that moment. */
static void stop_sandbox(Session *session)
{
    const Launch *launch = session->launch;
    const int64_t deadline = clock_ms() + GRACE_MS;
    bool delivered = false;
    run_advance(&session->run, RUN_STOPPING);
    while (!child_poll(&session->engine) && clock_ms() < deadline && signals_stop_count() < 2) {
        /* It fails while the container is still being created. */
        delivered = delivered || engine_signal(&launch->engine, launch->plan.container, signals_stop());
        child_collect(&session->engine);
        if (!child_poll(&session->engine))
            signals_sleep(RETRY_MS);
    }
    if (child_poll(&session->engine))
        return;
    session->ending = ENDS_BY_FORCE;
    session->run.container_may_remain = !engine_remove(&launch->engine, launch->plan.container);
    child_kill(&session->engine);
}

/* A start has no fixed deadline, because an image's first run is slow, and so is a busy computer. Instead, a
 * daemon that answers no other call counts as hung. Podman cannot be tested so, and gets MOST_START_CHECKS.
 * Returns the milliseconds until the next check, or -1 once the sandbox has started. */
static int watch_start(Session *session, int64_t since_ms)
{
    POOL_SCOPE;
    const Engine *engine = &session->launch->engine;
    const int64_t left_ms = since_ms + (session->start_checks + 1) * engine->timeout_ms - clock_ms();
    if (sandbox_has_started(session))
        return -1;
    if (left_ms > 0)
        return (int)left_ms;
    const bool lost =
        ++session->start_checks > MOST_START_CHECKS || (engine_has_daemon(engine) && !engine_answers(engine));
    if (lost && !sandbox_has_started(session) && !signals_stop())
        session->ending = ENDS_HUNG;
    if (!lost && session->start_checks == 1)
        report_notice("waiting for %s to start the sandbox (Ctrl+C gives up)", engine->title);
    return 0;
}

static int sooner(int a_ms, int b_ms)
{
    return a_ms < 0 || (b_ms >= 0 && b_ms < a_ms) ? b_ms : a_ms;
}

/* The engine takes a good while to clear a dead container away, so we finish our own work meanwhile. */
static void finish_early(Session *session)
{
    stepper_stop_settling(session);
    gate_dismiss(session);
    reaper_order(&session->reaper, ORDER_STOP_GUARDING);
    run_finish_protection(&session->run);
    fd_close(&session->exit_watch);
}

static void handle_wakeups(Session *session)
{
    POOL_SCOPE;
    const Plan *plan = &session->launch->plan;
    /* In a terminal the agent would draw over the guard's warnings, so there they wait for the end. */
    if (reaper_drain(&session->reaper) && !plan->terminal && !plan->keeps_terminal)
        notices_report(plan->workspace);
    if (session->is_guarded && session->reaper.wakeups < 0 && !run_has_been(&session->run, RUN_CLOSING))
        run_end_for_safety(&session->run, session->first_process, "the guard's process was ended");
}

void supervise(Session *session)
{
    os_return_memory(); /* what the checkpoint and the hand-over used */
    const int64_t since_ms = clock_ms();
    int lender = -1;
    for (bool has_lent = false;;) {
        const int wait_ms = watch_start(session, since_ms);
        gate_serve(session);
        serve_requests(session);
        if (child_poll(&session->engine))
            break;
        if (!has_lent && agent_has_run(session)) {
            lender = lender_start(session->launch);
            has_lent = true;
        }
        if (session->gate_failure) {
            session->run.container_may_remain =
                !engine_remove(&session->launch->engine, session->launch->plan.container);
            child_kill(&session->engine);
            break;
        }
        if (signals_stop()) {
            stop_sandbox(session);
            break;
        }
        if (session->ending == ENDS_HUNG) {
            tree_remove(path_join(session->run.folder, RUN_SHARED)); /* if it starts after all, it gives up */
            child_kill(&session->engine);
            break;
        }
        int changes = -1;
        const int settle_ms = stepper_serve(session, &changes);
        struct pollfd fds[] = {
            {.fd = session->exit_watch, .events = POLLIN},
            {.fd = changes, .events = POLLIN},
            {.fd = session->limit_counters[LIMIT_OF_MEMORY], .events = POLLPRI},
            {.fd = session->limit_counters[LIMIT_OF_TASKS], .events = POLLPRI},
            {.fd = session->reaper.wakeups, .events = POLLIN},
            {.fd = signals_fd(), .events = POLLIN},
            {.fd = child_output_fd(&session->engine, STDOUT_FILENO), .events = POLLIN},
            {.fd = child_output_fd(&session->engine, STDERR_FILENO), .events = POLLIN},
            {.fd = session->gate_state != GATE_NONE ? child_output_fd(&session->gate, STDOUT_FILENO) : -1,
             .events = POLLIN},
        };
        poll(fds, COUNT(fds),
             sooner(sooner(wait_ms, settle_ms), session->reaper.wakeups < 0 ? UNWATCHED_MS : -1));
        signals_drain();
        limits_check(session);
        handle_wakeups(session);
        if (fds[0].revents)
            finish_early(session);
        child_collect(&session->engine);
        if (fds[0].revents && output_leave_engine(session))
            break;
    }
    fd_close(&lender);
    run_advance(&session->run, RUN_STOPPING);
    serve_requests(session); /* a short run can end before its "ready" is read */
}
