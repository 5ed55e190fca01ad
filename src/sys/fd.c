#include "sagent/sys/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifndef __APPLE__
#include <bsd/unistd.h>
#endif

void fd_close(int *fd)
{
    const int code = errno;
    if (*fd >= 0)
        close(fd_take(fd));
    errno = code;
}

int fd_take(int *fd)
{
    const int taken = *fd;
    *fd = -1;
    return taken;
}

bool fd_write(int fd, const void *bytes, size_t len)
{
    for (size_t done = 0; done < len;) {
        const ssize_t written = write(fd, (const char *)bytes + done, len - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool fd_read(int fd, size_t limit, Buf *content)
{
    struct stat info;
    *content = buf_of("");
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && (uint64_t)info.st_size <= limit)
        buf_reserve(content, (size_t)info.st_size + 1);
    for (;;) {
        buf_reserve(content, 1);
        const ssize_t got = read(fd, content->data + content->len, content->cap - content->len - 1);
        content->len += got > 0 ? (size_t)got : 0;
        content->data[content->len] = '\0';
        if (got <= 0)
            return got == 0;
        if (content->len > limit) {
            errno = EFBIG;
            return false;
        }
    }
}

ssize_t fd_read_full(int fd, void *bytes, size_t len)
{
    size_t done = 0;
    for (ssize_t got = 1; done < len && got != 0; done += got > 0 ? (size_t)got : 0)
        if ((got = read(fd, (char *)bytes + done, len - done)) < 0 && errno != EINTR)
            return -1;
    return (ssize_t)done;
}

bool pipe_open(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

void fd_set_nonblocking(int fd)
{
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

void fd_close_from(int lowest)
{
#ifdef __APPLE__
    for (int fd = lowest; fd < 1024; fd++)
        close(fd);
#else
    closefrom(lowest);
#endif
}

void streams_ensure_open(void)
{
    for (int fd = 0; fd < 3; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return;
}

void streams_detach(void)
{
    for (int fd = 0; fd < 3; fd++)
        close(fd);
    streams_ensure_open();
}
