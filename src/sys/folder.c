/* Making, listing and removing folders. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifdef __APPLE__
#include <sys/mount.h>
#else
#include <sys/vfs.h>
#endif

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

bool folder_make(const char *path, Error *err)
{
    if (file_is_folder(path))
        return true;
    if (!str_eq(path, path_parent(path)) && !folder_make(path_parent(path), err))
        return false;
    if (mkdir(path, 0700) == 0) {
        user_chown(AT_FDCWD, path);
        return true;
    }
    return (errno == EEXIST && file_is_folder(path)) || fail_errno(err, "cannot create %s", text_escape(path));
}

int folder_open(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int folder_open_at(int folder, const char *name)
{
    return openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int own_folder_open_at(int folder, const char *name)
{
    int fd = folder_open_at(folder, name);
    if (fd >= 0 && faccessat(fd, ".", X_OK, 0) != 0 && errno == EACCES) /* readable but not searchable */
        fd_close(&fd);
    return fd < 0 && errno == EACCES && fchmodat(folder, name, 0700, AT_SYMLINK_NOFOLLOW) == 0
               ? folder_open_at(folder, name)
               : fd;
}

int folder_open_physical(const char *path)
{
#ifdef __APPLE__
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW_ANY);
#else
    /* O_PATH, because a folder on the way may be searchable without being readable. */
    const StrVec parts = str_split(path, "/");
    AUTO_FD folder = open("/", O_PATH | O_CLOEXEC);
    for (size_t i = 0; folder >= 0 && i < parts.len; i++) {
        AUTO_FD outer = folder;
        folder = openat(outer, parts.items[i], O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    }
    return fd_take(&folder);
#endif
}

static FolderEntry describe(int folder, const struct dirent *entry)
{
    struct stat info = {.st_mode = entry->d_type == DT_DIR   ? S_IFDIR
                                   : entry->d_type == DT_LNK ? S_IFLNK
                                                             : S_IFREG};
    if (entry->d_type == DT_UNKNOWN)
        fstatat(folder, entry->d_name, &info, AT_SYMLINK_NOFOLLOW);
    return (FolderEntry){str_copy(entry->d_name, strlen(entry->d_name)), S_ISDIR(info.st_mode),
                         S_ISLNK(info.st_mode)};
}

/* Leaves errno at 0 if nothing went wrong. */
static FolderEntries list(int folder, size_t most)
{
    FolderEntries names = {0};
    AUTO_FD fd = folder_open_at(folder, ".");
    DIR *stream = fd >= 0 ? fdopendir(fd) : NULL;
    if (!stream)
        return names;
    fd_take(&fd);
    for (const struct dirent *entry; errno = 0, names.len < most && (entry = readdir(stream));)
        if (!str_eq(entry->d_name, ".") && !str_eq(entry->d_name, ".."))
            PUSH(&names, describe(folder, entry));
    const int code = errno;
    closedir(stream);
    errno = code;
    return names;
}

FolderEntries folder_entries(int folder)
{
    return list(folder, SIZE_MAX);
}

bool folder_read(int folder, StrVec *names)
{
    const FolderEntries entries = folder_entries(folder);
    const bool is_whole = errno == 0;
    *names = (StrVec){0};
    EACH (entry, &entries)
        vec_push(names, entry->name);
    vec_sort(names);
    return is_whole;
}

StrVec folder_list_fd(int folder)
{
    StrVec names;
    folder_read(folder, &names);
    return names;
}

StrVec folder_list(const char *path)
{
    AUTO_FD folder = folder_open(path);
    return folder_list_fd(folder);
}

bool folder_has_entries(const char *path)
{
    AUTO_FD folder = folder_open(path);
    return list(folder, 1).len > 0;
}

static int64_t size_at(int folder, const char *name)
{
    POOL_SCOPE;
    struct stat info;
    if (fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return 0;
    int64_t size = (int64_t)info.st_blocks * 512;
    AUTO_FD inner = S_ISDIR(info.st_mode) ? folder_open_at(folder, name) : -1;
    const StrVec names = folder_list_fd(inner);
    EACH (entry, &names)
        size += size_at(inner, *entry);
    return size;
}

int64_t tree_size(const char *path)
{
    return size_at(AT_FDCWD, path);
}

TreeSummary tree_summary_at(int folder, const char *name)
{
    POOL_SCOPE;
    struct stat info;
    if (fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return (TreeSummary){0};
    TreeSummary whole = {file_changed_ns(&info), S_ISDIR(info.st_mode) ? 0 : info.st_size};
    AUTO_FD inner = S_ISDIR(info.st_mode) ? folder_open_at(folder, name) : -1;
    const FolderEntries entries = folder_entries(inner);
    EACH (entry, &entries) {
        const TreeSummary part = tree_summary_at(inner, entry->name);
        whole.changed_ns = part.changed_ns > whole.changed_ns ? part.changed_ns : whole.changed_ns;
        whole.bytes = part.bytes < INT64_MAX - whole.bytes ? whole.bytes + part.bytes : INT64_MAX;
    }
    return whole;
}

bool folder_times_are_reliable(int folder)
{
    struct statfs info;
    if (fstatfs(folder, &info) != 0)
        return false;
#ifdef __APPLE__
    return str_eq(info.f_fstypename, "apfs");
#else
    /* ext2 to ext4, XFS, Btrfs, tmpfs, F2FS and ZFS. */
    static const uint32_t reliable[] = {0xef53, 0x58465342, 0x9123683e, 0x01021994, 0xf2f52010, 0x2fc12fc1};
    EACH_IN_ARRAY (type, reliable)
        if ((uint32_t)info.f_type == *type)
            return true;
    return false;
#endif
}

int64_t disk_free(const char *path)
{
    struct statvfs info;
    if (statvfs(path, &info) == 0)
        return (int64_t)info.f_bavail * (int64_t)info.f_frsize;
    return str_eq(path, path_parent(path)) ? -1 : disk_free(path_parent(path));
}

bool tree_remove_at(int folder, const char *name)
{
    if (unlinkat(folder, name, 0) == 0 || errno == ENOENT)
        return true;
    POOL_SCOPE;
    AUTO_FD inner = own_folder_open_at(folder, name);
    if (inner >= 0)
        fchmod(inner, 0700); /* a read-only folder cannot be emptied */
    const StrVec names = folder_list_fd(inner);
    EACH (entry, &names)
        tree_remove_at(inner, *entry);
    return unlinkat(folder, name, AT_REMOVEDIR) == 0 || errno == ENOENT;
}

bool tree_remove(const char *path)
{
    return tree_remove_at(AT_FDCWD, path);
}
