/* The command line that an agent is started with. */
#include <string.h>

#include "sagent/agents/agents.h"
#include "sagent/base/path.h"

/* The first of the arguments that is not a global option or its value. */
static const char *const *past_options(const Agent *agent, const char *const *args)
{
    while (*args) {
        const AgentOption *option = agent_option_named(agent, str_before(*args, "="));
        if (!option || !option->is_global)
            break;
        args += option->takes == VALUES_NONE || strchr(*args, '=') || !args[1] ? 1 : 2;
    }
    return args;
}

/* The arguments after these subcommands, or NULL when they do not start with them. */
static const char *const *past_words(const Agent *agent, const char *const *args, const char *const *words)
{
    EACH_STRING (word, words) {
        args = past_options(agent, args);
        if (!*args || !str_eq(*args++, *word))
            return NULL;
    }
    return args;
}

static bool has_option(const char *const *args, const char *const *names)
{
    for (; *args && !str_eq(*args, "--"); args++)
        if (strings_have(names, str_before(*args, "=")))
            return true;
    return false;
}

static void add_arguments(const Agent *agent, const char *const *args, StrVec *command)
{
    const char *const *login = past_words(agent, args, STRINGS("login"));
    const char *const *mcp_login = past_words(agent, args, STRINGS("mcp", "login"));
    EACH_STRING (arg, args) {
        if (arg == mcp_login && !has_option(args, STRINGS(agent->headless_mcp_login)))
            vec_add(command, agent->headless_mcp_login);
        vec_push(command, *arg);
    }
    if (login && !*past_options(agent, login)) /* any other argument chooses a mode or a subcommand */
        vec_add(command, agent->headless_login);
}

StrVec agent_command(const Agent *agent, const StrVec *arguments, bool yolo, bool has_server_settings)
{
    static const char *const none[] = {NULL};
    const char *const *args = arguments->len ? arguments->items : none;
    const bool converses = !strings_have(agent->management, *past_options(agent, args));
    StrVec command = {0};
    vec_push(&command, agent->name);
    if (converses && yolo && !has_option(args, STRINGS(agent->yolo_flag)) &&
        !agent_asks_for_checks(agent, arguments))
        vec_add(&command, agent->yolo_flag);
    if (converses && has_server_settings && !has_option(args, STRINGS(agent->server_settings.option)))
        vec_add(&command, agent->server_settings.option, agent->server_settings.ours);
    add_arguments(agent, args, &command);
    return command;
}

bool agent_is_told(const Agent *agent, const StrVec *args, const char *words)
{
    const char *const *rest =
        words && args->len > 0 ? past_words(agent, args->items, str_split(words, " ").items) : NULL;
    rest = rest ? past_options(agent, rest) : NULL;
    return rest && (!*rest || **rest == '-') && !has_option(rest, STRINGS("-h", "--help"));
}

bool agent_uses_own_sandbox(const Agent *agent, const StrVec *command)
{
    const char *const *args = command->items + 1;
    if (!agent->own_sandbox.off || strings_have(agent->management, *past_options(agent, args)))
        return false;
    EACH_STRING (arg, args)
        if (str_eq(*arg, agent->yolo_flag) || strstr(*arg, agent->own_sandbox.off[1]) ||
            strings_have(agent->own_sandbox.also_off, *arg))
            return false;
    return true;
}

StrVec agent_args_unwrapped(const Agent *agent, const StrVec *args)
{
    const char *first = args->len ? args->items[0] : "";
    const bool is_program = first[0] == '/' && str_eq(path_name(first), agent->name) &&
                            !str_eq(path_parent(first), "/"); /* that would be a slash command */
    StrVec rest = {0};
    vec_extend(&rest, is_program ? args->items + 1 : args->items);
    return rest;
}

bool agent_runs_in_batch(const Agent *agent, const StrVec *args)
{
    return args->len > 0 && has_option(args->items, agent->batch_words);
}

bool agent_take_background_flag(const Agent *agent, StrVec *args)
{
    for (size_t i = 0; i < args->len && !str_eq(args->items[i], "--"); i++) {
        if (strings_have(agent->background_flags, args->items[i])) {
            args->items[i] = agent->batch_words[0];
            return true;
        }
    }
    return false;
}
