/* Only the sandbox can see who owns a volume without a container being started to look, so it is
 * the guest that asks for the root helper. An ordinary start asks for nothing. */
#include <sys/stat.h>
#include <unistd.h>

#include "guest.h"
#include "sagent/file.h"
#include "sagent/path.h"
#include "sagent/spool.h"

enum { HELPER_WAIT_MS = 30 * 60 * 1000 };

static const char *first_not_ours(const StrVec *folders)
{
    struct stat info;
    EACH (folder, folders)
        if (stat(*folder, &info) == 0 && info.st_uid != getuid())
            return *folder;
    return NULL;
}

static void furnish_home(void)
{
    EACH_STRING (name, STRINGS(".bashrc", ".profile")) {
        const char *path = path_join(SANDBOX_HOME, *name);
        if (!file_exists(path)) {
            const Buf content = buf_of(file_text(path_join("/etc/skel", *name)));
            file_write(path, &content, 0644, NULL);
        }
    }
}

/* Sandboxes that start together take turns, so that one helper serves them all. */
static bool ask_for_helper(const StrVec *folders, Error *err)
{
    Buf answer = {0};
    AUTO_FD turn = folder_open(SANDBOX_HOME);
    lock_wait(turn);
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
    furnish_home();
    return true;
}
