#include "adapters.h"

static const struct {
    const char *name;
    Gatherer *run;
} adapters[] = {{"claude", adapt_claude}, {"codex", adapt_codex}, {"gemini", adapt_gemini}};

void gather_agent_state(Gathering *g)
{
    EACH_IN_ARRAY (adapter, adapters)
        if (str_eq(adapter->name, g->agent->adapter))
            adapter->run(g);
    if (!g->agent->adapter && brief_text(g)) /* its description may point it there */
        hand_over_file(g, BRIEF_FILE, brief_text(g));
}
