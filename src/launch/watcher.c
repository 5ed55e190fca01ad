/* The guard's checks during a run. They are made in the reaper's process, where neither a slow clipboard nor a
 * blocked terminal can hold them up. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "session.h"

#define ALARM_FILE "alarm"

enum { KILL_AGAIN_MS = 1000 /* the container may not have been there yet */ };

void run_end_for_safety(const Run *run, pid_t first_process, const char *why)
{
    const Engine engine = run_engine(run);
    file_ensure(path_join(run->folder, ALARM_FILE), why, NULL);
    if (!pidns_kill(first_process) && !engine_signal(&engine, run->record.container, SIGKILL))
        engine_remove(&engine, run->record.container);
}

const char *run_ended_for_safety(const Run *run)
{
    const char *why = file_text(path_join(run->folder, ALARM_FILE));
    return *why ? why : NULL;
}

void watcher_start(Watcher *watcher)
{
    const char *path = path_join(watcher->run->folder, BASELINE_FILE);
    signal(SIGIO, SIG_IGN);
    os_raise_open_files();
    watcher->baseline_lock = open(path, O_RDONLY | O_CLOEXEC);
    if (watcher->baseline_lock < 0 || !baseline_load(path, &watcher->baseline))
        _exit(EXIT_REFUSED); /* sagent notices, and ends the run */
    watcher->guard = guard_begin(&watcher->baseline, watcher->watch);
}

int watcher_serve(Watcher *watcher)
{
    int wait_ms = 0;
    if (!watcher->guard)
        return -1;
    flock(watcher->baseline_lock, LOCK_EX);
    /* ORDER_STOP_GUARDING is sent before the last check takes this lock, so skipping while an order waits keeps
     * the last check last. */
    if (poll(&(struct pollfd){.fd = watcher->orders, .events = POLLIN}, 1, 0) == 0)
        wait_ms = guard_work(watcher->guard);
    if (guard_alarm(watcher->guard) && clock_ms() >= watcher->next_kill_ms) {
        POOL_SCOPE;
        run_end_for_safety(watcher->run, watcher->first_process, guard_alarm(watcher->guard));
        guard_check_known(watcher->guard);
        watcher->next_kill_ms = clock_ms() + KILL_AGAIN_MS;
    }
    flock(watcher->baseline_lock, LOCK_UN);
    return guard_alarm(watcher->guard) && wait_ms < 0 ? KILL_AGAIN_MS : wait_ms;
}
