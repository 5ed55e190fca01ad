#include "sagent/base/handover.h"

#include "sagent/base/members.h"

#define ROW(type, name) {#name, offsetof(Handover, name), MEMBER_##type},
static const Member members[] = {HANDOVER_MEMBERS(ROW)};

Handover *handover_from(const Json *json)
{
    Handover *handover = pool_alloc(sizeof *handover);
    members_read(members, COUNT(members), json, handover);
    return handover;
}

const char *handover_print(const Handover *handover)
{
    return json_print_compact(members_write(members, COUNT(members), handover));
}
