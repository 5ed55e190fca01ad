/* Programs that the repository's git settings name, and that the sandbox lacks. */
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/report.h"
#include "start.h"

enum { GIT_TIMEOUT_MS = 10000 };

static bool is_helper(const char *key)
{
    return str_starts(key, "credential.");
}

/* The word that names the program which a setting starts, or NULL where only a shell could tell. */
static const char *program_in(const char *key, const char *value)
{
    static const char *const no_programs[] = {"yes", "no",   "on", "off", "1", "0",
                                              ":",   "exec", "cd", "if",  "f", NULL};
    const char *command = *value == '!' ? value + 1 : value;
    const char *word =
        *command && strchr("\"'", *command) ? str_before(command + 1, "\"'") : str_before(command, " \t");
    if (!*word || strpbrk(path_expand_home(word, SANDBOX_HOME), "=$(){};~`") || strings_have(no_programs, word))
        return NULL;
    return is_helper(key) && *value != '!' && *word != '/' ? strf("git-credential-%s", word) : word;
}

static bool is_installed(const char *word)
{
    const char *program = path_expand_home(word, SANDBOX_HOME);
    if (strchr(program, '/'))
        return *program != '/' || access(program, X_OK) == 0; /* the project may yet build its own */
    return program_find(program) ||
           strings_have(STRINGS("git-credential-store", "git-credential-cache"), program);
}

static bool override(const char *key, const char *value, Error *err)
{
    Child git = child_of("git", "config", "--file", SANDBOX_GIT_REPOSITORY, "--add", "--", key, value);
    return child_run(&git, err);
}

static bool replace_missing_program(const Handover *handover, const char *key, const char *value,
                                    const Json *instead, Error *err)
{
    const char *program = program_in(key, value), *helpers = handover->git_helpers;
    if (!program || is_installed(program))
        return true;
    /* Credential helpers add up. An empty value drops all earlier ones, so gh's is added again after it. */
    if (is_helper(key))
        return override(key, "", err) && (file_append(SANDBOX_GIT_REPOSITORY, helpers, strlen(helpers)) ||
                                          fail_errno(err, "cannot write " SANDBOX_GIT_REPOSITORY));
    if (program_find(path_name(program))) /* the host keeps it in another folder */
        return override(key, str_replace(value, program, path_name(program)), err);
    if (cJSON_IsString(instead))
        return override(key, instead->valuestring, err);
    report_warning(
        "this repository's %s needs %s, which the sandbox lacks\nadd its package to SAGENT_APT_PACKAGES",
        text_escape(key), text_escape(program));
    return true;
}

bool git_prepare(const Handover *handover, Error *err)
{
    const Json *rows = handover->git_programs;
    Child git = child_of("git", "-c", "safe.directory=*", "config", "--list", "--null", "--show-scope");
    git.timeout_ms = GIT_TIMEOUT_MS;
    if (!json_first(rows))
        return true;
    if (!child_run(&git, err))
        return false;
    const StrVec fields = buf_split_nul(&git.out);
    for (size_t i = 0; i + 1 < fields.len; i += 2) {
        const char *entry = fields.items[i + 1], *key = str_before(entry, "\n"),
                   *value = str_after(entry, strf("%s\n", key));
        if (!strings_have(STRINGS("local", "worktree"), fields.items[i]))
            continue;
        EACH_JSON (row, rows)
            if (value && fnmatch(row->string, key, 0) == 0 &&
                !replace_missing_program(handover, key, value, row, err))
                return false;
    }
    return true;
}
