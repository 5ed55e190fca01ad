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

static const AgentOption claude_options[] = {
    {STRINGS("--permission-mode", "--permission-prompt-tool", "--permission-prompts"), VALUES_ONE,
     .permissions = PERMISSIONS_CHOSEN, .lasts = true},
    {STRINGS("--restricted", "--allow-dangerously-skip-permissions"), VALUES_NONE,
     .permissions = PERMISSIONS_CHOSEN, .lasts = true},
    {STRINGS("--allowedTools", "--allowed-tools"), VALUES_MANY, .permissions = PERMISSIONS_CHOSEN, .lasts = true},
    {STRINGS("--settings", "--managed-settings"), VALUES_ONE, PATH_READ, PERMISSIONS_IN_VALUE, .lasts = true},
    {STRINGS("--add-dir"), VALUES_MANY, PATH_WORKED_IN, .lasts = true},
    {STRINGS("--mcp-config"), VALUES_MANY, PATH_READ, .lasts = true},
    {STRINGS("--agents", "--plugin-dir", "--system-prompt-file", "--append-system-prompt-file"), VALUES_ONE,
     PATH_READ, .lasts = true},
    {STRINGS("--debug-file"), VALUES_ONE, .path = PATH_WRITTEN},
    {STRINGS("--disallowedTools", "--disallowed-tools", "--tools"), VALUES_MANY, .lasts = true},
    {STRINGS("--agent", "--append-system-prompt", "--effort", "--model", "--setting-sources", "--system-prompt"),
     VALUES_ONE, .lasts = true},
    {STRINGS("--strict-mcp-config", "--safe-mode", "--bare"), VALUES_NONE, .lasts = true},
    {0},
};

static const AgentOption codex_options[] = {
    {STRINGS("-a", "--ask-for-approval", "-s", "--sandbox"), VALUES_ONE, .permissions = PERMISSIONS_CHOSEN,
     .lasts = true},
    {STRINGS("--full-auto", "--approve-for-me", "--yolo"), VALUES_NONE, .permissions = PERMISSIONS_CHOSEN,
     .lasts = true},
    {STRINGS("-c", "--config"), VALUES_ONE, .permissions = PERMISSIONS_IN_VALUE, .lasts = true, .is_global = true},
    {STRINGS("--enable", "--disable"), VALUES_ONE, .lasts = true, .is_global = true},
    {STRINGS("-p", "--profile"), VALUES_ONE, .lasts = true, .profile_suffix = ".config.toml"},
    {STRINGS("-m", "--model"), VALUES_ONE, .lasts = true},
    {STRINGS("--add-dir", "-C", "--cd"), VALUES_ONE, PATH_WORKED_IN, .lasts = true},
    {STRINGS("-i", "--image"), VALUES_MANY, PATH_READ, .splits_at_commas = true},
    {STRINGS("--output-schema"), VALUES_ONE, .path = PATH_READ},
    {STRINGS("-o", "--output-last-message"), VALUES_ONE, .path = PATH_WRITTEN},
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
        .worktrees = ".claude/worktrees",
        .worktree_options = STRINGS("-w", "--worktree"),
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
        .resume_heading = "Resume this session with:",
        .server_settings = {"remote-settings.json", "--settings", SANDBOX_PRIVATE "/claude-settings.json"},
        .yolo_flag = "--dangerously-skip-permissions",
        .options = claude_options,
        .permission_keys = STRINGS("defaultMode", "disableBypassPermissionsMode"),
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
        .resume_heading = "To continue this session, run:",
        .yolo_flag = "--dangerously-bypass-approvals-and-sandbox",
        .options = codex_options,
        .permission_keys = STRINGS("approval_policy", "approvals_reviewer", "sandbox_mode", "default_permissions"),
        .own_sandbox = {STRINGS("--sandbox", "danger-full-access"), STRINGS("--yolo")},
        .management =
            STRINGS("app-server", "apply", "archive", "cloud", "completion", "debug", "delete", "doctor",
                    "exec-server", "execpolicy", "features", "git-credential", "help", "login", "logout", "mcp",
                    "mcp-server", "migrate-nfs-db", "migrate-rollouts", "plugin", "queue", "remote-control",
                    "responses-api-proxy", "sandbox", "tcp-tunnel", "unarchive", "update"),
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
