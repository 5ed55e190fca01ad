/* The command line that an agent is started with. */
#include "sagent/agents.h"

static bool takes_yolo_flag(const Agent *agent, const StrVec *args)
{
    if (args->len > 0 && strings_have(agent->management, args->items[0]))
        return false;
    EACH (arg, args) {
        if (str_eq(*arg, "--"))
            break;
        if (str_eq(*arg, agent->yolo_flag) || strings_have(agent->permission_flags, str_before(*arg, "=")))
            return false;
    }
    return true;
}

/* A bare `login`, give or take configuration flags: any other argument chooses a mode or a subcommand. */
static bool logs_in_by_browser(const StrVec *args)
{
    for (size_t i = 1; i < args->len; i += 2)
        if (!strings_have(STRINGS("-c", "--config", "--enable", "--disable"), args->items[i]))
            return false;
    return args->len > 0 && str_eq(args->items[0], "login");
}

StrVec agent_command(const Agent *agent, const StrVec *args, bool yolo)
{
    StrVec command = {0};
    vec_push(&command, agent->name);
    if (yolo && takes_yolo_flag(agent, args))
        vec_push(&command, agent->yolo_flag);
    vec_extend(&command, args->items);
    if (agent->headless_login && logs_in_by_browser(args))
        vec_push(&command, agent->headless_login);
    return command;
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
