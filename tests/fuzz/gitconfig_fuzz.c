/* git's listing of a configuration: each entry is written back as two lines, whatever it holds. */
#include <string.h>

#include "fuzz.h"
#include "sagent/base/url.h"
#include "sagent/guard/guard.h"
#include "sagent/hoststate/hoststate.h"

static size_t line_count(const char *text)
{
    return strlen(text) - strlen(str_replace(text, "\n", ""));
}

void fuzz(const Buf *input)
{
    const GitEntries entries = git_entries_parse(input);
    EACH (entry, &entries) {
        const char *value = entry->value ? entry->value : "";
        Buf config = {0};
        git_entry_write(&config, entry->key, entry->value);
        EXPECT(line_count(config.data) == 2);
        EXPECT(strlen(url_without_password(value)) <= strlen(value));
        const bool starts_a_program = str_eq(entry->key, "core.sshcommand") ||
                                      str_starts(entry->key, "alias.") ||
                                      (str_eq(entry->key, "core.fsmonitor") && strchr(value, '/'));
        EXPECT(!git_setting_is_harmless(entry->key, value) || !starts_a_program);
    }
}
