#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "sagent/sys/file.h"
#include "sagent/sys/signals.h"

bool lock_try(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) == 0;
}

bool lock_wait(int fd)
{
    while (!signals_stop()) {
        if (flock(fd, LOCK_EX) == 0)
            return true;
        if (errno != EINTR)
            return false;
    }
    errno = EINTR;
    return false;
}

bool lock_is_held(const char *path)
{
    AUTO_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    /* A shared lock, so that two processes that are only looking do not see each other. */
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}
