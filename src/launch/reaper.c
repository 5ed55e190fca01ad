/* The reaper: a second process that removes the sandbox if sagent dies, even by `kill -9`. It waits on a pipe
 * that closes when sagent does. The pipe also carries orders, and the pid of each engine call that makes a
 * container or a volume.
 *
 * The reaper runs the guard too. A user may have only a few inotify instances, so it holds the run's only one,
 * and wakes sagent with a NUL on its stderr whenever there is a request or a warning. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/plan/run_folder.h"
#include "sagent/sys/signals.h"
#include "session.h"

enum { PAUSE_MS = 100, UNWATCHED_MS = 50 };

typedef LIST_OF(pid_t) Pids;

static void wake_parent(void)
{
    fd_write(STDERR_FILENO, "", 1);
}

static void hear_events(Watcher *watcher, int spool)
{
    POOL_SCOPE;
    bool has_request = spool < 0;
    const WatchEvents events = watch_read(watcher->watch);
    EACH (event, &events) {
        has_request |= event->id == spool || event->what == WATCH_EVENTS_LOST;
        if (watcher->guard)
            guard_hear(watcher->guard, event);
    }
    if (has_request)
        wake_parent();
}

/* True when sagent has died, and false when it has sent ORDER_LEAVE. */
static bool serve_while_parent_lives(Watcher *watcher, Pids *calls)
{
    const int spool =
        watch_add_folder(watcher->watch, path_join(watcher->run->folder, RUN_SHARED "/" SPOOL_FOLDER));
    wake_parent();
    for (size_t findings = 0;;) {
        const int wait_ms = watcher_serve(watcher);
        if (watcher->guard && guard_findings(watcher->guard) != findings) {
            findings = guard_findings(watcher->guard);
            wake_parent();
        }
        struct pollfd fds[] = {{.fd = watcher->orders, .events = POLLIN},
                               {.fd = watcher->watch, .events = POLLIN}};
        poll(fds, COUNT(fds), spool < 0 && (wait_ms < 0 || wait_ms > UNWATCHED_MS) ? UNWATCHED_MS : wait_ms);
        hear_events(watcher, spool);
        Order order;
        if (!fds[0].revents)
            continue;
        if (fd_read_full(watcher->orders, &order, sizeof order) != sizeof order)
            return true;
        if (order.kind == ORDER_LEAVE)
            return false;
        if (order.kind == ORDER_GUARD)
            watcher_start(watcher);
        else if (order.kind == ORDER_STOP_GUARDING)
            watcher->guard = NULL;
        else if (order.kind == ORDER_NOTE_SANDBOX)
            watcher->first_process = order.process;
        else
            PUSH(calls, order.process);
    }
}

static bool any_alive(const Pids *calls)
{
    EACH (pid, calls)
        if (process_is_alive(*pid))
            return true;
    return false;
}

static _Noreturn void reap(Session *session, int orders, int wakeups)
{
    const Launch *launch = session->launch;
    Pids calls = {0};
    signals_reset();
    signal(SIGPIPE, SIG_IGN);
    setsid();
    streams_detach();
    dup2(wakeups, STDERR_FILENO);
    os_name_process("sandbox-reaper"); /* so that `pkill -9 sclaude` spares it */
    Watcher watcher = {&session->run, watch_open(), orders, .baseline_lock = -1};
    if (!serve_while_parent_lives(&watcher, &calls))
        _exit(0);
    if (watcher.guard) /* nothing guards it from here on, and the engine is slow */
        pidns_kill(watcher.first_process);
    run_advance(&session->run, RUN_STOPPING);
    streams_detach();
    /* First, so that a container which is still being created finds no hand-over and gives up. */
    tree_remove(path_join(session->run.folder, RUN_SHARED));
    const int64_t deadline = clock_ms() + launch->engine.timeout_ms;
    for (bool again = true; again; signals_sleep(PAUSE_MS)) {
        again = any_alive(&calls) && clock_ms() < deadline;
        session->run.container_may_remain = !engine_remove(&launch->engine, launch->plan.container);
    }
    run_close(&session->run);
    _exit(0);
}

bool reaper_start(Session *session)
{
    int orders[2] = {-1, -1}, wakeups[2] = {-1, -1};
    const pid_t pid = pipe_open(orders) && pipe_open(wakeups) ? fork() : -1;
    const int code = errno;
    EACH_IN_ARRAY (end, wakeups)
        fd_set_nonblocking(*end);
    if (pid == 0) {
        fd_close(&orders[1]);
        fd_close(&wakeups[0]);
        reap(session, orders[0], wakeups[1]);
    }
    fd_close(&orders[0]);
    fd_close(&wakeups[1]);
    session->reaper = (Reaper){orders[1], wakeups[0]};
    errno = code;
    return pid > 0;
}
