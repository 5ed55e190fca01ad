#include "sagent/base/path.h"

#include <string.h>

#include "sagent/base/text.h"

const char *path_join(const char *folder, const char *name)
{
    if (!*folder || !*name)
        return *folder ? folder : name;
    /* Not strf: a walk calls this for every file. */
    const size_t len = strlen(folder) - str_ends(folder, "/"), name_len = strlen(name);
    char *path = memcpy(pool_alloc(len + name_len + 2), folder, len);
    path[len] = '/';
    memcpy(path + len + 1, name, name_len + 1);
    return path;
}

const char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : str_copy(path, (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_tidy(const char *path)
{
    const StrVec parts = str_split(path, "/");
    StrVec kept = {0};
    EACH (part, &parts)
        if (!str_eq(*part, "."))
            vec_push(&kept, *part);
    return strf("%s%s", path[0] == '/' ? "/" : "", strings_join(kept.items, "/"));
}

const char *path_below(const char *path, const char *folder)
{
    const char *rest = str_after(path, folder);
    if (!rest || !*rest || str_eq(folder, "/"))
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

bool path_within(const char *path, const char *folder)
{
    return path_below(path, folder) != NULL;
}

bool path_within_any(const char *path, const char *const *folders)
{
    EACH_STRING (folder, folders)
        if (path_within(path, *folder))
            return true;
    return false;
}

static int rank(char c)
{
    return c == '\0' ? 0 : c == '/' ? 1 : (unsigned char)c + 1;
}

int path_order(const char *a, const char *b)
{
    while (a != b && *a && *a == *b)
        a++, b++;
    return rank(*a) - rank(*b);
}

const char *path_rebase(const char *path, const char *from, const char *to)
{
    const char *below = path_below(path, from);
    return below ? path_tidy(path_join(to, below)) : path;
}

bool path_stays_inside(const char *relative)
{
    return *relative && *relative != '/' && !strings_have(str_split(relative, "/").items, "..");
}

const char *path_expand_home(const char *path, const char *home)
{
    EACH_STRING (spelling, STRINGS("~", "$HOME", "${HOME}")) {
        const char *rest = path_below(path, *spelling);
        if (rest)
            return path_join(home, rest);
    }
    return path;
}

const char *path_shown(const char *path, const char *home)
{
    const char *rest = home && !str_eq(home, "/") ? path_below(path, home) : NULL;
    return text_escape(rest ? path_join("~", rest) : path);
}
