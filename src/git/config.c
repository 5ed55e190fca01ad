/* Reading and editing a configuration's text with git's own parser. */
#include <errno.h>
#include <string.h>

#include "sagent/git/git.h"
#include "sagent/sys/file.h"

enum { NO_SUCH_KEY = 5, REFUSED = 128 }; /* git's exit statuses */

static const char *quoted(const char *text)
{
    return strf("\"%s\"", str_replace(str_replace(str_replace(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n"));
}

void git_entry_write(Buf *config, const char *key, const char *value)
{
    const char *first = strchr(key, '.'), *last = strrchr(key, '.');
    const char *subsection =
        first == last ? "" : strf(" %s", quoted(str_copy(first + 1, (size_t)(last - first - 1))));
    buf_printf(config, "[%s%s]\n\t%s%s\n", str_before(key, "."), subsection, last + 1,
               value ? strf(" = %s", quoted(value)) : "");
}

void git_include_write(Buf *config, const char *git_folder, GitReach reach, const char *file)
{
    Buf pattern = {0};
    for (const char *c = git_folder; *c; c++) /* a key cannot hold a line break */
        buf_printf(&pattern, strchr("\\*?[", *c) ? "\\%c" : "%c", *c == '\n' ? '?' : *c);
    EACH_STRING (ending, STRINGS("", reach == GIT_ALL_BELOW        ? "/"
                                     : reach == GIT_WITH_WORKTREES ? "/worktrees/*"
                                                                   : NULL))
        git_entry_write(config, strf("includeIf.gitdir:%s%s.path", buf_text(&pattern), *ending), file);
}

bool git_config_entries(const Buf *config, StrVec *entries)
{
    Child git = git_plain(NULL, "config", "--file", "-", "--no-includes", "--null", "--list");
    git.input = *config;
    const bool parsed = config->len == 0 || child_run(&git, NULL);
    *entries = buf_split_nul(&git.out);
    errno = git.end == CHILD_EXITED && git.status == REFUSED ? EINVAL : EIO;
    return parsed;
}

bool git_config_with(const Buf *config, const StrVec *keys, const StrVec *entries, const char *scratch,
                     Buf *result)
{
    bool edited = file_write(scratch, config, 0600, NULL);
    EACH (key, keys) {
        Child unset = git_plain(NULL, "config", "--file", scratch, "--unset-all", "--", *key);
        edited &= child_run(&unset, NULL) || unset.status == NO_SUCH_KEY;
        EACH (entry, entries) {
            const char *newline = strchr(*entry, '\n');
            Child add = git_plain(NULL, "config", "--file", scratch, "--add", "--", *key,
                                  newline ? newline + 1 : "true");
            edited &= !str_eq(str_before(*entry, "\n"), *key) || child_run(&add, NULL);
        }
    }
    edited = edited && file_read(scratch, SIZE_MAX, result, NULL);
    tree_remove(scratch);
    return edited;
}
