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

int watch_add(int watch, const char *folder)
{
    const int fd = open(folder, O_EVTONLY | O_CLOEXEC); /* the watch lasts while this is open */
    struct kevent change;
    EV_SET(&change, (uintptr_t)fd, EVFILT_VNODE, EV_ADD | EV_CLEAR, NOTE_WRITE, 0, NULL);
    return fd >= 0 && kevent(watch, &change, 1, NULL, 0, NULL) == 0 ? fd : -1;
}

bool watch_drain(int watch, int except)
{
    bool saw_change = false;
    for (struct kevent event; kevent(watch, NULL, 0, &event, 1, &(struct timespec){0}) > 0;)
        saw_change |= (int)event.ident != except;
    return saw_change;
}

#else

#include <string.h>
#include <sys/inotify.h>

int watch_open(void)
{
    return inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
}

int watch_add(int watch, const char *folder)
{
    const uint32_t events = IN_MOVED_TO | IN_CREATE | IN_CLOSE_WRITE;
    return inotify_add_watch(watch, folder, events | IN_ONLYDIR | IN_DONT_FOLLOW);
}

/* One read, so that a flood of events cannot hold the caller here. What is left wakes it again. */
bool watch_drain(int watch, int except)
{
    char events[16384];
    const ssize_t len = read(watch, events, sizeof events);
    struct inotify_event event;
    for (ssize_t at = 0; at < len; at += (ssize_t)(sizeof event + event.len)) {
        memcpy(&event, events + at, sizeof event);
        if (event.wd != except || event.mask & IN_Q_OVERFLOW)
            return true;
    }
    return false;
}

#endif
