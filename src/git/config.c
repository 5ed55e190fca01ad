/* Reading and editing a configuration's text with git's own parser. */
#include <string.h>

#include "sagent/file.h"
#include "sagent/git.h"

enum { NO_SUCH_KEY = 5 /* git's exit status */ };

bool git_config_entries(const Buf *config, StrVec *entries)
{
    Child git = git_plain(NULL, "config", "--file", "-", "--no-includes", "--null", "--list");
    git.input = *config;
    const bool parsed = config->len == 0 || child_run(&git, NULL);
    *entries = buf_split_nul(&git.out);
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
