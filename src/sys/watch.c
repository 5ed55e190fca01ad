/* Waking up when a folder changes: kqueue on macOS, inotify on Linux. */
#include <unistd.h>

#include "sagent/os.h"

#ifdef __APPLE__

#include <fcntl.h>
#include <sys/event.h>

int watch_open(void)
{
    return kqueue();
}

bool watch_add(int watch, const char *folder)
{
    const int fd = open(folder, O_EVTONLY | O_CLOEXEC); /* the watch lasts while this is open */
    struct kevent change;
    EV_SET(&change, (uintptr_t)fd, EVFILT_VNODE, EV_ADD | EV_CLEAR, NOTE_WRITE, 0, NULL);
    return fd >= 0 && kevent(watch, &change, 1, NULL, 0, NULL) == 0;
}

void watch_drain(int watch)
{
    struct kevent events[16];
    while (kevent(watch, NULL, 0, events, COUNT(events), &(struct timespec){0}) > 0)
        continue;
}

#else

#include <sys/inotify.h>

int watch_open(void)
{
    return inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
}

bool watch_add(int watch, const char *folder)
{
    const uint32_t events = IN_MOVED_TO | IN_CREATE | IN_CLOSE_WRITE;
    return inotify_add_watch(watch, folder, events | IN_ONLYDIR | IN_DONT_FOLLOW) >= 0;
}

void watch_drain(int watch)
{
    char events[4096];
    while (read(watch, events, sizeof events) == (ssize_t)sizeof events)
        continue;
}

#endif
