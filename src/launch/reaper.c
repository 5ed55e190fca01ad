/* No handler runs on `kill -9`, and the engine would keep the sandbox going with nobody watching.
 * So a second process waits on a pipe that closes when we die, however we die. */
#include <errno.h>
#include <unistd.h>

#include "sagent/path.h"
#include "sagent/signals.h"
#include "session.h"

static _Noreturn void reap(Session *session, int lifeline)
{
    signals_reset();
    setsid();
    streams_detach();
    char dismissed = 0;
    while (read(lifeline, &dismissed, 1) < 0 && errno == EINTR)
        continue;
    if (!dismissed) {
        /* First, so that a container which is still being created finds no hand-over and gives up. */
        tree_remove(path_join(session->run.folder, RUN_SHARED));
        engine_remove(&session->launch->engine, session->launch->plan.container);
        run_close(&session->run);
    }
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

void reaper_dismiss(int *reaper)
{
    if (*reaper >= 0)
        fd_write(*reaper, "\1", 1);
    fd_close(reaper);
}
