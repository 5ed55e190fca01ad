/* Checking that the volumes are ready. The host goes by what it did at earlier launches, and cannot see that a
 * volume has been deleted or changed since. */
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"
#include "sagent/sys/spool.h"
#include "start.h"

enum { HELPER_WAIT_MS = 30 * 60 * 1000 };

static const char *first_not_ours(const StrVec *folders)
{
    struct stat info;
    EACH (folder, folders)
        if (stat(*folder, &info) == 0 && info.st_uid != getuid())
            return *folder;
    return NULL;
}

/* Sandboxes that start together take turns, so that one helper serves them all. */
static bool ask_for_helper(const StrVec *folders, Error *err)
{
    Buf answer = {0};
    AUTO_FD lock = folder_open(place_home());
    lock_wait(lock);
    return !first_not_ours(folders) ||
           spool_ask(SANDBOX_SPOOL, VERB_VOLUMES, &(Buf){0}, HELPER_WAIT_MS, &answer, err);
}

bool volumes_prepare(const Handover *handover, Error *err)
{
    const StrVec volumes = handover->volumes;
    StrVec needed = handover->volumes;
    const StrVec mount_points = handover->mount_points;
    EACH (point, &mount_points) {
        /* The engine follows a link that an earlier run has left, and mounts the folder where that leads. */
        const StrVec links = path_resolve(*point).links;
        if (links.len > 0)
            return fail(err,
                        "a link at %s, in the sandbox's home, was in the way of a mount\n"
                        "start again, and sagent will move it aside",
                        text_escape(links.items[0]));
        vec_push(&needed, path_parent(*point)); /* the engine makes the missing ones as root */
    }
    if (first_not_ours(&needed) && !ask_for_helper(&needed, err))
        return fail_within(err, "cannot prepare the volumes");
    if (first_not_ours(&volumes))
        return fail(err,
                    "the volume at %s belongs to another user, who may be running a sandbox now\n"
                    "give each user a set of their own with SAGENT_VOLUME_SUFFIX",
                    first_not_ours(&volumes));
    return true;
}
