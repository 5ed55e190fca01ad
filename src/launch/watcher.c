/* The guard's checks during a run. They are made in the reaper's process, where neither a slow clipboard nor a
 * blocked terminal can hold them up. */
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>

#include "sagent/path.h"
#include "session.h"

/* A whole check waits many times as long as it takes, so that a busy agent costs little. */
enum { LEAST_REST_MS = 500, REST_PER_WORK = 30, MOST_WATCHED = 100 };

/* Only when there are more than before, since on macOS each costs a descriptor every time. */
static void watch_folders(Watcher *watcher, const StrVec *folders)
{
    for (size_t i = 0; folders->len > watcher->watched && i < folders->len && i < MOST_WATCHED; i++)
        watch_add(watcher->watch, folders->items[i]);
    if (folders->len > watcher->watched)
        watcher->watched = folders->len < MOST_WATCHED ? folders->len : SIZE_MAX;
}

static void check(Watcher *watcher, GuardCheck depth)
{
    POOL_SCOPE;
    flock(watcher->turn, LOCK_EX);
    /* The order to stop is sent before the last check takes its turn, so none of ours can follow that one. */
    if (poll(&(struct pollfd){.fd = watcher->lifeline, .events = POLLIN}, 1, 0) == 0) {
        const StrVec folders = guard_check(&watcher->baseline, depth);
        watch_folders(watcher, &folders);
    }
    flock(watcher->turn, LOCK_UN);
}

void watcher_start(Watcher *watcher, const Run *run)
{
    const char *path = path_join(run->folder, BASELINE_FILE);
    watcher->turn = open(path, O_RDONLY | O_CLOEXEC);
    watcher->is_active = baseline_load(path, &watcher->baseline);
    const StrVec folders = guard_folders(&watcher->baseline, &watcher->baseline.git_folders);
    watch_folders(watcher, &folders);
    watcher->owes_quick_check = true; /* the agent may have been faster than we were */
}

int watcher_serve(Watcher *watcher, bool stirred)
{
    if (!watcher->is_active)
        return -1;
    watcher->owes_whole_check |= stirred || watcher->watch < 0;
    const int64_t started = clock_ms();
    if (stirred || watcher->owes_quick_check)
        check(watcher, CHECK_QUICK);
    watcher->owes_quick_check = false;
    if (watcher->owes_whole_check && started >= watcher->rested_ms) {
        check(watcher, CHECK_WHOLE);
        watcher->owes_whole_check = watcher->watch < 0;
        watcher->rested_ms = clock_ms() + LEAST_REST_MS + (clock_ms() - started) * REST_PER_WORK;
    }
    const int64_t rest_ms = watcher->rested_ms - clock_ms();
    return !watcher->owes_whole_check ? -1 : rest_ms > 0 ? (int)rest_ms : 0;
}
