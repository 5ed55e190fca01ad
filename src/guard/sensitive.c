/* Files that programs on the host act on. A change to one is not reverted, but the user is warned. */
#include <fnmatch.h>
#include <string.h>

#include "internal.h"
#include "sagent/agents.h"
#include "sagent/path.h"
#include "sagent/text.h"

enum { MOST_NAMED = 1000 };

static const char *const sensitive_files[] = {
    "*/.envrc",
    "*/.vscode/*",
    "*/.devcontainer/*",
    "*/.devcontainer.json",
    "*/.husky/*",
    "*/.githooks/*",
    "*/.pre-commit-config.y*ml",
    "*/lefthook*.y*ml",
    "*/.lefthook*",
    NULL,
};

/* A link in place of one of these folders counts too. */
static bool matches(const char *pattern, const char *path, const char *as_folder)
{
    return fnmatch(pattern, path, 0) == 0 || fnmatch(pattern, as_folder, 0) == 0;
}

bool guard_is_sensitive(const char *path)
{
    const char *lower = strf("/%s", str_lower(path)), *as_folder = strf("%s/settings.json", lower);
    if (strstr(lower, "/node_modules/"))
        return false;
    EACH_STRING (pattern, sensitive_files)
        if (matches(*pattern, lower, as_folder))
            return true;
    EACH (agent, agents_in_use())
        EACH_STRING (pattern, agent->acted_on)
            if (matches(*pattern, lower, as_folder))
                return true;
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

void report_sensitive_changes(const Survey *survey, const Baseline *baseline)
{
    const PathStates now = sensitive_states(survey, baseline);
    StrVec names = {0};
    size_t count = 0;
    EACH (file, &now)
        if ((file == now.items || !str_eq(file[-1].path, file->path)) &&
            !str_eq(state_in(&baseline->sensitive, file->path), file->state) &&
            !is_copy_in_new_worktree(survey, baseline, file) && count++ < MOST_NAMED)
            vec_push(&names, shown_path(baseline, file->path));
    if (count > 0)
        notice_add(baseline->workspace, NOTICE_VITAL,
                   strf("this run changed files that programs on your computer act on; review them first\n%s%s",
                        strings_join(names.items, "\n"),
                        count > MOST_NAMED ? strf("\nand %zu more", count - MOST_NAMED) : ""));
    if (survey->too_deep)
        notice_add(baseline->workspace, NOTICE_VITAL,
                   strf("%s is nested too deeply to be checked\nremove it before you run git in this folder",
                        text_excerpt(survey->too_deep)));
}
