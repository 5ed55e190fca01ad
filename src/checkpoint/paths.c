/* What a manifest's path says of itself: that it is git's own data, or lies in a folder outside the tree. */
#include <string.h>
#include <strings.h>

#include "sagent/base/path.h"
#include "sagent/checkpoint/manifest.h"

/* These are stored. The folder's path follows, as one part. */
static const char *const prefixes[] = {
    [OUTSIDE_MOUNT] = "/mount:", [OUTSIDE_DROP] = "/drop:", [OUTSIDE_TRANSCRIPTS] = "/transcripts:"};

const char *outside_name(OutsideKind kind, const char *physical)
{
    return strf("%s%s", prefixes[kind], str_replace(str_replace(physical, "%", "%25"), "/", "%2F"));
}

OutsideKind outside_kind(const char *path)
{
    for (OutsideKind kind = 0; *path == '/' && kind < OUTSIDE_NONE; kind++)
        if (str_starts(path, prefixes[kind]))
            return kind;
    return OUTSIDE_NONE;
}

const char *path_spelled_out(const char *path)
{
    const OutsideKind kind = outside_kind(path);
    if (kind == OUTSIDE_NONE)
        return *path == '/' ? path_tidy(path_join(".git", path_in_git(path))) : path;
    const char *rest = path + strlen(prefixes[kind]), *folder = str_before(rest, "/");
    return strf("%s%s", str_replace(str_replace(folder, "%2F", "/"), "%25", "%"), rest + strlen(folder));
}

/* In any letter case, as on macOS. */
const char *path_in_git(const char *path)
{
    if (*path == '/' && outside_kind(path) == OUTSIDE_NONE)
        return path_within(path, OUTSIDE_GIT) ? path_below(path, OUTSIDE_GIT)
                                              : path_below(path, OUTSIDE_BRANCHES);
    for (const char *part = path; part; part = strchr(part, '/') ? strchr(part, '/') + 1 : NULL)
        if (strncasecmp(part, ".git", 4) == 0 && (!part[4] || part[4] == '/'))
            return part + 4 + (part[4] == '/');
    return NULL;
}

bool path_is_git_index(const char *path)
{
    return str_ends(path, "/index") && path_in_git(path) && !strstr(strf("/%s", path_in_git(path)), "/refs/");
}
