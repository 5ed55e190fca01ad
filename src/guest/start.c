/* The sandbox's first steps, and those of a shell that joins it. */
#include "guest.h"
#include "sagent/file.h"
#include "sagent/report.h"
#include "sagent/spool.h"

#define UNSHARED_FIX "the engine runs in a VM or on another computer: share that folder with it"

static bool read_handover(Json **handover, Error *err)
{
    *handover = json_parse(file_text(SANDBOX_RUN "/" HANDOVER_FILE));
    tree_remove(SANDBOX_RUN "/" HANDOVER_FILE);
    if (!*handover)
        return fail(err, "the engine cannot see sagent's state folder\n" UNSHARED_FIX);
    report_set_name(json_string(*handover, "name", "sagent"));
    return true;
}

/* The host's own checks know only some kinds of VM. This one holds for all. */
static bool check_workspace(const Json *handover, Error *err)
{
    const char *workspace = json_string(handover, "workspace", "");
    return !json_true(handover, "workspace_has_files") || folder_has_entries(workspace) ||
           fail(
               err,
               "the workspace %s is empty or unreadable inside the sandbox, but not on your computer\n" UNSHARED_FIX,
               workspace);
}

int guest_start(const char *const *args)
{
    Error err = {0};
    Json *handover = NULL;
    const bool ready = process_prepare(&err) && read_handover(&handover, &err) &&
                       check_workspace(handover, &err) && volumes_prepare(handover, &err);
    if (!ready)
        report_error(&err);
    spool_tell(SANDBOX_SPOOL, ready ? VERB_READY : VERB_FAILED, &(Buf){0});
    return ready ? process_become(args) : EXIT_REFUSED;
}

int guest_enter(const char *const *args)
{
    Error err = {0};
    if (process_prepare(&err))
        return process_become(args);
    report_error(&err);
    return EXIT_REFUSED;
}
