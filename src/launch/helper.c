/* The root helper. It sees the volumes and nothing else: no host folder and no network. */
#include "sagent/file.h"
#include "sagent/sandbox.h"
#include "sagent/volumes.h"
#include "session.h"

bool own_volumes(const Launch *launch, Error *err)
{
    const Plan *plan = &launch->plan;
    const User user = launch->facts.user;
    Child helper = engine_helper(&launch->engine, plan->workspace);
    vec_add(&helper.argv, "--user", "0:0", "--cap-add=CHOWN", "--cap-add=DAC_OVERRIDE");
    const VolumeKinds kinds = volume_kinds(plan->request.agent);
    EACH (kind, &kinds)
        vec_add(&helper.argv, "--volume",
                strf("%s:" HELPER_VOLUMES "/%s/%s:nocopy",
                     volume_name(kind, &launch->settings, plan->workspace),
                     kind->has_other_owners ? "top" : "whole", kind->name));
    vec_add(&helper.argv, plan->image, "/opt/sagent/bin/own-volumes",
            strf("%u:%u", (unsigned)user.uid, (unsigned)user.gid));
    AUTO_FD turn = -1;
    return engine_wait_turn(&launch->engine, &turn, err) && child_run(&helper, err);
}
