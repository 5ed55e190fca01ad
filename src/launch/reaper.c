/* No handler runs on `kill -9`, and the engine would keep the sandbox going with nobody watching.
 * So a second process waits on a pipe that closes when we die, however we die. The pipe carries orders, and the
 * pid of each engine call that makes a container or a volume.
 *
 * That process also runs the guard. A user may have few watches, so it has the run's only one, and wakes us
 * with a NUL on its stderr whenever something has stirred. */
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

/* False when dismissed. */
static bool wait_for_death(const Run *run, int lifeline, Pids *calls)
{
    Watcher watcher = {.watch = watch_open(), .lifeline = lifeline, .turn = -1};
    const int spool = watch_add(watcher.watch, path_join(run->folder, RUN_SHARED "/" SPOOL_FOLDER));
    for (bool stirred = false;;) {
        wake_parent();
        const int rest_ms = watcher_serve(&watcher, stirred);
        if (watcher.is_active)
            wake_parent();
        struct pollfd fds[] = {{.fd = lifeline, .events = POLLIN}, {.fd = watcher.watch, .events = POLLIN}};
        poll(fds, COUNT(fds), spool < 0 ? UNWATCHED_MS : rest_ms);
        stirred = watch_drain(watcher.watch, spool);
        pid_t order = 0;
        if (!fds[0].revents)
            continue;
        if (fd_read_full(lifeline, &order, sizeof order) != sizeof order)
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

static _Noreturn void reap(Session *session, int lifeline, int news)
{
    const Launch *launch = session->launch;
    Pids calls = {0};
    signals_reset();
    signal(SIGPIPE, SIG_IGN);
    setsid();
    streams_detach();
    dup2(news, STDERR_FILENO);
    os_name_process("sandbox-reaper"); /* out of the way of `pkill -9 sclaude` */
    if (!wait_for_death(&session->run, lifeline, &calls))
        _exit(0);
    run_advance(&session->run, RUN_STOPPING);
    streams_detach();
    /* First, so that a container which is still being created finds no hand-over and gives up. */
    tree_remove(path_join(session->run.folder, RUN_SHARED));
    const int64_t deadline = clock_ms() + launch->engine.timeout_ms;
    for (bool again = true; again; signals_sleep(PAUSE_MS)) {
        again = any_alive(&calls) && clock_ms() < deadline;
        session->run.unfinished = !engine_remove(&launch->engine, launch->plan.container);
    }
    run_close(&session->run);
    _exit(0);
}

bool reaper_start(Session *session)
{
    int orders[2] = {-1, -1}, news[2] = {-1, -1};
    const pid_t pid = pipe_open(orders) && pipe_open(news) ? fork() : -1;
    const int code = errno;
    EACH_IN_ARRAY (end, news)
        fd_set_nonblocking(*end);
    if (pid == 0) {
        fd_close(&orders[1]);
        fd_close(&news[0]);
        reap(session, orders[0], news[1]);
    }
    fd_close(&orders[0]);
    fd_close(&news[1]);
    session->reaper = (Reaper){orders[1], news[0]};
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

bool reaper_hear(Reaper *reaper)
{
    char news[4096];
    const ssize_t len = read(reaper->news, news, sizeof news);
    if (len == 0)
        fd_close(&reaper->news);
    /* The rest is what it had to say at once, because a full disk could not keep it. */
    for (ssize_t i = 0; i < len; i++)
        if (news[i])
            fputc(news[i], stderr);
    return len > 0;
}

void reaper_dismiss(Reaper *reaper)
{
    reaper_order(reaper, ORDER_LEAVE);
    fd_close(&reaper->orders);
    fd_close(&reaper->news);
}
