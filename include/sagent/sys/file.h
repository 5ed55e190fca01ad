/* Files and folders. Functions ending in _at take one name inside an open folder and never follow
 * a symlink there or block on a FIFO: use them on anything that the agent can write. */
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include "sagent/base/error.h"
#include "sagent/base/str.h"
#include "sagent/sys/fd.h"

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

bool file_exists(const char *path);
bool file_is_folder(const char *path);

/* Whether the file system takes two paths for one thing, as it may when they differ in case. It follows no link
 * at their ends. */
bool file_is_same_at(int folder, const char *a, const char *b);

/* Whether errno says that nothing is at a path, or nothing that this user's programs could reach. */
bool errno_is_absence(void);

/* On failure errno tells why, so that a caller can treat ENOENT as empty. */
bool file_read(const char *path, size_t limit, Buf *content, Error *err);
bool file_read_at(int folder, const char *name, size_t limit, Buf *content);

/* For a path that should have no symlink anywhere in it: fails if it has come to have one. */
bool file_read_physical(const char *path, size_t limit, Buf *content);
int folder_open_physical(const char *path);

/* In seconds; 0 when there is no such file. */
int64_t file_modified(const char *path);

int64_t file_changed_ns(const struct stat *info);
int64_t file_modified_ns(const struct stat *info);

/* When it was made; 0 where the file system does not tell. */
int64_t file_born_ns(const char *path);

/* Text that no other folder has or will have, and that a move leaves the same; NULL if there is no folder. On a
 * file system whose inode numbers may not last, it has the path in it. */
const char *folder_identity(const char *path);

/* Text that changes when the file's content or mode does. */
const char *file_stamp(const struct stat *info);

/* The text of a small regular file, or "" when there is none. */
const char *file_text(const char *path);

/* Readers see the old content or the new, never a part. `durable` also survives a power cut. */
bool file_write(const char *path, const Buf *content, mode_t mode, Error *err);
bool file_write_durable(const char *path, const Buf *content, mode_t mode, Error *err);
bool file_write_at(int folder, const char *name, const Buf *content, mode_t mode);

bool file_append(const char *path, const void *bytes, size_t len);

/* Writes a file, unless it holds that text already. */
bool file_ensure(const char *path, const char *text, Error *err);

/* -1 unless it is a regular file. */
int file_open_regular_at(int folder, const char *name, int flags, struct stat *info);

/* Whether any process has the file open. Where the system cannot tell that, whether one has a lock on it. */
bool file_is_in_use(const char *physical);

/* Opens or creates a private file with the given open(2) flags; -1 on failure. */
int file_open(const char *path, int flags, Error *err);

/* Makes the folder and its missing parents, private to the user. */
bool folder_make(const char *path, Error *err);
int folder_open(const char *path);
int folder_open_at(int folder, const char *name);

/* The same for a folder of sagent's own whose permissions the agent may have removed. It restores them for
 * good, so for the user's folders use sagent/sys/saved_modes.h instead. */
int own_folder_open_at(int folder, const char *name);

/* The names in a folder, sorted; empty when it cannot be read. */
StrVec folder_list(const char *path);
StrVec folder_list_fd(int folder);
bool folder_read(int folder, StrVec *names); /* false unless the list is whole */
bool folder_has_entries(const char *path);

/* The names with their types, unsorted. It usually needs no stat for each. */
typedef struct {
    const char *name;
    bool is_folder, is_link;
} FolderEntry;
typedef LIST_OF(FolderEntry) FolderEntries;
FolderEntries folder_entries(int folder);

/* The disk space that a file or a whole tree takes, following no symlink. */
int64_t tree_size(const char *path);

/* Of a file or a whole tree: the latest change time, which moves whenever anything in there changes, and the
 * length of all its files. */
typedef struct {
    int64_t changed_ns, bytes;
} TreeSummary;
TreeSummary tree_summary_at(int folder, const char *name);

/* Whether this file system is known to update a folder's time whenever an entry is added or removed. */
bool folder_times_are_reliable(int folder);

/* Bytes free on the file system that holds the path, or would hold it. -1 when unknown. */
int64_t disk_free(const char *path);

/* Removes a file or a whole tree, following no symlink. A missing one is success. */
bool tree_remove(const char *path);
bool tree_remove_at(int folder, const char *name);

/* A path with its symlinks resolved. Parts that do not exist yet are kept as written. */
typedef struct {
    const char *given;
    const char *physical;
    StrVec links; /* the physical place of each symlink on the way */
    bool exists, is_folder, is_file;
} ResolvedPath;
ResolvedPath path_resolve(const char *absolute);

/* NULL when it is not a symlink. */
const char *link_target_at(int folder, const char *name);

/* Advisory locks, held until the descriptor is closed or the process ends, however it ends.
 * lock_wait gives up when a stop signal arrives. */
bool lock_try(int fd);
bool lock_wait(int fd);
bool lock_is_held(const char *path);
