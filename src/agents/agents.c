/* The agents, as data. */
#include "sagent/agents.h"

#include "sagent/sandbox.h"

#define VERTEX "CLAUDE_CODE_USE_VERTEX", STRINGS("CLOUD_ML_REGION"), "us-east5"
#define GOOGLE_TOKENS "oauth2.googleapis.com"

// clang-format off
static const Cloud claude_clouds[] = {
    {"CLAUDE_CODE_USE_BEDROCK", STRINGS("AWS_REGION", "AWS_DEFAULT_REGION"), "us-east-1", NULL,
     STRINGS("bedrock-runtime.REGION.amazonaws.com", "bedrock.REGION.amazonaws.com")},
    {VERTEX, STRINGS("global"), STRINGS("aiplatform.googleapis.com", GOOGLE_TOKENS)},
    {VERTEX, STRINGS("us", "eu"), STRINGS("aiplatform.REGION.rep.googleapis.com", GOOGLE_TOKENS)},
    {VERTEX, NULL, STRINGS("REGION-aiplatform.googleapis.com", GOOGLE_TOKENS)},
    {0},
};

const Agent agents[AGENT_COUNT] = {
    [AGENT_CLAUDE] = {
        .name = "claude",
        .title = "Claude Code",
        .wrapper = "sclaude",
        .package = "@anthropic-ai/claude-code",
        .config_variable = "CLAUDE_CONFIG_DIR",
        .config_volume = "sclaude-config",
        .config_mount = "/sclaude-config",
        .host_folder = ".claude",
        .sign_in = {".credentials.json", "Claude Code-credentials", STRINGS("claudeAiOauth.accessToken"),
                    "claudeAiOauth.expiresAt", "mcpOAuth", "Claude Code"},
        .sign_outs = STRINGS("auth logout", "mcp logout"),
        .never_revoke = {"DISABLE_LOGOUT_COMMAND", "1"},
        .setup = STRINGS("*.md", "*.sh", "*.py", "*.js", "settings.json", "keybindings.json", "agents",
                         "commands", "hooks", "output-styles", "plugins", "rules", "scripts", "skills"),
        .transcripts = "projects",
        .file_history = "file-history",
        .transcripts_by_project = true,
        .secret_variables = STRINGS("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN",
                                    "AWS_BEARER_TOKEN_BEDROCK", "GH_TOKEN"),
        .plain_variables =
            STRINGS("ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL", "CLAUDE_CODE_USE_BEDROCK",
                    "CLAUDE_CODE_SKIP_BEDROCK_AUTH", "ANTHROPIC_BEDROCK_BASE_URL", "AWS_REGION", "AWS_DEFAULT_REGION",
                    "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_SKIP_VERTEX_AUTH", "ANTHROPIC_VERTEX_BASE_URL",
                    "ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION"),
        .server = "https://api.anthropic.com",
        .server_variable = "ANTHROPIC_BASE_URL",
        .account_hosts = STRINGS("claude.ai", "claude.com", "platform.claude.com", "mcp-proxy.anthropic.com",
                                 "downloads.claude.ai"),
        .clouds = claude_clouds,
        .keys = (const AgentKey[]){{"ANTHROPIC_API_KEY", "X-Api-Key", ""},
                                   {"ANTHROPIC_AUTH_TOKEN", "Authorization", "Bearer "},
                                   {0}},
        .resume_word = "--resume",
        .options_to_resume = STRINGS("--add-dir", "--agent", "--agents", "--allowedTools", "--allowed-tools",
                                     "--append-system-prompt", "--disallowedTools", "--disallowed-tools",
                                     "--effort", "--mcp-config", "--model", "--permission-mode", "--plugin-dir",
                                     "--settings", "--system-prompt", "--tools"),
        .server_settings = {"remote-settings.json", "--settings", SANDBOX_PRIVATE "/claude-settings.json"},
        .yolo_flag = "--dangerously-skip-permissions",
        .permission_flags = STRINGS("--permission-mode"),
        .management =
            STRINGS("accept-program", "agents", "attach", "auth", "auto-mode", "config", "doctor", "gateway",
                    "import", "install", "kill", "logs", "mcp", "plugin", "plugins", "purge", "respawn", "rm",
                    "setup-token", "stop", "ultrareview", "update", "upgrade",
                    /* Its help lists none of these. After an option, it takes some of them for a prompt. */
                    "apply-project-settings", "bridge", "daemon", "edit-chrome-settings", "edit-hook",
                    "edit-memory-settings", "edit-permission-rules", "edit-sandbox-settings",
                    "edit-skill-overrides", "project", "rc", "remote", "remote-control", "sandbox",
                    "self-hosted-agent-proxy", "self-hosted-runner", "sync", "workspace-trust"),
    },
    [AGENT_CODEX] = {
        .name = "codex",
        .title = "Codex",
        .wrapper = "scodex",
        .package = "@openai/codex",
        .config_variable = "CODEX_HOME",
        .config_volume = "scodex-config",
        .config_mount = "/scodex-config",
        .host_folder = ".codex",
        .sign_in = {"auth.json", NULL, STRINGS("tokens.access_token", "OPENAI_API_KEY"), "last_refresh", NULL, NULL},
        .never_revoke = {"CODEX_REVOKE_TOKEN_URL_OVERRIDE", "none"},
        .setup = STRINGS("*.md", "*.sh", "*.py", "*.toml", "hooks.json", "agents", "hooks", "prompts", "rules",
                         "skills"),
        .transcripts = "sessions",
        .headless_login = "--device-auth",
        .headless_mcp_login = "--no-browser",
        .needs_display = true,
        .secret_variables = STRINGS("OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "GH_TOKEN"),
        .plain_variables = STRINGS("OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT"),
        .server = "https://api.openai.com",
        .server_variable = "OPENAI_BASE_URL",
        .account_hosts = STRINGS("chatgpt.com", "auth.openai.com"),
        .keys = (const AgentKey[]){{"OPENAI_API_KEY", "Authorization", "Bearer "},
                                   {"CODEX_API_KEY", "Authorization", "Bearer "},
                                   {0}},
        .resume_word = "resume",
        .options_to_resume =
            STRINGS("-a", "--ask-for-approval", "--add-dir", "-c", "--config", "-C", "--cd", "--disable",
                    "--enable", "-m", "--model", "-p", "--profile", "-s", "--sandbox"),
        .yolo_flag = "--dangerously-bypass-approvals-and-sandbox",
        .permission_flags =
            STRINGS("-a", "--ask-for-approval", "-s", "--sandbox", "--full-auto", "--approve-for-me", "--yolo"),
        .management =
            STRINGS("app-server", "apply", "archive", "cloud", "completion", "debug", "delete", "doctor",
                    "exec-server", "execpolicy", "features", "git-credential", "help", "login", "logout", "mcp",
                    "mcp-server", "migrate-nfs-db", "migrate-rollouts", "plugin", "queue", "remote-control",
                    "responses-api-proxy", "sandbox", "tcp-tunnel", "unarchive", "update"),
        .global_options = STRINGS("-c", "--config", "--enable", "--disable"),
    },
};
// clang-format on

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
