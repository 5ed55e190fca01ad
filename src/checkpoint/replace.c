/* The only code that removes or replaces a path of the user's. It does so only if sagent holds that content. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/checkpoint/rewrite.h"
#include "sagent/sys/clone.h"

Held held_in_store(Reader *reader, const Entry *entry)
{
    return (Held){entry_has_content(entry) && content_is_whole(reader, entry->content) ? entry->content : NULL};
}

Held held_in_file(const char *kept_copy)
{
    return (Held){content_id_at(AT_FDCWD, kept_copy)};
}

static bool write_in_place(int folder, const char *name, const char *staged)
{
    struct stat info, wanted;
    bool unreadable = false;
    AUTO_FD from = file_open_regular_at(folder, staged, O_RDONLY, &wanted);
    AUTO_FD to = from >= 0 ? file_open_regular_at(folder, name, O_WRONLY, &info) : -1;
    return to >= 0 && ftruncate(to, 0) == 0 && fd_copy(from, to, &unreadable) &&
           fchmod(to, wanted.st_mode & 0777) == 0;
}

/* The disk is read, and not a stamp: the file may have been saved since the plan was made. */
static bool is_safe_to_lose(int folder, const char *name, Held held, const Replacement *replacement)
{
    const char *present = content_id_at(folder, name);
    errno = EEXIST;
    return present &&
           (str_eq(present, held.id) || (replacement->name && str_eq(present, replacement->content)));
}

static bool replace(int folder, const char *name, Held held, const Replacement *replacement)
{
    struct stat info;
    if (fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT &&
               (!replacement->name || renameat(folder, replacement->name, folder, name) == 0);
    if (S_ISDIR(info.st_mode) ? unlinkat(folder, name, AT_REMOVEDIR) != 0
                              : !is_safe_to_lose(folder, name, held, replacement))
        return false;
    if (!replacement->name)
        return S_ISDIR(info.st_mode) || unlinkat(folder, name, 0) == 0;
    if (S_ISREG(info.st_mode) && info.st_nlink > 1 && info.st_ino == replacement->inode)
        return write_in_place(folder, name, replacement->name);
    return renameat(folder, replacement->name, folder, name) == 0;
}

bool path_replace(int folder, const char *name, Held held, const Replacement *replacement)
{
    const bool replaced = replace(folder, name, held, replacement);
    const int code = errno;
    if (replacement->name)
        unlinkat(folder, replacement->name, 0);
    errno = code;
    return replaced;
}

const char *path_move_aside(int folder, const char *name)
{
    const char *aside = strf("%.200s" ASIDE_MARK "%s", name, random_hex(12));
    return renameat(folder, name, folder, aside) == 0 ? aside : NULL;
}
