#include "sagent/pattern.h"

#include <fnmatch.h>
#include <string.h>

#include "sagent/path.h"

enum { MOST_DOUBLE_STARS = 3 /* each multiplies the work, and the file may be hostile */ };

void patterns_add(Patterns *patterns, const char *text, const char *base)
{
    const StrVec lines = str_split(text, "\r\n");
    EACH (line, &lines) {
        Pattern pattern = {.base = base, .negated = **line == '!'};
        const char *glob = *line + pattern.negated;
        size_t len = strlen(glob);
        while (len > 0 && glob[len - 1] == ' ' && !(len > 1 && glob[len - 2] == '\\'))
            len--;
        pattern.folders_only = len > 0 && glob[len - 1] == '/';
        glob = str_copy(glob, len - pattern.folders_only);
        pattern.anchored = strchr(glob, '/') != NULL;
        pattern.glob = glob + (*glob == '/');
        if (*pattern.glob && **line != '#' &&
            strlen(glob) - strlen(str_replace(glob, "**", "*")) <= MOST_DOUBLE_STARS)
            PUSH(patterns, pattern);
    }
}

static bool matches_path(const char *glob, const char *path)
{
    const char *glob_rest = strchr(glob, '/'), *path_rest = strchr(path, '/');
    if (str_eq(glob, "**"))
        return true;
    if (str_starts(glob, "**/"))
        return matches_path(glob_rest + 1, path) || (path_rest && matches_path(glob, path_rest + 1));
    if (!glob_rest || !path_rest)
        return !glob_rest && !path_rest && fnmatch(glob, path, 0) == 0;
    return fnmatch(str_before(glob, "/"), str_before(path, "/"), 0) == 0 &&
           matches_path(glob_rest + 1, path_rest + 1);
}

const Pattern *patterns_match(const Patterns *patterns, const char *path, bool is_folder)
{
    POOL_SCOPE;
    for (size_t i = patterns->len; i-- > 0;) {
        const Pattern *pattern = &patterns->items[i];
        const char *below = *pattern->base ? path_below(path, pattern->base) : path;
        if (!below || (pattern->folders_only && !is_folder))
            continue;
        if (pattern->anchored ? matches_path(pattern->glob, below)
                              : fnmatch(pattern->glob, path_name(path), 0) == 0)
            return pattern->negated ? NULL : pattern;
    }
    return NULL;
}
