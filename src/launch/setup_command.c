/* Which set-up command a sandbox gets, and for which files. The sandbox keeps track of what has succeeded. */
#include <string.h>

#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/copies/copies.h"
#include "sagent/sys/places.h"
#include "session.h"

#define ONLINE_FOLDER "set-up-online-1"

/* A copy has files of its own to set up, and so has a later copy of the same name. */
static const char *files_name(const Launch *launch)
{
    const Copies copies = launch->request.copy ? copies_of(launch->plan.workspace) : (Copies){0};
    const Copy *copy = copies_find(&copies, launch->request.copy, COPY_IN_USE);
    const char *below = launch->plan.working_folder + strlen(launch->plan.workspace);
    return strf("%s%s%s", copy ? copy->id : "", launch->facts.folder.origin, below);
}

/* A run with no network has volumes of its own, which know nothing of earlier runs. There, `npm ci` would
 * delete what it had installed and then fail. */
static bool is_due(const char *command, const char *files, bool offline)
{
    const char *record = place_state(path_join(ONLINE_FOLDER, hash_short(files)));
    if (!offline)
        file_ensure(record, hash_short(command), NULL);
    return !offline || !str_eq(file_text(record), hash_short(command));
}

void project_hand_over(const Launch *launch, Handover *handover)
{
    const char *command = setting_text(&launch->settings, SET_SETUP);
    handover->has_project = true;
    handover->project_offline = launch->plan.offline;
    if (!*command)
        return;
    const char *files = files_name(launch);
    handover->project_folder = files;
    if (is_due(command, files, launch->plan.offline))
        handover->project_setup = command;
}
