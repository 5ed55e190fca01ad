/* The root helper. It sees the volumes and nothing else: no host folder and no network. */
#include "sagent/path.h"
#include "sagent/sandbox.h"
#include "sagent/volumes.h"
#include "session.h"

bool give_volumes_to_agent(const Launch *launch, Error *err)
{
    const Plan *plan = &launch->plan;
    const User user = launch->facts.user;
    const StrVec made = plan_folders_made_at_home(plan);
    StrVec command = {0};
    vec_add(&command, "/opt/sagent/bin/own-volumes", strf("%u:%u", (unsigned)user.uid, (unsigned)user.gid));
    Helper helper = {
        .image = plan->image, .workspace = plan->workspace, .root_with = STRINGS("CHOWN", "DAC_OVERRIDE")};
    const VolumeKinds kinds = volume_kinds(plan->request.agent);
    EACH (kind, &kinds) {
        const char *target =
            strf(HELPER_VOLUMES "/%s/%s", kind->has_other_owners ? "top" : "whole", kind->name);
        PUSH(&helper.volumes,
             (HelperVolume){volume_name(kind, &launch->settings, plan->workspace), target, .writable = true});
        EACH (folder, &made)
            if (path_within(path_parent(*folder), kind->target))
                vec_push(&command, path_join(target, path_below(*folder, kind->target)));
    }
    helper.command = command.items;
    Child ended;
    return engine_run_helper(&launch->engine, &helper, &ended, err);
}
