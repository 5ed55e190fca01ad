/* Gives Gemini CLI our hooks, and tells it where it runs. It ignores system settings that root does not own,
 * and a hook's text would go before a slash command in the prompt. So both come as an extension. */
#include "adapters.h"

#define EXTENSION "gemini-extension"

void adapt_gemini(Gathering *g)
{
    const StrVec *args = &g->plan->request.args;
    if (args->len > 0 && strings_have(g->agent->management, args->items[0]))
        return;
    hand_over_file(g, EXTENSION "/gemini-extension.json", "{\"name\": \"sagent\", \"version\": \"1.0.0\"}\n");
    Json *file = json_object();
    json_set(file, "hooks", activity_hooks_json(g));
    hand_over_file(g, EXTENSION "/hooks/hooks.json", json_print(file));
    if (brief_text(g))
        hand_over_file(g, EXTENSION "/GEMINI.md", brief_text(g));
    /* The link outlives the run. Gemini CLI passes over one that leads nowhere. */
    json_set_string(g->state.handover->run_links, "extensions/sagent", SANDBOX_PRIVATE "/" EXTENSION);
}
