/* The MCP servers that SAGENT_HOST_MCP names. They run outside the sandbox, so nothing that an agent can write
 * may have a say in what they run. */
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "survey.h"

/* ${NAME} and ${NAME:-DEFAULT}, or however the agent spells a variable. */
static const char *expanded(const char *text, const Agent *agent)
{
    Buf result = buf_of("");
    while (*text) {
        const char *name = variable_at(text, agent);
        if (!name) {
            buf_putc(&result, *text++);
            continue;
        }
        const char *after = strstr(text, name) + strlen(name);
        const bool has_braces = strchr(str_copy(text, (size_t)(after - text)), '{') && strchr(after, '}');
        buf_puts(&result,
                 env_or(name, has_braces && str_starts(after, ":-") ? str_before(after + 2, "}") : ""));
        text = has_braces ? strchr(after, '}') + 1 : after;
    }
    return result.data;
}

/* The text may be a path, an option with one, a list of them, or a line for a shell. `from` is the folder in
 * which the server starts, or NULL for an empty one. */
static bool names_agents_folder(const Facts *facts, const char *written, const char *from)
{
    const Agent shell = {.setup.variable_marks = STRINGS("${", "$")};
    const char *text = expanded(written, &shell);
    StrVec words = str_split(text, " \t\n=:,;\"'");
    vec_add(&words, strchr(text, '/'));
    EACH (word, &words) {
        const char *path = path_expand_home(*word, facts->home);
        if ((*path == '/' || from) && agent_can_write(facts, *path == '/' ? path : path_join(from, path)))
            return true;
    }
    return false;
}

/* A shell in a project often has its folders in PATH and elsewhere. */
static StrVec environment_without_project(const Facts *facts)
{
    StrVec env = {0}, path = {0};
    const StrVec folders = str_split(env_or("PATH", ""), ":");
    EACH (folder, &folders)
        vec_add(&path, **folder == '/' && !agent_can_write(facts, *folder) ? *folder : NULL);
    EACH_STRING (entry, facts->env)
        if (names_agents_folder(facts, *entry, NULL))
            vec_push(&env, str_before(*entry, "="));
    vec_push(&env, strf("PATH=%s", strings_join(path.items, ":")));
    return env;
}

static const char *program_on(const char *path, const char *name)
{
    const StrVec folders = str_split(strchr(name, '/') ? "" : path, ":");
    EACH (folder, &folders)
        if (file_exists(path_join(*folder, name)))
            return path_join(*folder, name);
    return name;
}

static bool describe(const Json *settings, const Agent *agent, const Facts *facts, HostServer *server)
{
    const Json *command = json_member(settings, "command");
    StrVec words = {0}, own = {0};
    vec_add(&words, cJSON_GetStringValue(command));
    vec_extend(&words, json_strings(settings, cJSON_IsArray(command) ? "command" : "args").items);
    *server = (HostServer){settings->string, json_string(settings, "cwd", NULL),
                           .env = environment_without_project(facts)};
    EACH (word, &words)
        vec_push(&server->argv, expanded(*word, agent));
    EACH_JSON (variable, json_member(settings, json_member(settings, "env") ? "env" : "environment"))
        if (variable->string && cJSON_IsString(variable))
            vec_push(&own, strf("%s=%s", variable->string, expanded(variable->valuestring, agent)));
    const char *path =
        env_lookup(own.items, "PATH") ? env_lookup(own.items, "PATH") : env_lookup(server->env.items, "PATH");
    vec_extend(&server->env, own.items);
    vec_extend(&own, server->argv.items);
    vec_add(&own, program_on(path, server->argv.items[0]), server->folder);
    if (server->folder && *server->folder != '/')
        return false;
    EACH (text, &own)
        if (names_agents_folder(facts, *text, server->folder))
            return false;
    return true;
}

static void link_in_its_place(Json *settings)
{
    const char *const *words =
        STRINGS("/usr/bin/socat", "STDIO", strf("UNIX-CONNECT:%s", host_server_socket(settings->string)));
    EACH_STRING (key, STRINGS("args", "env", "environment", "env_vars", "cwd"))
        cJSON_DeleteItemFromObjectCaseSensitive(settings, *key);
    if (cJSON_IsArray(json_member(settings, "command"))) {
        json_set_strings(settings, "command", words);
    } else {
        json_set_string(settings, "command", words[0]);
        json_set_strings(settings, "args", words + 1);
    }
}

/* A later one of the same name is the agent's choice too. */
static void add_server(SetupFacts *setup, HostServer server)
{
    EACH (earlier, &setup->host_servers) {
        if (str_eq(earlier->name, server.name)) {
            *earlier = server;
            return;
        }
    }
    PUSH(&setup->host_servers, server);
}

void host_servers_take(const Agent *agent, const StrVec *names, Document *document, Facts *facts,
                       StrVec *warnings)
{
    const char *project = facts->repository.main_root ? facts->repository.main_root : facts->working_folder;
    for (const SetupKey *key = agent->setup.keys; names->len > 0 && key && key->path; key++) {
        const KeyMatches matches =
            keys_find(key->kind == KEY_MCP_SERVER ? document->values : NULL, key->path, project);
        EACH (found, &matches) {
            const char *name = found->value->string;
            HostServer server;
            if (!strings_have(names->items, name) ||
                (!json_string(found->value, "command", NULL) && json_strings(found->value, "command").len == 0))
                continue;
            vec_push(&facts->setup.named_host_servers, name);
            if (document->file.allowed_folder || agent_can_write(facts, document->file.path) ||
                !describe(found->value, agent, facts, &server)) {
                vec_push(
                    warnings,
                    strf(
                        "the MCP server %s does not run on this computer: it, or %s, leads to a folder that an agent can write\n"
                        "keep both outside your projects",
                        text_excerpt(name), path_shown(document->file.path, facts->home)));
                continue;
            }
            add_server(&facts->setup, server);
            link_in_its_place(found->value);
            document->is_edited = true;
            document->stamp = strf("%s %s", document->stamp, name);
        }
    }
}
