/* What each gatherer adds its results with. */

#include "internal.h"

void note_shared(Gathering *g, const char *name, const char *detail, bool secret)
{
    PUSH(&g->state.items, (HostItem){name, detail, true, secret});
}

void note_left_out(Gathering *g, const char *name, const char *why)
{
    PUSH(&g->state.items, (HostItem){name, why, false, false});
}

void hand_over_file(Gathering *g, const char *name, const char *content)
{
    json_set_string(g->state.handover->files, name, content);
}
