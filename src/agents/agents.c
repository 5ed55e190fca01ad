#include "sagent/agents.h"

const Agent agents[AGENT_COUNT] = {
    [AGENT_CLAUDE] =
        {
            .name = "claude",
            .title = "Claude Code",
            .wrapper = "sclaude",
            .package = "@anthropic-ai/claude-code",
            .config_variable = "CLAUDE_CONFIG_DIR",
            .config_volume = "sclaude-config",
            .config_mount = "/sclaude-config",
            .secret_variables =
                STRINGS("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "GH_TOKEN"),
            .plain_variables = STRINGS("ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL"),
            .yolo_flag = "--dangerously-skip-permissions",
            .permission_flags = STRINGS("--permission-mode"),
            .management =
                STRINGS("accept-program", "agents", "attach", "auth", "auto-mode", "config", "doctor",
                        "gateway", "import", "install", "kill", "logs", "mcp", "plugin", "plugins", "purge",
                        "respawn", "rm", "setup-token", "stop", "ultrareview", "update", "upgrade"),
        },
    [AGENT_CODEX] =
        {
            .name = "codex",
            .title = "Codex",
            .wrapper = "scodex",
            .package = "@openai/codex",
            .config_variable = "CODEX_HOME",
            .config_volume = "scodex-config",
            .config_mount = "/scodex-config",
            .secret_variables = STRINGS("OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "GH_TOKEN"),
            .plain_variables = STRINGS("OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT"),
            .yolo_flag = "--dangerously-bypass-approvals-and-sandbox",
            .permission_flags = STRINGS("-a", "--ask-for-approval", "-s", "--sandbox", "--full-auto",
                                        "--approve-for-me", "--yolo"),
            .management = STRINGS("app-server", "apply", "archive", "cloud", "completion", "debug", "delete",
                                  "doctor", "exec-server", "features", "help", "login", "logout", "mcp",
                                  "mcp-server", "migrate-nfs-db", "migrate-rollouts", "plugin", "queue",
                                  "remote-control", "sandbox", "unarchive", "update"),
        },
};

const Agent *agent_named(const char *name)
{
    EACH_IN_ARRAY (agent, agents)
        if (str_eq(agent->name, name))
            return agent;
    return NULL;
}

const Agent *agent_of_wrapper(const char *wrapper)
{
    EACH_IN_ARRAY (agent, agents)
        if (str_eq(agent->wrapper, wrapper))
            return agent;
    return NULL;
}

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

StrVec agent_command(const Agent *agent, const StrVec *args, bool yolo)
{
    StrVec command = {0};
    vec_push(&command, agent->name);
    if (yolo && takes_yolo_flag(agent, args))
        vec_push(&command, agent->yolo_flag);
    vec_extend(&command, args->items);
    return command;
}
