#include "sagent/base/pattern.h"

#include <fnmatch.h>
#include <string.h>

#include "sagent/base/path.h"

Patterns patterns_of(const StrVec *lines)
{
    Patterns patterns = {0};
    EACH (line, lines) {
        Pattern pattern = {.negated = **line == '!'};
        const char *glob = *line + pattern.negated;
        size_t len = strlen(glob);
        while (len > 0 && glob[len - 1] == ' ' && !(len > 1 && glob[len - 2] == '\\'))
            len--;
        pattern.folders_only = len > 0 && glob[len - 1] == '/';
        glob = str_copy(glob, len - pattern.folders_only);
        pattern.anchored = strchr(glob, '/') != NULL;
        pattern.glob = glob + (*glob == '/');
        if (*pattern.glob && **line != '#')
            PUSH(&patterns, pattern);
    }
    return patterns;
}

static const char *after_first_name(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

static bool first_names_match(const char *glob, const char *path, int flags)
{
    POOL_SCOPE;
    return fnmatch(str_before(glob, "/"), str_before(path, "/"), flags) == 0;
}

/* On a mismatch only the latest ** is retried, so a hostile pattern cannot cause exponential work. */
static bool matches_path(const char *glob, const char *path, int flags)
{
    const char *retry_glob = NULL, *retry_path = NULL;
    while (path && !str_eq(glob, "**")) {
        if (glob && str_starts(glob, "**/")) {
            glob = retry_glob = after_first_name(glob);
            retry_path = path;
        } else if (glob && first_names_match(glob, path, flags)) {
            glob = after_first_name(glob);
            path = after_first_name(path);
        } else if (retry_glob) {
            glob = retry_glob;
            path = retry_path = after_first_name(retry_path);
        } else {
            return false;
        }
    }
    return path || !glob;
}

const Pattern *patterns_match(const Patterns *patterns, const char *path, bool is_folder)
{
    POOL_SCOPE;
    for (size_t i = patterns->len; i-- > 0;) {
        const Pattern *pattern = &patterns->items[i];
        if (pattern->folders_only && !is_folder)
            continue;
        const int flags = pattern->ignores_case ? FNM_CASEFOLD : 0;
        if (pattern->anchored ? matches_path(pattern->glob, path, flags)
                              : fnmatch(pattern->glob, path_name(path), flags) == 0)
            return pattern->negated ? NULL : pattern;
    }
    return NULL;
}
