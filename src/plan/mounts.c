/* Which folders and volumes the sandbox gets. */
#include <string.h>

#include "folders.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/plan/run_folder.h"
#include "sagent/plan/steps.h"

static void mask(Plan *plan, const char *under, const char *path, const char *with)
{
    if (path_within(path, under) && !plan_covers(plan, path, MOUNT_MASK))
        PUSH(&plan->mounts,
             (Mount){MOUNT_MASK, path_join(plan->request.run_folder, with), path, false, .purpose = "masked"});
}

static void mask_what_home_holds(const Facts *facts, const char *under, Plan *plan)
{
    EACH_STRING (folder, STRINGS(facts->config_folder, facts->state_folder, facts->cache_folder))
        mask(plan, under, *folder, RUN_EMPTY_FOLDER);
    if (facts->settings_file.exists)
        mask(plan, under, facts->settings_file.physical, RUN_EMPTY_FILE);
    EACH (description, &facts->descriptions)
        if (description == facts->descriptions.items || description->is_file)
            mask(plan, under, description->physical, description->is_file ? RUN_EMPTY_FILE : RUN_EMPTY_FOLDER);
    EACH (socket, &facts->engine_sockets)
        mask(plan, under, *socket, RUN_EMPTY_FILE);
}

static Mount mount_for(const PlanInput *in, const Folder *folder, const Plan *plan)
{
    const Facts *facts = in->facts;
    const char *path = folder->path->physical, *workspace = facts->workspace.physical;
    const bool writable = !setting_on(in->settings, SET_READ_ONLY);
    if (facts->copy_tree && folder->path == &facts->workspace)
        return (Mount){MOUNT_FOLDER, facts->copy_tree, path, writable,
                       .purpose = "a private copy of the workspace"};
    if (facts->copy_git && folder->path == &facts->repository.git_folder)
        return (Mount){MOUNT_FOLDER, facts->copy_git, path, writable,
                       .purpose = "a private copy of the git folder"};
    const bool reaches_original =
        facts->copy_tree && (path_within(path, workspace) || path_within(workspace, path));
    return (Mount){MOUNT_FOLDER,
                   path,
                   folder->in_config ? path_join(plan->config_folder, folder->in_config) : path,
                   folder->writable && !reaches_original,
                   folder->purpose,
                   .watch = folder->watch};
}

/* A dotfile is often a link. The mount is where that leads, and programs look for the link. */
static void link_spelling(const Facts *facts, const Folder *folder, Plan *plan)
{
    const char *spelled = path_rebase(path_tidy(folder->path->given), facts->home_as_spelled, facts->home);
    const char *below = path_below(spelled, facts->home);
    if (!folder->in_config && !path_within(spelled, facts->agent_folder.physical) && below && *below &&
        path_stays_inside(below) && !str_eq(spelled, folder->path->physical))
        PUSH(&plan->links, (Link){spelled, folder->path->physical});
}

/* Adds those that are mounted within the agent's volume, or else all the others. */
static bool add_folders(const PlanInput *in, bool in_config, Plan *plan, Error *err)
{
    const Folders folders = folders_wanted(in);
    EACH (folder, &folders) {
        const char *path = folder->path->physical;
        if ((folder->in_config != NULL) != in_config)
            continue;
        if (!folder_check(in, folder, &folders, err)) {
            if (!folder->optional)
                return false;
            vec_push(&plan->warnings, strf("running without the %s: %s", folder->purpose, err->cause));
            continue;
        }
        PUSH(&plan->mounts, mount_for(in, folder, plan));
        link_spelling(in->facts, folder, plan);
        if (folder->is_argument && folder->writable)
            vec_push(&plan->said_once, strf("the agent can change %s, its %s",
                                            path_shown(path, in->facts->home), folder->purpose));
        if (folder_holds_home(in->facts, path))
            mask_what_home_holds(in->facts, path, plan);
    }
    return true;
}

/* An agent may have named it, so nothing that could hold keys or other projects gets advice. */
const char *plan_offer_mount(const PlanInput *in, const Plan *plan, const ResolvedPath *path, bool writable)
{
    Folders all = folders_wanted(in);
    PUSH(&all, (Folder){path, "mount", writable, .otherwise = ""});
    const bool is_plain = !strstr(path_shown(path->physical, in->facts->home), "/.") &&
                          !path_within(plan->workspace, path->physical) &&
                          (path->is_file || folder_check(in, &all.items[all.len - 1], &all, NULL));
    return is_plain ? strf("; if you want it there, add `--mount %s`",
                           shell_quote(strf("%s%s", path->physical, writable ? ":rw" : "")))
                    : "";
}

/* They are not mounted unasked: a folder that every project can write would join them all. */
static void name_missing_work_folders(const PlanInput *in, Plan *plan)
{
    EACH (each, &in->facts->setup.work_folders)
        if (!plan_shares_path(plan, each->path.physical))
            vec_push_once(&plan->said_once, strf("the %s %s in %s is not in the sandbox%s", each->purpose,
                                                 path_shown(each->path.physical, in->facts->home), each->file,
                                                 plan_offer_mount(in, plan, &each->path, true)));
}

bool plan_mounts(const PlanInput *in, Plan *plan, Error *err)
{
    bool allowed = add_folders(in, false, plan, err);
    allowed = plan_home(in, plan, allowed ? err : NULL) && allowed && add_folders(in, true, plan, err);
    PUSH(&plan->mounts, (Mount){MOUNT_FOLDER, path_join(plan->request.run_folder, RUN_SHARED), SANDBOX_RUN,
                                true, .purpose = "hand-over for this run", .is_internal = true});

    name_missing_work_folders(in, plan);

    /* Some engines mount the tmpfs last, which would hide a folder under it. */
    plan->tmp_is_tmpfs = true;
    EACH (mount, &plan->mounts)
        plan->tmp_is_tmpfs &= !path_within(mount->target, "/tmp");
    return allowed;
}
