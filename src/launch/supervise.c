/* Waiting beside a running sandbox. The wait is a poll with no timeout, so it costs no CPU. */
#include <poll.h>
#include <unistd.h>

#include "sagent/path.h"
#include "sagent/sandbox.h"
#include "sagent/signals.h"
#include "session.h"

enum { GRACE_MS = 3000, RETRY_MS = 100, UNWATCHED_MS = 50 };

/* The agent gets the signal and a moment to save its work. A second signal ends that moment. */
static void stop_sandbox(Session *session)
{
    const Launch *launch = session->launch;
    const int64_t deadline = clock_ms() + GRACE_MS;
    bool delivered = false;
    while (!child_poll(&session->engine) && clock_ms() < deadline && signals_stop_count() < 2) {
        /* It fails while the container is still being created. */
        delivered = delivered || engine_signal(&launch->engine, launch->plan.container, signals_stop());
        child_collect(&session->engine);
        if (!child_poll(&session->engine))
            signals_sleep(RETRY_MS);
    }
    if (child_poll(&session->engine))
        return;
    session->forced = true;
    engine_remove(&launch->engine, launch->plan.container);
    child_kill(&session->engine);
}

void supervise(Session *session)
{
    AUTO_FD watch = watch_open();
    const bool watching = watch_add(watch, path_join(session->run.folder, RUN_SHARED "/" SPOOL_FOLDER));
    for (bool stirred = false;;) {
        const int guard_ms = protect_serve(session, stirred);
        gate_serve(session);
        serve_requests(session);
        if (child_poll(&session->engine))
            break;
        if (signals_stop()) {
            stop_sandbox(session);
            break;
        }
        struct pollfd fds[] = {
            {.fd = session->guard.watch, .events = POLLIN},
            {.fd = signals_fd(), .events = POLLIN},
            {.fd = watch, .events = POLLIN},
            {.fd = child_output_fd(&session->engine, STDOUT_FILENO), .events = POLLIN},
            {.fd = child_output_fd(&session->engine, STDERR_FILENO), .events = POLLIN},
            {.fd = session->has_gate ? child_output_fd(&session->gate, STDOUT_FILENO) : -1, .events = POLLIN},
        };
        poll(fds, COUNT(fds), watching ? guard_ms : UNWATCHED_MS);
        stirred = fds[0].revents != 0;
        signals_drain();
        watch_drain(watch);
        child_collect(&session->engine);
    }
    serve_requests(session); /* a short run can end before its "ready" is read */
}
