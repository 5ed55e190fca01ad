/* Reading what is at a path, and putting an earlier state back. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"

const char *state_of(const char *path, Buf *content)
{
    AUTO_SAVED_MODES(modes);
    AUTO_FD parent = folder_force_open(&modes, path_parent(path), X_OK);
    struct stat info;
    *content = buf_of("");
    if (parent < 0 || fstatat(parent, path_name(path), &info, AT_SYMLINK_NOFOLLOW) != 0)
        return errno_is_absence() || errno == ENAMETOOLONG ? "" : STATE_UNKNOWN;
    if (S_ISDIR(info.st_mode))
        return "folder";
    const char *target = link_target_at(parent, path_name(path));
    if (target) {
        buf_puts(content, target);
        return strf("link %s", target);
    }
    errno = 0;
    if (!file_read_at(parent, path_name(path), 16 * MIB, content))
        return errno == EMFILE || errno == ENFILE || errno == ENOMEM ? STATE_UNKNOWN
               : errno == ENOENT                                     ? ""
                                                                     : "other";
    return strf("file %o %s", info.st_mode & 0777U, hash_bytes(content->data, content->len));
}

static int compare_with_path(const void *path, const void *state)
{
    return strcmp(path, ((const PathState *)state)->path);
}

const char *state_in(const PathStates *states, const char *path)
{
    const PathState *found =
        states->items ? bsearch(path, states->items, states->len, sizeof(PathState), compare_with_path) : NULL;
    return found ? found->state : "";
}

static bool put_in_place(int parent, const char *name, Held held, const char *state, const Buf *content)
{
    const char *target = str_after(state, "link "), *mode = str_after(state, "file ");
    const char *staged = target || mode ? strf(".sagent-%s.tmp", random_hex(8)) : NULL;
    if (staged && !(target ? symlinkat(target, parent, staged) == 0
                           : file_write_at(parent, staged, content, (mode_t)strtoul(mode, NULL, 8))))
        return false;
    if (target)
        user_chown(parent, staged);
    return path_replace(parent, name, held, &(Replacement){.name = staged});
}

bool state_restore(const char *path, Held held, const char *state, const Buf *content, const char **aside)
{
    AUTO_SAVED_MODES(modes);
    AUTO_FD parent = folder_force_open(&modes, path_parent(path), W_OK);
    if (parent < 0)
        return false;
    if (put_in_place(parent, path_name(path), held, state, content))
        return true;
    return aside && (errno == EEXIST || errno == ENOTEMPTY) &&
           (*aside = path_move_aside(parent, path_name(path))) &&
           put_in_place(parent, path_name(path), held, state, content);
}

const char *saved_path(const Baseline *baseline, const char *state)
{
    return strf("%s/guard/%s", baseline->folder, hash_short(state));
}
