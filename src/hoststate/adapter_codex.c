/* What Codex needs to reach its prompt as it would on the host. */
#include "adapters.h"

static void add_toml_hook(Buf *settings, const char *event, const char *command)
{
    buf_printf(settings, "[[hooks.%s]]\nhooks = [{type = \"command\", command = \"%s\"}]\n", event, command);
}

/* Codex's background server is a copy of its whole package in the volume, which updates itself, and whose
 * records there mean nothing to another sandbox. */
#define CODEX_ALWAYS "check_for_update_on_startup = false\nfeatures.daemon_auto_start = false\n"

/* Codex ignores OPENAI_BASE_URL, but reads the same from its system configuration. */
void adapt_codex(Gathering *g)
{
    const char *url = plan_variable(g->plan, "OPENAI_BASE_URL");
    const Request *request = &g->plan->request;
    /* The picker and resuming by id find the host's sessions by themselves. */
    const bool may_ask_for_last =
        strings_have(request->args.items, "--last") || (request->shell && !request->captured);
    if (may_ask_for_last && setting_sessions(g->settings) != SESSIONS_OFF)
        g->state.handover->reindex = "/opt/sagent/libexec/reindex-codex";
    Buf system = buf_of(CODEX_ALWAYS);
    if (url)
        buf_printf(&system, "openai_base_url = %s\n", json_print(cJSON_CreateString(url)));
    const Json *hooks = activity_hooks_json(g);
    EACH_JSON (groups, hooks)
        add_toml_hook(&system, groups->string,
                      json_string(json_at(groups->child, "hooks")->child, "command", ""));
    /* By a hook, because the user's own developer_instructions would displace ours. */
    if (brief_text(g)) {
        hand_over_file(g, BRIEF_FILE, brief_text(g));
        add_toml_hook(&system, "SessionStart", "cat " SANDBOX_PRIVATE "/" BRIEF_FILE);
    }
    hand_over_file(g, "codex-config.toml", system.data);
}
