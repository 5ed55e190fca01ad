/* What the guest is told. It travels in the run folder, and the guest deletes it once read. */
#include "sagent/path.h"
#include "sagent/report.h"
#include "sagent/sandbox.h"
#include "session.h"

bool handover_write(const Session *session, Error *err)
{
    const Plan *plan = &session->launch->plan;
    StrVec volumes = {0};
    EACH (mount, &plan->mounts)
        if (mount->kind == MOUNT_VOLUME)
            vec_push(&volumes, mount->target);

    Json *handover = json_object();
    json_set_string(handover, "name", report_name());
    json_set_string(handover, "workspace", plan->workspace);
    json_set_bool(handover, "workspace_has_files", folder_has_entries(plan->workspace));
    json_set_strings(handover, "volumes", volumes.items);
    const Buf text = buf_of(json_print_compact(handover));
    return file_write(path_join(session->run.folder, RUN_SHARED "/" HANDOVER_FILE), &text, 0600, err);
}
