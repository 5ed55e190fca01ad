/* What Claude Code needs to reach its prompt as it would on the host. */
#include "adapters.h"
#include "sagent/base/path.h"
#include "sagent/plan/broker.h"
#include "survey.h"

enum { KEEP_FOR_DAYS = 36500, KEY_END_LENGTH = 20 };

static void copy_keys(Json *to, const Json *from, const char *const *keys)
{
    EACH_STRING (key, keys)
        if (json_member(from, *key))
            json_set(to, *key, json_copy(json_member(from, *key)));
}

/* Values for one object in .claude.json, which the guest merges key by key. */
static Json *add_merge(Gathering *g, const char *const *at)
{
    Json *merge = json_append_object(g->state.handover->state_merges);
    json_set_strings(merge, "at", at);
    return json_child(merge, "values");
}

static void add_servers(Gathering *g, const Json *owner, const char *const *at)
{
    Json *values = add_merge(g, at);
    const Json *servers = setting_on(g->settings, SET_AGENT_CONFIG) ? json_member(owner, "mcpServers") : NULL;
    EACH_JSON (server, servers)
        if (server->string)
            json_set(values, server->string, settings_adapted(server, g->agent, !g->secrets_allowed));
}

/* Trust in a folder extends to all below it. */
static bool is_trusted(const Json *projects, const char *folder)
{
    return json_true(json_member(projects, folder), "hasTrustDialogAccepted") ||
           (!str_eq(folder, "/") && is_trusted(projects, path_parent(folder)));
}

static void add_project(Gathering *g, const Json *projects, const char *inside, const char *on_host)
{
    const Json *project = json_member(projects, on_host);
    Json *values = add_merge(g, STRINGS("projects", inside));
    if (is_trusted(projects, on_host) || is_trusted(projects, inside))
        json_set_bool(values, "hasTrustDialogAccepted", true);
    copy_keys(values, project,
              STRINGS("enabledMcpjsonServers", "disabledMcpjsonServers", "disabledMcpServers",
                      "hasClaudeMdExternalIncludesApproved", "hasClaudeMdExternalIncludesWarningShown"));
    add_servers(g, project, STRINGS("projects", inside, "mcpServers"));
}

/* The sandbox's first process stands for the editor's, so the file counts as live in any sandbox. */
static void offer_editor(Gathering *g)
{
    Json *lock = json_object();
    g->state.handover->editor_file = path_join(g->agent->editor.locks, SANDBOX_EDITOR_PORT ".lock");
    json_set_number(lock, "pid", 1);
    json_set_strings(lock, "workspaceFolders", STRINGS(g->plan->workspace));
    json_set_string(lock, "ideName", g->facts->editor);
    json_set_string(lock, "transport", "ws");
    json_set_string(lock, "authToken", BROKER_PLACEHOLDER);
    g->state.handover->editor_text = g->plan->has_editor ? json_print_compact(lock) : NULL;
}

/* As the survey left it, if that has read it. */
static const Json *hosts_state(const Gathering *g)
{
    const char *file = agent_state_file(g->agent);
    const Document *document = survey_document(g->facts->setup.survey, trusted_path(file));
    const char *text = document ? NULL : trusted_text(file);
    return document ? document->values : json_parse(text ? text : "");
}

void adapt_claude(Gathering *g)
{
    const Json *host = hosts_state(g), *projects = json_member(host, "projects");
    g->state.handover->state_merges = json_array();
    Json *values = add_merge(g, (const char *const[]){NULL});
    g->state.handover->state_file = g->agent->setup.state;
    copy_keys(values, host, STRINGS("theme", "editorMode", "lastOnboardingVersion"));
    /* Onboarding is where one signs in, so it is skipped only for someone who need not. */
    const bool has_key = plan_agent_key(g->plan) != NULL;
    const bool is_let_in = credentials_let_agent_in(g->plan->credentials),
               is_brokered = g->plan->credentials == CREDENTIALS_BROKER;
    const bool uses_host = is_let_in && setting_sign_in(g->settings) == SIGN_IN_HOST;
    if (g->sign_in.source || is_brokered ||
        (json_true(host, "hasCompletedOnboarding") && (has_key || uses_host)))
        json_set_bool(values, "hasCompletedOnboarding", true);
    const char *const *account_keys = STRINGS(g->agent->sign_in.state_account, g->agent->sign_in.state_key);
    if (uses_host && g->sign_in.owner == OWNER_HOST)
        copy_keys(values, host, account_keys);
    copy_keys(values, g->sign_in.account, account_keys);
    if (is_let_in) /* these are the ends of keys */
        copy_keys(values, host, STRINGS("customApiKeyResponses"));
    if (is_brokered)
        json_set_strings(json_child(values, "customApiKeyResponses"), "approved",
                         STRINGS(&BROKER_PLACEHOLDER[sizeof BROKER_PLACEHOLDER - 1 - KEY_END_LENGTH]));
    if (brief_text(g))
        hand_over_file(g, "claude-instructions.md", brief_text(g));
    offer_editor(g);
    add_servers(g, host, STRINGS("mcpServers"));
    const Repository *repository = &g->facts->repository;
    const char *on_host = repository->main_root ? repository->main_root : g->plan->working_folder;
    add_project(g, projects, g->plan->working_folder, on_host);
    if (!str_eq(on_host, g->plan->working_folder) && !repository->out_of_reach)
        add_project(g, projects, on_host, on_host);

    /* These outrank all but an organisation's, so no edit inside can prune the host's transcripts. */
    Json *managed = json_object();
    json_set_bool(managed, "skipDangerousModePermissionPrompt", true);
    /* A conversation that is sent to the background would end with the sandbox. */
    const Request *request = &g->plan->request;
    if (!request->shell &&
        !(request->args.len > 0 && strings_have(g->agent->management, request->args.items[0])))
        json_set_bool(managed, "disableAgentView", true);
    if (setting_sessions(g->settings) != SESSIONS_OFF)
        json_set_number(managed, "cleanupPeriodDays", KEEP_FOR_DAYS);
    EACH_STRING (place, setting_on(g->settings, SET_AI_ATTRIBUTION) ? NULL : STRINGS("commit", "pr"))
        json_set_string(json_child(managed, "attribution"), *place, "");
    json_set(managed, "hooks", activity_hooks_json(g));
    hand_over_file(g, "claude-settings.json", json_print(managed));
}
