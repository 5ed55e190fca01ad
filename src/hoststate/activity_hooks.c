/* The hooks by which an agent tells the host what it is doing. They go where they add to the user's own. */
#include "adapters.h"

Json *activity_hooks_json(const Gathering *g)
{
    Json *hooks = json_object();
    const bool is_interactive = g->plan->terminal || g->plan->keeps_terminal;
    for (const ActivityHook *row = g->agent->activity_hooks; row && row->hook; row++) {
        if (!is_interactive && str_eq(row->means, EVENT_STARTS)) /* the prompt follows at once */
            continue;
        Json *group = json_append_object(json_set(hooks, row->hook, json_array()));
        Json *hook = json_append_object(json_set(group, "hooks", json_array()));
        if (row->matcher)
            json_set_string(group, "matcher", row->matcher);
        json_set_string(hook, "type", "command");
        json_set_string(hook, "command", strf(ACTIVITY_HOOK " %s", row->means));
    }
    return hooks;
}
