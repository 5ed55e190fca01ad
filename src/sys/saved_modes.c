#include "sagent/sys/saved_modes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/sys/report.h"

void mode_force_at(SavedModes *modes, int folder, const char *name, const char *physical, int needed)
{
    const mode_t bits =
        (needed & R_OK ? S_IRUSR : 0) | (needed & W_OK ? S_IWUSR : 0) | (needed & X_OK ? S_IXUSR : 0);
    struct stat info;
    if (!modes || fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0 || S_ISLNK(info.st_mode) ||
        (info.st_mode & bits) == bits || faccessat(folder, name, needed, 0) == 0)
        return;
    const char *saved = strf("%o %s", info.st_mode & 07777U, physical);
    if (modes->journal)
        modes->has_journal |= file_append(modes->journal, saved, strlen(saved) + 1);
    if (fchmodat(folder, name, (info.st_mode & 07777) | bits, AT_SYMLINK_NOFOLLOW) == 0)
        buf_add(&modes->taken, saved, strlen(saved) + 1);
}

int folder_force_open(SavedModes *modes, const char *physical, int needed)
{
    AUTO_FD folder = folder_open_physical(physical);
    if ((folder >= 0 && faccessat(folder, ".", needed | X_OK, 0) == 0) || errno != EACCES ||
        str_eq(physical, "/"))
        return fd_take(&folder);
    AUTO_FD parent = folder_force_open(modes, path_parent(physical), X_OK);
    mode_force_at(modes, parent, path_name(physical), physical, needed | R_OK | X_OK);
    return folder_open_physical(physical);
}

int folder_force_open_at(SavedModes *modes, int folder, const char *name, const char *physical)
{
    mode_force_at(modes, folder, name, physical, R_OK | X_OK);
    return folder_open_at(folder, name);
}

/* The latest first: an earlier change may be what lets us reach it. */
void saved_modes_return(SavedModes *modes)
{
    POOL_SCOPE;
    const int code = errno;
    const StrVec taken = buf_split_nul(&modes->taken);
    for (size_t i = taken.len; i-- > 0;) {
        char *rest = NULL;
        const mode_t mode = (mode_t)strtoul(taken.items[i], &rest, 8);
        const char *path = rest + (*rest == ' ');
        AUTO_FD parent = folder_open_physical(path_parent(path));
        if (fchmodat(parent, path_name(path), mode, AT_SYMLINK_NOFOLLOW) != 0)
            report_debug("cannot give %s its mode back", path); /* it has usually been removed */
    }
    if (modes->has_journal)
        unlink(modes->journal);
    modes->taken.len = 0;
    errno = code;
}

void saved_modes_recover(const char *journal)
{
    SavedModes modes = {.journal = journal};
    modes.has_journal = file_read(journal, SIZE_MAX, &modes.taken, NULL);
    saved_modes_return(&modes);
}
