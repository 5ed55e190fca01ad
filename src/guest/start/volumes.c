/* Giving new volumes to the agent's user. The host would need a container to see who owns a volume, so the
 * guest looks, and asks the host for the root helper only when needed. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/file.h"
#include "sagent/path.h"
#include "sagent/spool.h"
#include "start.h"

#define APT_LISTS "/var/lib/apt/lists"

enum { HELPER_WAIT_MS = 30 * 60 * 1000 };

static const char *first_not_ours(const StrVec *folders)
{
    struct stat info;
    EACH (folder, folders)
        if (stat(*folder, &info) == 0 && info.st_uid != getuid())
            return *folder;
    return NULL;
}

/* The helper leaves a folder in each empty volume. apt warns about any name but its own. */
static void rename_keeper_for_apt(void)
{
    if (rename(APT_LISTS "/" KEEPER_FILE, APT_LISTS "/partial") != 0)
        rmdir(APT_LISTS "/" KEEPER_FILE);
}

/* Sandboxes that start together take turns, so that one helper serves them all. */
static bool ask_for_helper(const StrVec *folders, Error *err)
{
    Buf answer = {0};
    AUTO_FD lock = folder_open(SANDBOX_HOME);
    lock_wait(lock);
    return !first_not_ours(folders) ||
           spool_ask(SANDBOX_SPOOL, VERB_VOLUMES, &(Buf){0}, HELPER_WAIT_MS, &answer, err);
}

bool volumes_prepare(const Json *handover, Error *err)
{
    const StrVec volumes = json_strings(handover, "volumes");
    StrVec needed = json_strings(handover, "volumes");
    const StrVec candidates = json_strings(handover, "mount_points"), shared = json_strings(handover, "shared");
    EACH (folder, &candidates)
        if (!strings_have(shared.items, path_below(*folder, config_path(handover, ""))))
            vec_push(&needed, *folder);
    if (first_not_ours(&needed) && !ask_for_helper(&needed, err))
        return fail_within(err, "cannot prepare the volumes");
    if (first_not_ours(&volumes))
        return fail(err,
                    "the volume at %s belongs to another user, who may be running a sandbox now\n"
                    "give each user a set of their own with SAGENT_VOLUME_SUFFIX",
                    first_not_ours(&volumes));
    rename_keeper_for_apt();
    return true;
}
