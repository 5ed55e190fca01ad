/* Questions about a plan's mounts. */

#include "folders.h"
#include "sagent/base/path.h"

bool plan_covers(const Plan *plan, const char *path, MountKind kind)
{
    EACH (mount, &plan->mounts)
        if (mount->kind == kind && path_within(path, mount->target))
            return true;
    return false;
}

bool plan_shares_path(const Plan *plan, const char *path)
{
    return plan_covers(plan, path, MOUNT_FOLDER);
}

bool plan_mount_is_inner(const Plan *plan, const Mount *mount)
{
    return plan_shares_path(plan, path_parent(mount->target));
}
