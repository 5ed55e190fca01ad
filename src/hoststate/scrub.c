/* Taking secrets, and what cannot work in a sandbox, out of the agents' configuration. */
#include <string.h>

#include "sagent/hoststate.h"
#include "sagent/url.h"

static const char *const secret_keys[] = {
    "env",   "headers",      "http_headers",  "query_params", "bearer_token", "experimental_bearer_token",
    "oauth", "apiKeyHelper", "headersHelper", "set",          NULL,
};

static void drop_json_secrets(Json *json)
{
    for (Json *item = json->child, *next = NULL; item; item = next) {
        next = item->next;
        if (strings_have(secret_keys, item->string))
            cJSON_DetachItemViaPointer(json, item);
        else if (cJSON_IsString(item))
            cJSON_SetValuestring(item, url_without_password(item->valuestring));
        else
            drop_json_secrets(item);
    }
}

const char *scrub_json(const char *text, bool drop_secrets)
{
    Json *json = json_parse(text);
    if (!json)
        return drop_secrets ? "{}" : text;
    /* Claude Code's own sandbox needs privileges that this one does not give. */
    if (!cJSON_DetachItemFromObjectCaseSensitive(json, "sandbox") && !drop_secrets)
        return text;
    if (drop_secrets)
        drop_json_secrets(json);
    return json_print(json);
}

static const char *skip_toml_string(const char *text)
{
    const size_t quotes = text[1] == text[0] && text[2] == text[0] ? 3 : 1;
    const char *c = text + quotes;
    while (*c && strncmp(c, text, quotes) != 0)
        c += *text == '"' && *c == '\\' && c[1] ? 2 : 1;
    c += *c ? quotes : 0;
    return c + (quotes == 3 ? strspn(c, *text == '"' ? "\"" : "'") : 0);
}

/* One header or assignment, which may span lines. Its keys, those of inline tables too, go to `keys`. */
static const char *read_toml_statement(const char *c, Buf *text, StrVec *keys)
{
    const bool is_header = c[strspn(c, " \t")] == '[';
    for (int depth = 0; *c && (*c != '\n' || depth > 0);) {
        const bool quoted = *c == '"' || *c == '\'';
        const char *end =
            quoted ? skip_toml_string(c) : c + (*c == '#' ? strcspn(c, "\n") : strspn(c, LETTERS DIGITS "_-"));
        const char after = end[strspn(end, " \t")];
        if (end == c) {
            depth += (*c == '[' || *c == '{') - (*c == ']' || *c == '}');
            end++;
        } else if (*c != '#' && (is_header || after == '=' || after == '.')) {
            vec_push(keys, str_replace(str_replace(str_copy(c, (size_t)(end - c)), "\"", ""), "'", ""));
        }
        if (*c != '#') /* old keys are often kept in comments */
            buf_add(text, c, (size_t)(end - c));
        c = end;
    }
    return c + (*c == '\n');
}

static bool any_of(const StrVec *keys, const char *const *names)
{
    EACH (key, keys)
        if (strings_have(names, *key))
            return true;
    return false;
}

const char *scrub_toml(const char *text, bool drop_secrets)
{
    Buf kept = {0};
    bool in_secret_table = false;
    while (*text) {
        Buf bare = {0};
        StrVec keys = {0};
        const char *end = read_toml_statement(text, &bare, &keys);
        const bool secret = drop_secrets && any_of(&keys, secret_keys);
        if (text[strspn(text, " \t")] == '[')
            in_secret_table = secret;
        /* There is no keyring inside. */
        const bool unusable =
            any_of(&keys, STRINGS("cli_auth_credentials_store", "mcp_oauth_credentials_store"));
        if (!secret && !in_secret_table && !unusable)
            buf_puts(&kept, drop_secrets ? strf("%s\n", url_without_password(buf_text(&bare)))
                                         : str_copy(text, (size_t)(end - text)));
        text = end;
    }
    return buf_text(&kept);
}
