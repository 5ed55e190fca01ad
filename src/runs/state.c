/* A run's state is the latest of the marks in its folder. Any process may add one and none removes one, so a
 * run only ever moves forward, whoever is first. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/plan/run_folder.h"
#include "sagent/runs/runs.h"
#include "sagent/sys/signals.h"

#define STOPPED_FILE "stopped"

enum { PAUSE_MS = 10 };

static const struct {
    const char *name, *mark;
} states[] = {
    [RUN_STARTING] = {"starting", "starting"}, [RUN_PREPARING] = {"preparing", "preparing"},
    [RUN_RUNNING] = {"running", "ready"},      [RUN_STOPPING] = {"stopping", "stopping"},
    [RUN_CLOSING] = {"closing", "closing"},    [RUN_OVER] = {"ended", NULL},
};

const char *run_state_name(RunState state)
{
    return states[state].name;
}

static void touch(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    fd_close(&file);
}

void run_advance(Run *run, RunState state)
{
    POOL_SCOPE;
    run->states_reached |= 1U << state;
    touch(path_join(run->folder, states[state].mark));
    if (state >= RUN_STOPPING) /* for a shell that is on its way in */
        touch(path_join(run->folder, RUN_SHARED "/" CLOSED_FILE));
}

bool run_has_been(const Run *run, RunState state)
{
    POOL_SCOPE;
    return run->states_reached & 1U << state || file_exists(path_join(run->folder, states[state].mark));
}

RunState run_state(const Run *run)
{
    POOL_SCOPE;
    if (!lock_is_held(path_join(run->folder, RUN_LOCK_FILE)))
        return RUN_OVER;
    RunState state = RUN_CLOSING;
    while (state > RUN_STARTING && !run_has_been(run, state))
        state--;
    return state;
}

bool run_await(const Run *run, RunState state, int timeout_ms)
{
    const int64_t deadline = clock_ms() + timeout_ms;
    while (run_state(run) < state && !signals_stop() && clock_ms() < deadline)
        signals_sleep(PAUSE_MS);
    return run_state(run) >= state;
}

/* Before RUN_STOPPING the sagent that started the run is alive, so its pid cannot have been reused. */
bool run_signal(const Run *run, int number)
{
    const int64_t pid = run->record.pid;
    return pid > 0 && run_state(run) < RUN_STOPPING && kill((pid_t)pid, number) == 0;
}

bool run_follow_restart(Run *run)
{
    const Run now = {run->folder, .lock = -1};
    if (run_state(&now) != RUN_RUNNING)
        return false;
    const RunRecord record = run_record_read(path_join(run->folder, RUN_RECORD_FILE));
    if (!record.is_read || record.started_ms == run->record.started_ms)
        return false;
    *run = (Run){run->folder, record, .lock = -1};
    return true;
}

bool run_is_attached(const Run *run)
{
    return lock_is_held(path_join(run->folder, RUN_ATTACHED_FILE));
}

void run_note_stop(const Run *run)
{
    touch(path_join(run->folder, STOPPED_FILE));
}

bool run_was_stopped(const Run *run)
{
    return file_exists(path_join(run->folder, STOPPED_FILE));
}
