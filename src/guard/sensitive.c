/* Files that programs on the host act on. A change to one is named at the end of the run. */
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "internal.h"
#include "sagent/agents/agents.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

enum { MOST_NAMED = 1000 };

/* As an agent's `acted_on`, in any folder and in lower case. */
static const char *const sensitive_files[] = {
    "*/.envrc*",
    "*/.vscode/*",
    "*/.devcontainer/*",
    "*/.devcontainer.json",
    "*/.husky/*",
    "*/.githooks/*",
    "*/.pre-commit-config.y*ml",
    "*/lefthook*",
    "*/.lefthook*",
    "*/.config/lefthook*",
    "*/mise*.toml",
    "*/.mise*.toml",
    "*/mise/con*.toml",
    "*/.mise/*",
    "*/.config/mise*",
    NULL,
};

/* Those of them that can start a command with no word from the user. direnv asks about each new .envrc itself,
 * but not about the files which that reads. */
static const CommandFile command_files[] = {
    {STRINGS(".envrc.*", ".husky/*", ".githooks/*", ".pre-commit-config.y*ml", "lefthook*", ".lefthook*",
             ".config/lefthook*", ".vscode/mcp.json"),
     NULL},
    {STRINGS(".vscode/tasks.json"), STRINGS("tasks")},
    {STRINGS(".vscode/settings.json"), STRINGS("*[Pp]ath*", "*[Cc]ommand*", "*[Ee]xecutable*", "*[Ee]nv*",
                                               "*[Aa]rgs*", "terminal.*", "*tsdk*", "*[Tt]ools*")},
    {STRINGS("mise*.toml", ".mise*.toml", "mise/con*.toml", ".mise/*.toml", ".config/mise*.toml"),
     STRINGS("hooks", "watch_files", "env", "exec", "plugins", "postinstall", "path", "http", "asdf", "vfox")},
    {0},
};

/* The agents in use are known by the time of the first call. */
static const char *const *all_patterns(void)
{
    static const char *patterns[256];
    size_t count = 0;
    if (patterns[0])
        return patterns;
    EACH_STRING (pattern, sensitive_files)
        patterns[count++] = *pattern;
    EACH (agent, agents_in_use())
        EACH_STRING (pattern, agent->acted_on)
            if (count + 1 < COUNT(patterns))
                patterns[count++] = *pattern;
    return patterns;
}

bool name_may_be_sensitive(const char *name)
{
    EACH_STRING (pattern, *name == '.' ? NULL : all_patterns()) {
        const char *start = *pattern + strlen("*/");
        if (*start != '.' && strncasecmp(name, start, strcspn(start, "*?[/")) == 0)
            return true;
    }
    return *name == '.';
}

/* A file system that ignores case may take a name with other letters for one that a tool looks for. */
const char *name_as_tools_spell_it(int folder, const char *name)
{
    if (text_is_ascii(name))
        return name;
    StrVec known = str_split(strings_join(all_patterns(), "/"), "/");
    vec_add(&known, ".git", "settings.json", "settings.local.json", "tasks.json", "hooks.json", "mise.toml",
            "mise.local.toml", "lefthook-local.yml");
    EACH (spelling, &known)
        if (file_is_same_at(folder, name, *spelling))
            return *spelling;
    return name;
}

/* A link in place of one of these folders counts too. */
bool guard_is_sensitive(const char *path)
{
    const char *lower = strf("/%s", str_lower(path)), *as_folder = strf("%s/settings.json", lower);
    EACH_STRING (pattern, strstr(lower, "/node_modules/") ? NULL : all_patterns())
        if (fnmatch(*pattern, lower, 0) == 0 || fnmatch(*pattern, as_folder, 0) == 0)
            return true;
    return false;
}

static bool find_row(const CommandFile *rows, const char *path, const char *below, Starter *starter)
{
    for (const CommandFile *row = rows; row && row->files; row++) {
        EACH_STRING (pattern, row->files) {
            if (fnmatch(str_lower(*pattern), str_lower(below), 0) == 0) {
                *starter = (Starter){row->keys, str_copy(path, strlen(path) - strlen(below) - 1)};
                return true;
            }
        }
    }
    return false;
}

bool starter_of(const Baseline *baseline, const char *path, Starter *starter)
{
    *starter = (Starter){.base = baseline->workspace};
    if (!is_in_roots(baseline, path))
        return false;
    if (strings_have(baseline->named.items, baseline->hooks_in_use) &&
        path_within(path, baseline->hooks_in_use))
        return true;
    for (const char *base = path_parent(path); is_in_roots(baseline, base); base = path_parent(base)) {
        if (find_row(command_files, path, path_below(path, base), starter))
            return true;
        EACH (agent, agents_in_use())
            if (find_row(agent->command_files, path, path_below(path, base), starter))
                return true;
    }
    return false;
}

static bool has_same_content(const char *a, const char *b)
{
    return str_starts(a, "file ") && str_starts(b, "file ") ? str_eq(strrchr(a, ' '), strrchr(b, ' '))
                                                            : str_eq(a, b);
}

/* A new worktree has its own copy of each file that the workspace had. */
static bool is_copy_in_new_worktree(const Survey *survey, const Baseline *baseline, const PathState *file)
{
    EACH (pointer, &survey->pointers) {
        const char *inside = path_below(file->path, path_parent(*pointer));
        if (inside && !strings_have(baseline->pointers.items, *pointer) &&
            has_same_content(file->state,
                             state_in(&baseline->sensitive, path_join(baseline->workspace, inside))))
            return true;
    }
    return false;
}

void report_sensitive_changes(const Survey *survey, const PathStates *now, const Baseline *baseline)
{
    StrVec names = {0};
    size_t count = 0;
    EACH (file, now)
        if (*file->state && (file == now->items || !str_eq(file[-1].path, file->path)) &&
            !str_eq(state_in(&baseline->sensitive, file->path), file->state) &&
            !is_copy_in_new_worktree(survey, baseline, file) && count++ < MOST_NAMED)
            vec_push(&names, shown_path(baseline, file->path));
    if (count > 0)
        notice_add(baseline->workspace, NOTICE_VITAL,
                   strf("this run changed files that programs on your computer act on; review them first\n%s%s",
                        strings_join(names.items, "\n"),
                        count > MOST_NAMED ? strf("\nand %zu more", count - MOST_NAMED) : ""));
}
