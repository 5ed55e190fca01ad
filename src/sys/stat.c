/* What stat tells of a file: whether it is there, and its times. */
#include <errno.h>
#include <fcntl.h>

#include "sagent/sys/file.h"

bool file_exists(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0;
}

bool file_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool file_is_same_at(int folder, const char *a, const char *b)
{
    struct stat first, second;
    return fstatat(folder, a, &first, AT_SYMLINK_NOFOLLOW) == 0 &&
           fstatat(folder, b, &second, AT_SYMLINK_NOFOLLOW) == 0 && first.st_ino == second.st_ino &&
           first.st_dev == second.st_dev;
}

bool errno_is_absence(void)
{
    return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == EACCES;
}

int64_t file_modified(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? (int64_t)info.st_mtime : 0;
}

int64_t file_changed_ns(const struct stat *info)
{
#ifdef __APPLE__
    const struct timespec changed = info->st_ctimespec;
#else
    const struct timespec changed = info->st_ctim;
#endif
    return (int64_t)changed.tv_sec * 1000000000 + changed.tv_nsec;
}

static struct timespec time_modified(const struct stat *info)
{
#ifdef __APPLE__
    return info->st_mtimespec;
#else
    return info->st_mtim;
#endif
}

/* Anyone can set it to any year, so it may wrap around. */
int64_t file_modified_ns(const struct stat *info)
{
    const struct timespec modified = time_modified(info);
    return (int64_t)((uint64_t)modified.tv_sec * 1000000000U + (uint64_t)modified.tv_nsec);
}

const char *file_stamp(const struct stat *info)
{
    const struct timespec modified = time_modified(info);
    /* The inode too: a Nix store gives every file the same time. */
    return strf("%llx.%lx.%llx.%llx.%o", (long long)modified.tv_sec, modified.tv_nsec, (long long)info->st_size,
                (unsigned long long)info->st_ino, (unsigned)info->st_mode & 0777);
}
