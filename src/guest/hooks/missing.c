/* Telling a hook that could not start from one that ran, by what its shell or interpreter has said. */
#include <regex.h>
#include <string.h>

#include "hooks.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"

enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

#define SHELL_AT "^[^:]+: (line )?[0-9]+: "

/* Each is matched from the start of a line, so that a hook which quotes its input matches none. */
static const struct {
    const char *pattern;
    size_t name; /* the group that has it */
} complaints[] = {
    {SHELL_AT "(exec: )?([^:]+): (command )?not found$", 3},
    {SHELL_AT "\\.: cannot open (.+): No such file", 2},
    {SHELL_AT "([^:]+): cannot execute", 2},
    {"^[^:]+: (line [0-9]+: )?[^:]+: ([^:]+): bad interpreter", 2},
    {"^[^: ]*sh: 0: cannot open (.+): No such file", 1},
    {"^(/[^: ]*/)?bash: ([^:]+): No such file or directory$", 2},
    {"^[^:]+:([0-9]+: command not found|(source|\\.):[0-9]+: no such file or directory): (.+)", 3},
    {"^(/usr/bin/)?env: ('|‘)(.+)('|’): No such file", 3},
    {"^[^:]+: error while loading shared libraries: ([^:]+)", 1},
    {"^(ModuleNotFoundError|[^: ]*python[0-9.]*): No module named '?([^' ]+)", 2},
    {"^ImportError: cannot import name '([^']+)", 1},
    {"^[^:]*python[0-9.]*: can't open file '([^']+)", 1},
    {"^[Ee]rror( \\[[A-Z_]+\\])?: (Cannot find module|Cannot find package|Module not found) ['\"]([^'\"]+)", 3},
    {"^error: Failed to spawn: `([^`]+)", 1},
    {"^Can't locate ([^ ]+) in @INC", 1},
    {"^Can't open perl script \"([^\"]+)", 1},
    {"^[^ ]+ .* -- (.+) \\(LoadError\\)$", 1},
};

/* The text of a group in the first line that matches, or NULL. */
static const char *captured(const char *pattern, size_t group, const char *text)
{
    regex_t compiled;
    regmatch_t groups[5];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        return NULL;
    const bool matches = regexec(&compiled, text, group + 1, groups, 0) == 0;
    regfree(&compiled);
    return matches ? str_copy(text + groups[group].rm_so, (size_t)(groups[group].rm_eo - groups[group].rm_so))
                   : NULL;
}

static const char *line_of(const char *text, int64_t number)
{
    for (; number > 1 && strchr(text, '\n'); number--)
        text = strchr(text, '\n') + 1;
    return str_before(text, "\n");
}

/* bash has the same words for code that it cannot load, after which it carries on, and for a redirection. */
static const char *missing_for_bash(const char *command, int status, const char *complaint)
{
    static const char pattern[] =
        "^([^:]+): line ([0-9]+): (source: |\\.: )?([^:]+): No such file or directory$";
    const char *name = captured(pattern, 4, complaint);
    int64_t number = 0;
    if (!name || !str_to_number(captured(pattern, 2, complaint), INT32_MAX, &number))
        return NULL;
    const char *script = captured(pattern, 1, complaint);
    const char *line = line_of(str_eq(path_name(script), "bash") ? command : file_text(script), number);
    const bool is_code = status == NOT_FOUND || captured("/bin/|\\.(sh|bash|py|[cm]?[jt]s|rb|pl)$", 0, name) ||
                         captured("(^|[;&|{(]|then|do)[ \t]*(source|\\.)[ \t]", 0, line);
    return is_code ? name : NULL;
}

const char *hook_missing_part(const char *command, int status, const char *said)
{
    EACH_IN_ARRAY (complaint, complaints) {
        const char *name = *said ? captured(complaint->pattern, complaint->name, said) : NULL;
        if (name)
            return name;
    }
    const StrVec lines = str_split(said, "\n");
    EACH (line, &lines) {
        const char *name = strstr(*line, "No such file") ? missing_for_bash(command, status, *line) : NULL;
        if (name)
            return name;
    }
    return status == NOT_FOUND || status == CANNOT_RUN ? "a program that it calls" : NULL;
}

const char *hook_skip_advice(const char *command)
{
    const StrVec words = str_split(command, " \t\n\"'`;&|()<>,=");
    const char *part = words.len > 0 ? words.items[0] : command;
    EACH (word, &words)
        if (strpbrk(*word, "/.") && strpbrk(path_name(*word), LETTERS) && !str_starts(*word, "/dev/"))
            part = path_name(*word);
    return strf("to do without this hook, add %s to SAGENT_SKIP_HOOKS", shell_quote(part));
}
