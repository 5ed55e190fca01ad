/* A listing of git's settings. */
#include <fnmatch.h>
#include <string.h>

#include "sagent/git/git.h"

GitEntries git_entries_parse(const Buf *listing)
{
    GitEntries entries = {0};
    const StrVec fields = buf_split_nul(listing);
    for (size_t i = 0; i + 2 < fields.len; i += 3) {
        const char *pair = fields.items[i + 2], *newline = strchr(pair, '\n');
        if (strchr(str_before(pair, "\n"), '.'))
            PUSH(&entries, (GitEntry){fields.items[i], fields.items[i + 1], str_before(pair, "\n"),
                                      newline ? newline + 1 : NULL});
    }
    return entries;
}

bool git_key_matches(const char *key, const char *const *patterns)
{
    EACH_STRING (pattern, patterns)
        if (fnmatch(*pattern, key, 0) == 0)
            return true;
    return false;
}

/* The repository's own configuration is the agent's to write. Apple's git calls its own file "unknown". */
bool git_entry_is_users_own(const GitEntry *entry)
{
    return strings_have(STRINGS("system", "global", "command", "unknown"), entry->scope);
}

const GitEntry *git_entry_last(const GitEntries *entries, const char *key)
{
    const GitEntry *last = NULL;
    EACH (entry, entries)
        if (str_eq(entry->key, key))
            last = entry;
    return last;
}
