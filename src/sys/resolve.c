/* realpath, but it also reports the symlinks that it went through: where a link lies decides
 * whether it can be trusted. */
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/sys/file.h"

enum { MOST_LINKS = 40 };

const char *link_target_at(int folder, const char *name)
{
    char target[PATH_MAX];
    const ssize_t len = readlinkat(folder, name, target, sizeof target);
    return len > 0 ? str_copy(target, (size_t)len) : NULL;
}

ResolvedPath path_resolve(const char *absolute)
{
    ResolvedPath path = {.given = absolute, .physical = "/"};
    const char *rest = absolute;
    while (*(rest += strspn(rest, "/"))) {
        const char *part = str_before(rest, "/");
        rest += strlen(part);
        if (str_eq(part, "."))
            continue;
        const char *next = str_eq(part, "..") ? path_parent(path.physical) : path_join(path.physical, part);
        const char *target = path.links.len < MOST_LINKS ? link_target_at(AT_FDCWD, next) : NULL;
        if (target) {
            vec_push(&path.links, next);
            rest = strf("%s%s", target, rest);
            path.physical = target[0] == '/' ? "/" : path.physical;
        } else {
            path.physical = next;
        }
    }
    struct stat info;
    path.exists = path.links.len < MOST_LINKS && stat(path.physical, &info) == 0;
    path.is_folder = path.exists && S_ISDIR(info.st_mode);
    path.is_file = path.exists && S_ISREG(info.st_mode);
    return path;
}
