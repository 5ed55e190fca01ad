/* Which folders and volumes the sandbox gets. */
#include "folders.h"
#include "sagent/path.h"
#include "sagent/sandbox.h"
#include "sagent/volumes.h"

static Folders wanted_folders(const PlanInput *in)
{
    const Facts *facts = in->facts;
    Folders folders = {0};
    PUSH(&folders, (Folder){&facts->workspace, "workspace", !setting_on(in->settings, SET_READ_ONLY),
                            "start from a project's folder"});
    if (facts->drop.given && !str_eq(facts->drop.physical, facts->workspace.physical))
        PUSH(&folders, (Folder){&facts->drop, "drop folder", true,
                                "create it, or set SAGENT_DROP_DIR to another folder or to none"});
    EACH (extra, &facts->extra_mounts)
        PUSH(&folders,
             (Folder){&extra->path, "extra mount", extra->writable, "change --mount or SAGENT_EXTRA_MOUNTS"});
    return folders;
}

static bool is_covered(const Plan *plan, const char *path)
{
    EACH (mount, &plan->mounts)
        if (mount->kind == MOUNT_MASK && path_within(path, mount->target))
            return true;
    return false;
}

static void mask(Plan *plan, const char *under, const char *path, const char *with)
{
    if (path_within(path, under) && !is_covered(plan, path))
        PUSH(&plan->mounts,
             (Mount){MOUNT_MASK, path_join(plan->request.run_folder, with), path, false, "masked"});
}

static void mask_what_home_holds(const Facts *facts, const char *under, Plan *plan)
{
    EACH_STRING (folder, STRINGS(facts->config_folder, facts->state_folder, facts->cache_folder))
        mask(plan, under, *folder, RUN_EMPTY_FOLDER);
    if (facts->settings_file.exists)
        mask(plan, under, facts->settings_file.physical, RUN_EMPTY_FILE);
    EACH (socket, &facts->engine_sockets)
        mask(plan, under, *socket, RUN_EMPTY_FILE);
}

static bool add_folders(const PlanInput *in, Plan *plan, Error *err)
{
    const Folders folders = wanted_folders(in);
    EACH (folder, &folders) {
        const char *path = folder->path->physical;
        if (!folder_check(in, folder, &folders, err)) {
            if (folder->path != &in->facts->drop || setting_chosen(in->settings, SET_DROP_DIR))
                return false;
            vec_push(&plan->warnings, strf("running without a drop folder: %s", err->cause));
            continue;
        }
        PUSH(&plan->mounts, (Mount){MOUNT_FOLDER, path, path, folder->writable, folder->purpose});
        if (folder_holds_home(in->facts, path))
            mask_what_home_holds(in->facts, path, plan);
    }
    return true;
}

bool plan_mounts(const PlanInput *in, Plan *plan, Error *err)
{
    const bool allowed = add_folders(in, plan, err);
    const VolumeKinds kinds = volume_kinds(plan->request.agent);
    EACH (kind, &kinds)
        PUSH(&plan->mounts, (Mount){MOUNT_VOLUME, volume_name(kind, in->settings, plan->workspace),
                                    kind->target, true, kind->holds});
    PUSH(&plan->mounts, (Mount){MOUNT_FOLDER, path_join(plan->request.run_folder, RUN_SHARED), SANDBOX_RUN,
                                true, "hand-over for this run"});

    /* Some engines mount the tmpfs last, which would hide a folder under it. */
    plan->tmp_is_tmpfs = true;
    EACH (mount, &plan->mounts)
        plan->tmp_is_tmpfs &= !path_within(mount->target, "/tmp");
    return allowed;
}
