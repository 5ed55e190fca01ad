/* Reading and writing whole files. */
#include "sagent/sys/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/os.h"

bool file_read(const char *path, size_t limit, Buf *content, Error *err)
{
    AUTO_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    return (fd >= 0 && fd_read(fd, limit, content)) || fail_errno(err, "cannot read %s", text_escape(path));
}

static int open_regular(int folder, const char *name, int flags, struct stat *info)
{
    AUTO_FD fd = openat(folder, name, O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
    if (fd < 0 || fstat(fd, info) != 0)
        return -1;
    errno = EINVAL;
    return S_ISREG(info->st_mode) ? fd_take(&fd) : -1;
}

int file_open_regular_at(int folder, const char *name, int flags, struct stat *info)
{
    return open_regular(folder, name, flags | O_NOFOLLOW, info);
}

static bool read_regular(int folder, const char *name, int flags, size_t limit, Buf *content)
{
    struct stat info;
    AUTO_FD fd = open_regular(folder, name, O_RDONLY | flags, &info);
    if (fd < 0)
        return false;
    errno = EFBIG;
    return (uint64_t)info.st_size <= limit && fd_read(fd, limit, content);
}

bool file_read_at(int folder, const char *name, size_t limit, Buf *content)
{
    return read_regular(folder, name, O_NOFOLLOW, limit, content);
}

bool file_read_physical(const char *path, size_t limit, Buf *content)
{
    AUTO_FD folder = folder_open_physical(path_parent(path));
    return file_read_at(folder, path_name(path), limit, content);
}

const char *file_text(const char *path)
{
    Buf content = {0};
    return read_regular(AT_FDCWD, path, 0, 64 * MIB, &content) ? buf_text(&content) : "";
}

static bool replace(int folder, const char *name, const Buf *content, mode_t mode, bool durable)
{
    const char *temporary = strf(".sagent-%s.tmp", random_hex(8));
    AUTO_FD fd = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    user_chown(folder, temporary);
    if (fd_write(fd, content->data, content->len) && fchmod(fd, mode) == 0 && (!durable || fsync(fd) == 0) &&
        renameat(folder, temporary, folder, name) == 0)
        return true;
    const int code = errno;
    unlinkat(folder, temporary, 0);
    errno = code;
    return false;
}

bool file_write_at(int folder, const char *name, const Buf *content, mode_t mode)
{
    return replace(folder, name, content, mode, false);
}

static bool replace_path(const char *path, const Buf *content, mode_t mode, bool durable, Error *err)
{
    if (!folder_make(path_parent(path), err))
        return false;
    AUTO_FD folder = folder_open(path_parent(path));
    return (folder >= 0 && replace(folder, path_name(path), content, mode, durable)) ||
           fail_errno(err, "cannot write %s", text_escape(path));
}

bool file_write(const char *path, const Buf *content, mode_t mode, Error *err)
{
    return replace_path(path, content, mode, false, err);
}

bool file_write_durable(const char *path, const Buf *content, mode_t mode, Error *err)
{
    return replace_path(path, content, mode, true, err);
}

bool file_append(const char *path, const void *bytes, size_t len)
{
    AUTO_FD file = file_open(path, O_WRONLY | O_APPEND, NULL);
    return file >= 0 && fd_write(file, bytes, len);
}

bool file_ensure(const char *path, const char *text, Error *err)
{
    const Buf content = buf_of(text);
    return str_eq(file_text(path), text) || file_write(path, &content, 0600, err);
}

int file_open(const char *path, int flags, Error *err)
{
    if (!folder_make(path_parent(path), err))
        return -1;
    const int fd = open(path, flags | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0)
        error_set_errno(err, "cannot open %s", text_escape(path));
    else
        user_chown(AT_FDCWD, path);
    return fd;
}
