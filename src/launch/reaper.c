/* No handler runs on `kill -9`, and the engine would keep the sandbox going with nobody watching.
 * So a second process waits on a pipe that closes when we die, however we die. The pipe carries the pid
 * of each engine call that makes a container or a volume, and at the end a zero. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "sagent/path.h"
#include "sagent/signals.h"
#include "session.h"

enum { PAUSE_MS = 100 };

typedef LIST_OF(pid_t) Pids;

/* False when dismissed. */
static bool wait_for_death(int lifeline, Pids *calls)
{
    for (pid_t pid = 0;;) {
        const ssize_t got = read(lifeline, &pid, sizeof pid);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0 || pid == 0)
            return got <= 0;
        PUSH(calls, pid);
    }
}

static bool any_alive(const Pids *calls)
{
    EACH (pid, calls)
        if (kill(*pid, 0) == 0)
            return true;
    return false;
}

static _Noreturn void reap(Session *session, int lifeline)
{
    const Launch *launch = session->launch;
    Pids calls = {0};
    signals_reset();
    setsid();
    streams_detach();
    os_name_process("sandbox-reaper"); /* out of the way of `pkill -9 sclaude` */
    if (!wait_for_death(lifeline, &calls))
        _exit(0);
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

int reaper_start(Session *session)
{
    int ends[2];
    if (!pipe_open(ends))
        return -1;
    const pid_t pid = fork();
    if (pid == 0) {
        fd_close(&ends[1]);
        reap(session, ends[0]);
    }
    fd_close(&ends[0]);
    if (pid < 0)
        fd_close(&ends[1]);
    return ends[1];
}

bool reaper_start_call(int reaper, Child *call, Error *err)
{
    if (!child_start(call, err))
        return false;
    fd_write(reaper, &call->pid, sizeof call->pid);
    return true;
}

void reaper_dismiss(int *reaper)
{
    fd_write(*reaper, &(pid_t){0}, sizeof(pid_t));
    fd_close(reaper);
}
