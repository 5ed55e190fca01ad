/* The reaper: a second process that removes the sandbox if sagent dies, even by `kill -9`. It waits on a pipe
 * that closes when sagent does. The pipe also carries orders, and the pid of each engine call that makes a
 * container or a volume.
 *
 * The reaper runs the guard too. A user may have only a few inotify instances, so it holds the run's only one,
 * and wakes sagent with a NUL on its stderr whenever a watched folder changes. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "sagent/path.h"
#include "sagent/run_folder.h"
#include "sagent/sandbox.h"
#include "sagent/signals.h"
#include "session.h"

enum { PAUSE_MS = 100, UNWATCHED_MS = 50 };

typedef LIST_OF(pid_t) Pids;

static void wake_parent(void)
{
    fd_write(STDERR_FILENO, "", 1);
}

/* True when sagent has died, and false when it has sent ORDER_LEAVE. */
static bool serve_while_parent_lives(const Run *run, int orders, Pids *calls)
{
    Watcher watcher = {.watch = watch_open(), .orders = orders, .baseline_lock = -1};
    const int spool = watch_add(watcher.watch, path_join(run->folder, RUN_SHARED "/" SPOOL_FOLDER));
    for (bool saw_change = false;;) {
        wake_parent();
        const int wait_ms = watcher_serve(&watcher, saw_change);
        if (watcher.is_active)
            wake_parent();
        struct pollfd fds[] = {{.fd = orders, .events = POLLIN}, {.fd = watcher.watch, .events = POLLIN}};
        poll(fds, COUNT(fds), spool < 0 ? UNWATCHED_MS : wait_ms);
        saw_change = watch_drain(watcher.watch, spool);
        pid_t order = 0;
        if (!fds[0].revents)
            continue;
        if (fd_read_full(orders, &order, sizeof order) != sizeof order)
            return true;
        if (order == ORDER_LEAVE)
            return false;
        if (order == ORDER_GUARD)
            watcher_start(&watcher, run);
        else if (order == ORDER_STOP_GUARDING)
            watcher.is_active = false;
        else
            PUSH(calls, order);
    }
}

static bool any_alive(const Pids *calls)
{
    EACH (pid, calls)
        if (kill(*pid, 0) == 0)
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
    if (!serve_while_parent_lives(&session->run, orders, &calls))
        _exit(0);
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

void reaper_order(const Reaper *reaper, pid_t order)
{
    fd_write(reaper->orders, &order, sizeof order);
}

bool reaper_start_call(const Reaper *reaper, Child *call, Error *err)
{
    if (!child_start(call, err))
        return false;
    reaper_order(reaper, call->pid);
    return true;
}

bool reaper_drain(Reaper *reaper)
{
    char wakeups[4096];
    const ssize_t len = read(reaper->wakeups, wakeups, sizeof wakeups);
    if (len == 0)
        fd_close(&reaper->wakeups);
    /* Any other bytes are warnings that it could not save, because the disk is full. */
    for (ssize_t i = 0; i < len; i++)
        if (wakeups[i])
            fputc(wakeups[i], stderr);
    return len > 0;
}

void reaper_dismiss(Reaper *reaper)
{
    reaper_order(reaper, ORDER_LEAVE);
    fd_close(&reaper->orders);
    fd_close(&reaper->wakeups);
}
