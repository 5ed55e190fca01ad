/* An agent's settings as the sandbox gets them: without secrets, or what cannot work there. TOML comes here as
 * JSON. */
#include <string.h>

#include "sagent/base/url.h"
#include "survey.h"

/* Keys that count as secret at any depth. An agent's description can add more, by their whole path. */
static const char *const secret_keys[] = {
    "env",   "headers",       "http_headers", "query_params", "bearer_token", "experimental_bearer_token",
    "oauth", "headersHelper", "set",          NULL,
};

static void find_below(KeyMatch at, const char *const *steps, const char *project, KeyMatches *matches)
{
    if (!steps || !*steps) {
        PUSH(matches, at);
        return;
    }
    const char *wanted = str_eq(*steps, "PROJECT") ? project : *steps;
    for (Json *item = at.value->child; item; item = item->next) {
        if (wanted && !str_eq(*steps, "*") && !str_eq(item->string, wanted))
            continue;
        KeyMatch next = {at.value, item, {0}};
        vec_extend(&next.keys, at.keys.items);
        vec_add(&next.keys, item->string);
        find_below(next, steps + 1, project, matches);
    }
}

KeyMatches keys_find(Json *json, const char *path, const char *project)
{
    KeyMatches matches = {0};
    if (json)
        find_below((KeyMatch){.value = json}, str_split(path, ".").items, project, &matches);
    return matches;
}

/* Keeps the variables that are no secret, such as one that turns telemetry off. A URL is dropped
 * with its key. */
static bool keep_plain_variables(Json *env, const Agent *agent)
{
    for (Json *item = env->child, *next = NULL; item; item = next) {
        next = item->next;
        if (!item->string || !cJSON_IsString(item) || str_ends(item->string, "_URL") ||
            agent_variable_kind(agent, item->string) != VARIABLE_PLAIN)
            cJSON_DetachItemViaPointer(env, item);
    }
    return env->child != NULL;
}

static void drop_secrets_below(Json *json, const Agent *agent)
{
    for (Json *item = json->child, *next = NULL; item; item = next) {
        next = item->next;
        if (strings_have(secret_keys, item->string) &&
            !(str_eq(item->string, "env") && keep_plain_variables(item, agent)))
            cJSON_DetachItemViaPointer(json, item);
        else if (cJSON_IsString(item))
            cJSON_SetValuestring(item, url_without_password(item->valuestring));
        else
            drop_secrets_below(item, agent);
    }
}

const char *variable_at(const char *text, const Agent *agent)
{
    EACH_STRING (mark, agent->setup.variable_marks) {
        const char *name = str_after(text, *mark);
        const size_t len = name ? strspn(name, LETTERS DIGITS "_") : 0;
        if (len > 0)
            return str_copy(name, len);
    }
    return NULL;
}

/* Text that only names a variable is no secret, and the broker's placeholder arrives that way. */
static bool is_taken_out(const SetupKey *key, const char *text, const Agent *agent)
{
    const char *name = text && key->kind == KEY_EXPANDED ? variable_at(text, agent) : NULL;
    EACH_STRING (mark, name ? agent->setup.variable_marks : NULL)
        if (strings_have(STRINGS(strf("%s%s", *mark, name), strf("%s%s}", *mark, name)), text))
            return false;
    return !key->only || str_eq(key->only, text);
}

Json *settings_adapted(const Json *original, const Agent *agent, bool drop_secrets)
{
    Json *settings = json_copy(original);
    for (const SetupKey *key = agent->setup.keys; key && key->path; key++) {
        if (key->kind != KEY_UNUSABLE && !(key->secret && drop_secrets))
            continue;
        const KeyMatches matches = keys_find(settings, key->path, NULL);
        EACH (found, &matches)
            if (is_taken_out(key, cJSON_GetStringValue(found->value), agent))
                cJSON_DetachItemViaPointer(found->parent, found->value);
    }
    if (drop_secrets)
        drop_secrets_below(settings, agent);
    return settings;
}
