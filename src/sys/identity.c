/* What tells a folder from every other, whatever its name. */
#include <fcntl.h>
#include <sys/ioctl.h>
#ifdef __APPLE__
#include <sys/mount.h>
#else
#include <linux/fs.h>
#endif

#include "sagent/sys/file.h"

#ifdef __APPLE__

int64_t file_born_ns(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0
               ? (int64_t)info.st_birthtimespec.tv_sec * 1000000000 + info.st_birthtimespec.tv_nsec
               : 0;
}

/* APFS never uses an inode's number again, but lets a program change a time of birth. */
static const char *beside_inode(int folder, const char *path)
{
    (void)path;
    struct statfs info;
    return fstatfs(folder, &info) == 0 ? strf("%s", info.f_mntonname) : "";
}

#else

int64_t file_born_ns(const char *path)
{
    struct statx info;
    return statx(AT_FDCWD, path, 0, STATX_BTIME, &info) == 0 && (info.stx_mask & STATX_BTIME)
               ? (int64_t)((uint64_t)info.stx_btime.tv_sec * 1000000000U + info.stx_btime.tv_nsec)
               : 0;
}

/* A deleted folder's inode goes to the next one. The generation comes second, since an owner can change it. */
static const char *beside_inode(int folder, const char *path)
{
    long generation = 0;
    const int64_t born = file_born_ns(path);
    if (!born)
        ioctl(folder, FS_IOC_GETVERSION, &generation);
    return strf("%lld.%lx", (long long)born, (unsigned long)generation);
}

#endif

const char *folder_identity(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        return NULL;
    AUTO_FD folder = folder_open(path);
    return folder_times_are_reliable(folder)
               ? strf("%llu.%s", (unsigned long long)info.st_ino, beside_inode(folder, path))
               : strf("%lld %s", (long long)file_born_ns(path), path);
}
