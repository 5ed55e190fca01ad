/* A run's record as a file. Its run folder, its log and its report each have one. */
#include <stddef.h>

#include "sagent/base/members.h"
#include "sagent/runs/runs.h"

enum { RECORD_FORMAT = 3 /* 1 lacks what traces_check needs, and 2 the origin */ };

#define MEMBER(name) #name, offsetof(RunRecord, name)
static const Member members[] = {
    {MEMBER(container), MEMBER_TEXT},
    {MEMBER(agent), MEMBER_TEXT},
    {MEMBER(workspace), MEMBER_TEXT},
    {MEMBER(origin), MEMBER_OPTION},
    {MEMBER(copy), MEMBER_OPTION},
    {MEMBER(command), MEMBER_TEXT},
    {MEMBER(started), MEMBER_NUMBER},
    {MEMBER(started_ms), MEMBER_NUMBER},
    {MEMBER(pid), MEMBER_NUMBER},
    {MEMBER(is_shell), MEMBER_SWITCH},
    {"probe", offsetof(RunRecord, is_probe), MEMBER_SWITCH},
    {MEMBER(detached), MEMBER_SWITCH},
    {MEMBER(is_interactive), MEMBER_SWITCH},
    {MEMBER(keeps_terminal), MEMBER_SWITCH},
    {MEMBER(engine), MEMBER_TEXT},
    {MEMBER(image), MEMBER_TEXT},
    {MEMBER(podman_cli), MEMBER_SWITCH},
    {MEMBER(nested), MEMBER_SWITCH},
    {MEMBER(gate), MEMBER_OPTION},
    {MEMBER(gate_has_volume), MEMBER_SWITCH},
    {MEMBER(unrouted), MEMBER_SWITCH},
    {MEMBER(withheld), MEMBER_TEXTS},
    {MEMBER(writable), MEMBER_TEXTS},
    {MEMBER(shared_folders), MEMBER_TEXTS},
    {MEMBER(mount_points), MEMBER_TEXTS},
    {MEMBER(root_helper), MEMBER_TEXTS},
    {MEMBER(confinement), MEMBER_JSON},
    {MEMBER(confined), MEMBER_TEXTS},
    {MEMBER(secrets), MEMBER_TEXTS},
    {MEMBER(checkpoint), MEMBER_NUMBER},
    {MEMBER(ended_ms), MEMBER_NUMBER},
    {MEMBER(ending), MEMBER_TEXT},
    {MEMBER(summary), MEMBER_TEXT},
    {MEMBER(conversation), MEMBER_OPTION},
};

RunRecord run_record_read(const char *path)
{
    const Json *parsed = json_parse(file_text(path));
    const Json *json = json_number(parsed, "format", 1) <= RECORD_FORMAT ? parsed : NULL;
    RunRecord record = {.is_read = json != NULL};
    members_read(members, COUNT(members), json, &record);
    record.engine = *record.engine ? record.engine : "docker";
    record.origin = record.origin ? record.origin : record.workspace;
    return record;
}

bool run_record_write(const RunRecord *record, const char *path, Error *err)
{
    Json *json = members_write(members, COUNT(members), record);
    json_set_number(json, "format", RECORD_FORMAT);
    const Buf text = buf_of(json_print(json));
    return file_write(path, &text, 0600, err);
}
