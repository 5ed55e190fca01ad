/* Worktrees that a run has added outside its workspace. */
#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

const char *place_in_sandbox(const Baseline *baseline, const char *physical)
{
    const char *below = baseline->beside ? path_below(physical, baseline->beside) : NULL;
    return below ? path_join(path_parent(baseline->workspace), below) : physical;
}

static bool is_on_this_computer(const Baseline *baseline, const char *dot_git)
{
    const char *below = baseline->beside ? path_below(dot_git, path_parent(baseline->workspace)) : NULL;
    return file_exists(dot_git) || (below && file_exists(path_join(baseline->beside, below)));
}

void report_lost_worktrees(const Survey *survey, const Baseline *baseline)
{
    StrVec places = {0};
    EACH (folder, &survey->git_folders) {
        const char *file = path_join(*folder, "gitdir");
        Buf content = {0};
        if (!str_eq(path_name(path_parent(*folder)), "worktrees") ||
            strings_have(baseline->git_folders.items, *folder) ||
            !str_starts(state_of(file, &content), "file "))
            continue;
        const char *dot_git = resolved_from(file, buf_text(&content));
        if (!is_on_this_computer(baseline, dot_git))
            vec_push(&places, path_parent(dot_git));
    }
    if (places.len > 0)
        notice_add(baseline->workspace, NOTICE_VITAL,
                   strf("this run added worktrees that are not on this computer, so git here has only what was "
                        "committed or staged in them:%s\n"
                        "a worktree in the workspace is kept whole; `git worktree prune` forgets these",
                        text_list(&places)));
}
