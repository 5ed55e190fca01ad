/* Telling which of a manifest's paths are git's own data. */
#include <string.h>
#include <strings.h>

#include "sagent/manifest.h"
#include "sagent/path.h"

/* In any letter case, as on macOS. */
const char *path_in_git(const char *path)
{
    if (*path == '/')
        return strchr(path + 1, '/') ? strchr(path + 1, '/') + 1 : path + strlen(path);
    for (const char *part = path; part; part = strchr(part, '/') ? strchr(part, '/') + 1 : NULL)
        if (strncasecmp(part, ".git", 4) == 0 && (!part[4] || part[4] == '/'))
            return part + 4 + (part[4] == '/');
    return NULL;
}

static bool has_part(const char *inside, const char *name)
{
    return strstr(strf("/%s/", inside), strf("/%s/", name)) != NULL;
}

bool path_is_git_index(const char *path)
{
    return str_ends(path, "/index") && path_in_git(path) && !has_part(path_in_git(path), "refs");
}

bool path_is_git_ref(const char *path)
{
    const char *inside = path_in_git(path);
    return inside && !has_part(inside, "logs") &&
           (has_part(inside, "refs") || strings_have(STRINGS("HEAD", "packed-refs"), path_name(inside))) &&
           !str_ends(inside, "info/refs");
}
