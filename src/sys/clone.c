#include "sagent/sys/clone.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#include <sys/clonefile.h>
#else
#include <linux/fs.h>
#include <sys/ioctl.h>
#endif

#include "sagent/sys/os.h"
#include "sagent/sys/signals.h"

enum { PAGE = 4096 };

bool bytes_are_zero(const char *bytes, size_t len)
{
    return len == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, len - 1) == 0);
}

static bool is_hole(const char *bytes, size_t at, size_t len)
{
    return len - at >= PAGE && bytes_are_zero(bytes + at, PAGE);
}

bool fd_append_sparse(int fd, const char *bytes, size_t len)
{
    for (size_t at = 0, end = 0; at < len; at = end) {
        const bool hole = is_hole(bytes, at, len);
        while (end < len && is_hole(bytes, end, len) == hole)
            end = len - end > PAGE ? end + PAGE : len;
        const off_t size = hole ? lseek(fd, (off_t)(end - at), SEEK_CUR) : 0;
        if (hole ? size < 0 || ftruncate(fd, size) != 0 : !fd_write(fd, bytes + at, end - at))
            return false;
    }
    return true;
}

bool fd_clone_part(int from, int64_t offset, size_t len, int to)
{
#ifdef __APPLE__
    (void)from, (void)offset, (void)len, (void)to;
    return false; /* APFS clones only whole files */
#else
    const struct file_clone_range range = {.src_fd = from, .src_offset = (uint64_t)offset, .src_length = len};
    return ioctl(to, FICLONERANGE, &range) == 0;
#endif
}

/* Moves both files past a hole in `from`. A file system that knows no holes shows none. On macOS, SEEK_DATA
 * can pass over real data, so there every byte is read. */
static bool skip_hole(int from, int to)
{
#ifdef __APPLE__
    (void)from, (void)to;
    return true;
#else
    const off_t at = lseek(from, 0, SEEK_CUR);
    off_t data = lseek(from, at, SEEK_DATA);
    if (data < 0 && errno == ENXIO)
        data = lseek(from, 0, SEEK_END);
    return data <= at || (ftruncate(to, data) == 0 && lseek(to, data, SEEK_SET) == data);
#endif
}

bool fd_copy(int from, int to, bool *unreadable)
{
    char chunk[128 * KIB];
    *unreadable = false;
    while (!signals_stop()) {
        const ssize_t got = fd_read_full(from, chunk, sizeof chunk);
        *unreadable = got < 0;
        if (got < 0 || !fd_append_sparse(to, chunk, (size_t)got))
            return false;
        if ((size_t)got < sizeof chunk)
            return true;
        if (!skip_hole(from, to))
            return false;
    }
    errno = EINTR;
    return false;
}

bool file_copy_at(int from, int folder, const char *name, bool *unreadable)
{
    *unreadable = false;
#ifdef __APPLE__
    if (fclonefileat(from, folder, name, 0) == 0)
        return true;
#endif
    AUTO_FD to = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* A length of 0 clones the whole file. */
    return to >= 0 && (fd_clone_part(from, 0, 0, to) || fd_copy(from, to, unreadable));
}

bool file_copy_details_at(int folder, const char *name, const struct stat *info)
{
#ifdef __APPLE__
    const struct timespec times[] = {info->st_atimespec, info->st_mtimespec};
#else
    const struct timespec times[] = {info->st_atim, info->st_mtim};
#endif
    user_chown(folder, name);
    utimensat(folder, name, times, AT_SYMLINK_NOFOLLOW);
    return S_ISLNK(info->st_mode) ||
           fchmodat(folder, name, info->st_mode & (S_ISDIR(info->st_mode) ? 03777 : 0777), 0) == 0;
}
