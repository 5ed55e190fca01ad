/* The guard's checks during a run. They are made in the reaper's process, where neither a slow clipboard nor a
 * blocked terminal can hold them up. */
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>

#include "sagent/path.h"
#include "session.h"

/* The pause after a whole check is many times its duration, so that a busy agent costs little. */
enum { SHORTEST_PAUSE_MS = 500, PAUSE_PER_CHECK_TIME = 30, MOST_WATCHED = 100 };

/* Adds watches only when the list has grown, since on macOS every call takes a descriptor. */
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
    flock(watcher->baseline_lock, LOCK_EX);
    /* ORDER_STOP_GUARDING is sent before the last check takes this lock, so skipping while an order waits keeps
     * the last check last. */
    if (poll(&(struct pollfd){.fd = watcher->orders, .events = POLLIN}, 1, 0) == 0) {
        const StrVec folders = guard_check(&watcher->baseline, depth);
        watch_folders(watcher, &folders);
    }
    flock(watcher->baseline_lock, LOCK_UN);
}

void watcher_start(Watcher *watcher, const Run *run)
{
    const char *path = path_join(run->folder, BASELINE_FILE);
    watcher->baseline_lock = open(path, O_RDONLY | O_CLOEXEC);
    watcher->is_active = baseline_load(path, &watcher->baseline);
    const StrVec folders = guard_folders(&watcher->baseline, &watcher->baseline.git_folders);
    watch_folders(watcher, &folders);
    watcher->quick_check_due = true; /* the agent may have been faster than we were */
}

int watcher_serve(Watcher *watcher, bool saw_change)
{
    if (!watcher->is_active)
        return -1;
    watcher->whole_check_due |= saw_change || watcher->watch < 0;
    const int64_t started = clock_ms();
    if (saw_change || watcher->quick_check_due)
        check(watcher, CHECK_QUICK);
    watcher->quick_check_due = false;
    if (watcher->whole_check_due && started >= watcher->next_whole_check_ms) {
        check(watcher, CHECK_WHOLE);
        watcher->whole_check_due = watcher->watch < 0;
        watcher->next_whole_check_ms =
            clock_ms() + SHORTEST_PAUSE_MS + (clock_ms() - started) * PAUSE_PER_CHECK_TIME;
    }
    const int64_t wait_ms = watcher->next_whole_check_ms - clock_ms();
    return !watcher->whole_check_due ? -1 : wait_ms > 0 ? (int)wait_ms : 0;
}
