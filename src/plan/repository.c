/* What git needs besides the workspace and its git folder, and what to say where it cannot have that. */
#include "folders.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/plan/run_folder.h"
#include "sagent/plan/steps.h"

const char *repository_settings_folder(const Facts *facts)
{
    return facts->repository.refused_git_folder ? "/" : facts->working_folder;
}

const char *mount_advice(const char *path, bool writable)
{
    return strf("--mount %s", shell_quote(strf("%s%s", path, writable ? ":rw" : "")));
}

static void explain_refused_folder(const Facts *facts, Plan *plan)
{
    const Repository *repository = &facts->repository;
    const char *folder = repository->refused_git_folder;
    if (!folder || (repository->git_folder_to_offer && plan_shares_path(plan, folder)))
        return;
    const char *fix = repository->git_folder_to_offer
                          ? strf("if that is this project's repository, add %s",
                                 mount_advice(repository->git_folder_to_offer, true))
                          : "after moving a worktree, run `git worktree repair`";
    vec_push(&plan->warnings,
             strf("git is out of reach: .git names %s, which does not point back at this folder\n%s",
                  path_shown(folder, facts->home), fix));
}

static void explain_borrowed(const Facts *facts, Plan *plan)
{
    EACH (folder, &facts->repository.borrowed)
        if (!plan_shares_path(plan, folder->path))
            vec_push(&plan->warnings,
                     strf("this repository takes its %s from %s, which git cannot reach in the sandbox\n"
                          "if you set it up that way, add %s",
                          folder->part, path_shown(folder->path, facts->home),
                          mount_advice(folder->path, folder->writable)));
}

static void pass_variables(const Facts *facts, Plan *plan)
{
    if (facts->repository.named_git_folder)
        plan_set_variable(plan, "GIT_DIR", facts->repository.named_git_folder);
    if (facts->repository.named_git_folder && env_lookup(facts->env, "GIT_WORK_TREE"))
        plan_set_variable(plan, "GIT_WORK_TREE", facts->repository.root);
    EACH_STRING (name, STRINGS("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
                               "GIT_ALTERNATE_OBJECT_DIRECTORIES"))
        if (env_lookup(facts->env, *name) && !plan_variable(plan, *name))
            vec_push(&plan->warnings,
                     strf("%s does not enter the sandbox\nname it in SAGENT_ENV, and its folder with --mount",
                          *name));
}

/* git unregisters a worktree whose .git it cannot find, so each gets an empty stand-in. */
static void mask_other_worktrees(const Facts *facts, Plan *plan)
{
    EACH (dot_git, &facts->repository.other_worktrees)
        if (!plan_shares_path(plan, *dot_git) && !path_within(*dot_git, plan->config_folder))
            PUSH(&plan->mounts,
                 (Mount){MOUNT_MASK, path_join(plan->request.run_folder, RUN_EMPTY_FILE), *dot_git, false,
                         .purpose = "stand-in for another worktree", .is_internal = true});
}

/* The home folder itself, and the places where programs keep their state, must stay the volumes'. */
static bool holds_state(const Plan *plan, const char *folder)
{
    const char *below = path_below(folder, plan->home);
    return (below && (!*below || *below == '.')) || path_within(folder, plan->config_folder);
}

/* For `git worktree add ../NAME`. The host's own folder above the workspace stays out of sight. */
static void add_folder_beside(const PlanInput *in, Plan *plan)
{
    const char *above = path_parent(plan->workspace);
    if (setting_on(in->settings, SET_READ_ONLY) || plan_shares_path(plan, above) || holds_state(plan, above) ||
        folder_covers_system(above) ||
        path_within_any(above, STRINGS("/etc", "/run", "/usr/lib", "/usr/local", "/usr/share", "/var/lib")))
        return;
    PUSH(&plan->mounts,
         (Mount){MOUNT_BESIDE, strf("%s/" BESIDE_FOLDER "/%s", in->facts->state_folder, plan->request.run_id),
                 above, true, .purpose = "an empty folder around the workspace, for new worktrees",
                 .is_internal = true});
}

bool plan_repository(const PlanInput *in, Plan *plan, Error *err)
{
    (void)err;
    const Facts *facts = in->facts;
    const Repository *repository = &facts->repository;
    if (repository->out_of_reach)
        vec_push(&plan->notices,
                 strf("git is out of reach from this subfolder; SAGENT_WORKSPACE_SCOPE=repo mounts all of %s",
                      path_shown(repository->root, facts->home)));
    else
        pass_variables(facts, plan);
    if (!repository->root || repository->out_of_reach)
        return true;
    if (facts->copy_tree && !facts->copy_git && repository->git_folder.given)
        vec_push(&plan->warnings,
                 "this copy was made without the git data that lies outside the folder, so it cannot commit\n"
                 "apply it, and make a new one");
    explain_refused_folder(facts, plan);
    explain_borrowed(facts, plan);
    mask_other_worktrees(facts, plan);
    add_folder_beside(in, plan);
    return true;
}
