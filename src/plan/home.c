/* The sandbox's home folder and the agent's own, which are volumes. Each is at the host's path, so that ~ and
 * absolute paths mean the same on both sides. */
#include <string.h>

#include "folders.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/plan/steps.h"

VolumeSet volume_set(const Settings *settings, const ProjectFolder *folder)
{
    const bool restricted =
        setting_network(settings) != NETWORK_OPEN || setting_credentials(settings) != CREDENTIALS_COPY;
    const char *mode =
        strf("-%s-%s", setting_text(settings, SET_NETWORK), setting_text(settings, SET_CREDENTIALS));
    return (VolumeSet){setting_home(settings) == HOME_PROJECT ? folder->project : NULL, restricted ? mode : "",
                       project_folder_key(folder), setting_text(settings, SET_VOLUME_SUFFIX)};
}

/* The engine's option for a volume has no way to write a colon. */
static bool can_mount_volume(const char *path)
{
    return *path == '/' && !strchr(path, ':') && !folder_covers_system(path);
}

static bool hosts_folder_covers_home(const Plan *plan, const char *home)
{
    return plan_shares_path(plan, path_join(home, NESTED_STORES)) ||
           plan_shares_path(plan, path_join(home, ".npm-global"));
}

/* The user's own files must stay in sight there, and the guest must not take them for its copies. */
static bool overlaps_hosts_folder(const Plan *plan, const char *path)
{
    EACH (mount, &plan->mounts)
        if (path_within(path, mount->target) || path_within(mount->target, path))
            return true;
    return false;
}

static void add_link(Plan *plan, const char *path, const char *target)
{
    EACH (link, &plan->links)
        if (str_eq(link->path, path))
            return;
    if (!str_eq(path, target) && !overlaps_hosts_folder(plan, path) && !path_within(target, path))
        PUSH(&plan->links, (Link){path, target});
}

static void place_folders(const Facts *facts, Plan *plan)
{
    const Agent *agent = plan->request.agent;
    const char *spare = path_join(AGENT_MOUNTS, agent->host_folder), *own = facts->agent_folder.physical;
    const bool home_is_free = can_mount_volume(facts->home) && !hosts_folder_covers_home(plan, facts->home);
    const bool own_is_free = can_mount_volume(own) && !overlaps_hosts_folder(plan, own) &&
                             !path_within(facts->home, own) &&
                             !path_within(path_join(facts->home, NESTED_STORES), own);
    plan->home = home_is_free ? facts->home : SANDBOX_HOME;
    plan->config_folder = own_is_free ? own : spare;
    add_link(plan, SANDBOX_HOME, plan->home);
    add_link(plan, spare, plan->config_folder);
    /* The user's files spell these as the user does, which may be by way of a link. */
    if (home_is_free)
        add_link(plan, facts->home_as_spelled, plan->home);
    if (own_is_free)
        add_link(plan, path_rebase(facts->agent_folder.given, facts->home_as_spelled, facts->home), own);
    add_link(plan, path_join(plan->home, agent->host_folder), plan->config_folder);
    EACH_STRING (folder, agent->more_folders)
        add_link(plan, path_join(plan->home, *folder), plan->config_folder);
    plan->config_as_spelled = own_is_free && home_is_free ? facts->agent_folder.given : plan->config_folder;
}

static void add_volumes(const PlanInput *in, Plan *plan)
{
    plan->volumes = volume_set(in->settings, &in->facts->folder);
    const VolumeKinds kinds = volume_kinds(plan->request.agent, &plan->volumes);
    EACH (kind, &kinds) {
        const char *target = !kind->target          ? plan->config_folder
                             : *kind->target == '/' ? kind->target
                                                    : path_tidy(path_join(plan->home, kind->target));
        PUSH(&plan->mounts, (Mount){MOUNT_VOLUME, volume_name(kind->name, &plan->volumes), target, true,
                                    .purpose = kind->holds});
    }
    PUSH(&plan->mounts, (Mount){MOUNT_VOLUME, strf(TOOLCHAINS_VOLUME "%s", plan->volumes.suffix),
                                SANDBOX_TOOLCHAINS, false, .purpose = "pinned toolchains"});
}

/* A second view of the agent's volume shows the guest the transcripts that the shared folders cover. In it, a
 * KEEPER_FILE is mounted below each. The engine makes the file for the mount, early enough to stop another
 * sandbox's Claude Code from removing that folder as empty. */
static void add_second_view(const Facts *facts, Plan *plan)
{
    if (facts->shared_folders.len > 0)
        PUSH(&plan->mounts,
             (Mount){MOUNT_VOLUME, volume_name(plan->request.agent->config_volume, &plan->volumes),
                     SANDBOX_CONFIG_VIEW, true, .purpose = "the same, without the shared folders",
                     .is_internal = true});
    EACH (shared, &facts->shared_folders)
        PUSH(&plan->mounts,
             (Mount){MOUNT_MASK, "/dev/null", strf(SANDBOX_CONFIG_VIEW "/%s/" KEEPER_FILE, shared->below),
                     false, .purpose = "keeps a mount point in place", .is_internal = true});
}

bool plan_home(const PlanInput *in, Plan *plan, Error *err)
{
    place_folders(in->facts, plan);
    const bool is_covered = hosts_folder_covers_home(plan, plan->home);
    add_volumes(in, plan);
    add_second_view(in->facts, plan);
    return !is_covered ||
           fail(err, "a mounted folder would cover the sandbox's own home folder, %s\nmount a smaller one",
                plan->home);
}

const Mount *plan_volume_around(const Plan *plan, const Mount *mount)
{
    const Mount *nearest = NULL;
    EACH (other, &plan->mounts)
        if (path_within(path_parent(mount->target), other->target) &&
            (!nearest || path_within(other->target, nearest->target)))
            nearest = other;
    return nearest && nearest->kind == MOUNT_VOLUME && !nearest->is_internal ? nearest : NULL;
}

bool plan_mount_is_shared_folder(const Plan *plan, const Mount *mount)
{
    return mount->kind == MOUNT_FOLDER && path_within(mount->target, plan->config_folder);
}
