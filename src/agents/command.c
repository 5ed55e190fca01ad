/* The command line that an agent is started with. */
#include <string.h>

#include "sagent/agents.h"

/* The first of the arguments that is not a global option or its value. */
static const char *const *past_options(const Agent *agent, const char *const *args)
{
    while (*args && strings_have(agent->global_options, str_before(*args, "=")))
        args += strchr(*args, '=') || !args[1] ? 1 : 2;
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
        !has_option(args, agent->permission_flags))
        vec_push(&command, agent->yolo_flag);
    if (converses && has_server_settings && !has_option(args, STRINGS(agent->server_settings.option)))
        vec_add(&command, agent->server_settings.option, agent->server_settings.ours);
    add_arguments(agent, args, &command);
    return command;
}

/* Anywhere, since options that we do not know may come first. */
bool agent_signs_out(const Agent *agent, const StrVec *args)
{
    for (size_t i = 0; i + 1 < args->len && !str_eq(args->items[i], "--"); i++)
        if (strings_have(agent->sign_outs, strf("%s %s", args->items[i], args->items[i + 1])))
            return true;
    return false;
}

StrVec agent_resume_args(const Agent *agent, const StrVec *args, const char *conversation)
{
    StrVec resumed = {0};
    vec_add(&resumed, agent->resume_word, conversation);
    for (size_t i = 0; i < args->len && !str_eq(args->items[i], "--"); i++) {
        const char *arg = args->items[i], *name = str_before(arg, "=");
        if (str_eq(name, arg) && strings_have(agent->options_to_resume, arg))
            vec_add(&resumed, arg, args->items[++i]);
        else if (strings_have(agent->options_to_resume, name) || strings_have(agent->permission_flags, arg))
            vec_push(&resumed, arg);
    }
    return resumed;
}
