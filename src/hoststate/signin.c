/* The agent's sign-in. The guest decides whether it is newer than the volume's. */
#include "internal.h"
#include "sagent/hash.h"
#include "sagent/path.h"

enum { KEYCHAIN_TIMEOUT_MS = 60000 /* macOS may ask the user first */ };

static const char *from_keychain(const Agent *agent, const char *name)
{
    if (!name || !program_find("security"))
        return NULL;
    const char *folder = agent->config_variable ? env_or(agent->config_variable, NULL) : NULL;
    const char *service = folder ? strf("%s-%.8s", name, hash_short(folder)) : name;
    Child security = child_of("security", "find-generic-password", "-s", service, "-w");
    security.timeout_ms = KEYCHAIN_TIMEOUT_MS;
    return child_run(&security, NULL) ? buf_text(&security.out) : NULL;
}

static Json *parse_sign_in(const Agent *agent, const char *text)
{
    Json *json = text ? json_parse(text) : NULL;
    EACH_JSON (provider, agent->sign_in.by_provider && cJSON_IsObject(json) ? json : NULL)
        if (json_has_any(provider, agent->sign_in.tokens))
            return json;
    return json_has_any(json, agent->sign_in.tokens) ? json : NULL;
}

static bool gather_console_key(Gathering *g)
{
    const char *key = from_keychain(g->agent, g->agent->sign_in.key_service);
    if (!key || !*str_trim(key))
        return false;
    g->console_key = str_trim(key);
    g->signed_in = true;
    note_shared(g, "sign-in", "the keychain", true);
    return true;
}

void gather_sign_in(Gathering *g)
{
    const SignIn *sign_in = &g->agent->sign_in;
    if (!g->secrets_allowed || setting_sign_in(g->settings) != SIGN_IN_HOST) {
        note_left_out(g, "sign-in",
                      g->secrets_allowed ? "SAGENT_SIGN_IN=sandbox keeps a separate one" : NO_CREDENTIALS);
        return;
    }
    const char *path = agent_sign_in_file(g->agent), *source = "the keychain";
    if (!path) {
        note_left_out(g, "sign-in", "its description names no file");
        return;
    }
    Json *content = parse_sign_in(g->agent, from_keychain(g->agent, sign_in->keychain_service));
    if (!content) {
        source = path_shown(path, g->facts->home);
        content = parse_sign_in(g->agent, trusted_text(path));
    }
    if (!content) {
        if (!gather_console_key(g))
            note_left_out(g, "sign-in", strf(file_exists(path) ? "%s holds none" : "there is no %s", source));
        return;
    }
    Json *handed = json_child(g->state.handover, "sign_in");
    json_set_string(handed, "file", sign_in->file);
    json_set_string(handed, "stamp", sign_in->stamp);
    json_set_strings(handed, "tokens", sign_in->tokens);
    json_set_string(handed, "kept", sign_in->kept);
    json_set_bool(handed, "by_provider", sign_in->by_provider);
    json_set_number(handed, "modified", file_modified(path));
    json_set(handed, "content", content);
    g->signed_in = true;
    note_shared(g, "sign-in", source, true);
}
