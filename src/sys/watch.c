/* kqueue on macOS, inotify on Linux. */
#include "sagent/sys/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/sys/file.h"

#ifdef __APPLE__

#include <sys/event.h>
#include <sys/resource.h>

enum { MOST_DESCRIPTORS = 10240, EVENTS_AT_ONCE = 256 };

/* A watch is an open descriptor, and this has what each one is open on. */
static struct {
    dev_t device;
    ino_t inode;
} watched[MOST_DESCRIPTORS];

int watch_open(void)
{
    return kqueue();
}

static int add(int watch, const char *path, uint32_t notes)
{
    struct stat info;
    AUTO_FD fd = open(path, O_EVTONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fd >= MOST_DESCRIPTORS || fstat(fd, &info) != 0)
        return -1;
    for (int earlier = 0; earlier < MOST_DESCRIPTORS; earlier++)
        if (watched[earlier].inode == info.st_ino && watched[earlier].device == info.st_dev)
            return earlier;
    struct kevent change;
    EV_SET(&change, (uintptr_t)fd, EVFILT_VNODE, EV_ADD | EV_CLEAR, notes, 0, NULL);
    if (kevent(watch, &change, 1, NULL, 0, NULL) != 0)
        return -1;
    watched[fd].device = info.st_dev;
    watched[fd].inode = info.st_ino;
    return fd_take(&fd);
}

int watch_add_folder(int watch, const char *path)
{
    return add(watch, path, NOTE_WRITE | NOTE_DELETE);
}

int watch_add_file(int watch, const char *path)
{
    return add(watch, path, NOTE_WRITE | NOTE_EXTEND | NOTE_ATTRIB | NOTE_DELETE);
}

bool watch_add_contents(int watch, const char *path)
{
    (void)watch, (void)path;
    return false;
}

void watch_remove(int watch, int id)
{
    (void)watch;
    watched[id].inode = 0;
    close(id);
}

size_t watch_share(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < MOST_DESCRIPTORS ? limit.rlim_cur / 4
                                                                                      : MOST_DESCRIPTORS / 4;
}

WatchEvents watch_read(int watch)
{
    WatchEvents events = {0};
    struct kevent all[EVENTS_AT_ONCE];
    const int count = kevent(watch, NULL, 0, all, EVENTS_AT_ONCE, &(struct timespec){0});
    for (int i = 0; i < count; i++)
        PUSH(&events, (WatchEvent){(int)all[i].ident,
                                   .what = all[i].fflags & NOTE_EXTEND ? WATCH_WRITTEN : WATCH_CHANGED});
    return events;
}

int writers_open(const char *path)
{
    (void)path;
    return -1;
}

Writers writers_of(int file)
{
    (void)file;
    return WRITERS_UNKNOWN;
}

#else

#include <sys/inotify.h>

enum { SHARES = 8, USUAL_LIMIT = 8192 };

int watch_open(void)
{
    return inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
}

int watch_add_folder(int watch, const char *path)
{
    return inotify_add_watch(watch, path, IN_CREATE | IN_MOVED_TO | IN_ONLYDIR | IN_DONT_FOLLOW);
}

int watch_add_file(int watch, const char *path)
{
    return inotify_add_watch(watch, path, IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_OPEN | IN_DONT_FOLLOW);
}

bool watch_add_contents(int watch, const char *path)
{
    return inotify_add_watch(watch, path,
                             IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_ONLYDIR |
                                 IN_DONT_FOLLOW) >= 0 ||
           errno == ENOENT;
}

void watch_remove(int watch, int id)
{
    inotify_rm_watch(watch, id);
}

size_t watch_share(void)
{
    int64_t limit = USUAL_LIMIT;
    str_to_number(str_trim(file_text("/proc/sys/fs/inotify/max_user_watches")), INT32_MAX, &limit);
    return (size_t)limit / SHARES;
}

static WatchEvent describe(const struct inotify_event *event, const char *name)
{
    if (event->mask & IN_Q_OVERFLOW)
        return (WatchEvent){-1, .what = WATCH_EVENTS_LOST};
    if (event->len > 0)
        return (WatchEvent){event->wd, event->mask & IN_ISDIR ? WATCH_NEW_FOLDER : WATCH_NEW_FILE,
                            strf("%s", name)};
    return (WatchEvent){event->wd, .what = event->mask & IN_IGNORED  ? WATCH_ENDED
                                           : event->mask & IN_MODIFY ? WATCH_WRITTEN
                                           : event->mask & IN_OPEN   ? WATCH_OPENED
                                                                     : WATCH_CHANGED};
}

WatchEvents watch_read(int watch)
{
    WatchEvents events = {0};
    char bytes[65536];
    const ssize_t len = read(watch, bytes, sizeof bytes);
    struct inotify_event event;
    for (ssize_t at = 0; at < len; at += (ssize_t)(sizeof event + event.len)) {
        memcpy(&event, bytes + at, sizeof event);
        PUSH(&events, describe(&event, bytes + at + sizeof event));
    }
    return events;
}

/* On a network's file system, an open file could keep its folder from being removed. */
int writers_open(const char *path)
{
    struct stat info;
    AUTO_FD folder = folder_open_physical(path_parent(path));
    return folder_times_are_reliable(folder) ? file_open_regular_at(folder, path_name(path), O_RDONLY, &info)
                                             : -1;
}

/* The kernel grants a lease for reading only while nobody can write. */
Writers writers_of(int file)
{
    if (fcntl(file, F_SETLEASE, F_RDLCK) != 0)
        return errno == EAGAIN ? WRITERS_SOME : WRITERS_UNKNOWN;
    fcntl(file, F_SETLEASE, F_UNLCK);
    return WRITERS_NONE;
}

#endif
