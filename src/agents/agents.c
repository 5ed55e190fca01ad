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
    {STRINGS("--settings", "--managed-settings"), VALUES_ONE, PATH_READ, PERMISSIONS_IN_VALUE, .lasts = true,
     .is_settings = true},
    {STRINGS("--add-dir"), VALUES_MANY, PATH_WORKED_IN, .lasts = true},
    {STRINGS("--mcp-config"), VALUES_MANY, PATH_READ, .lasts = true, .is_settings = true},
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
    {STRINGS("-c", "--config"), VALUES_ONE, .permissions = PERMISSIONS_IN_VALUE, .lasts = true, .is_global = true,
     .model_url_key = "base_url"},
    {STRINGS("--oss"), VALUES_NONE, .lasts = true, /* Ollama and LM Studio */
     .model_servers = STRINGS("http://localhost:11434", "http://localhost:1234")},
    {STRINGS("--enable", "--disable"), VALUES_ONE, .lasts = true, .is_global = true},
    {STRINGS("-p", "--profile"), VALUES_ONE, .lasts = true, .profile_suffix = ".config.toml"},
    {STRINGS("-m", "--model", "--local-provider"), VALUES_ONE, .lasts = true},
    {STRINGS("--add-dir", "-C", "--cd"), VALUES_ONE, PATH_WORKED_IN, .lasts = true},
    {STRINGS("-i", "--image"), VALUES_MANY, PATH_READ, .splits_at_commas = true},
    {STRINGS("--output-schema"), VALUES_ONE, .path = PATH_READ},
    {STRINGS("-o", "--output-last-message"), VALUES_ONE, .path = PATH_WRITTEN},
    {0},
};

static const SetupKey claude_keys[] = {
    {"hooks.*.*.hooks.*", KEY_SHELL_COMMAND, .what = "a # hook"},
    {"hooks.*.*.hooks.*.url", KEY_URL, .what = "a # hook"},
    {"hooks.*.*.hooks.*.allowedEnvVars.*", .kind = KEY_VARIABLE},
    {"statusLine", KEY_SHELL_COMMAND, .what = "the status line"},
    {"subagentStatusLine", KEY_SHELL_COMMAND, .what = "the subagents' status line"},
    {"fileSuggestion", KEY_SHELL_COMMAND, .what = "fileSuggestion"},
    {"apiKeyHelper", KEY_SHELL_COMMAND, "apiKeyHelper", .secret = true},
    {"awsAuthRefresh", KEY_SHELL_COMMAND, "awsAuthRefresh", .secret = true},
    {"awsCredentialExport", KEY_SHELL_COMMAND, "awsCredentialExport", .secret = true},
    {"gcpAuthRefresh", KEY_SHELL_COMMAND, "gcpAuthRefresh", .secret = true},
    {"otelHeadersHelper", KEY_SHELL_COMMAND, "otelHeadersHelper", .secret = true},
    {"mcpServers.*", KEY_COMMAND, .what = "the MCP server #"},
    {"mcpServers.*", .kind = KEY_EXPANDED},
    {"mcpServers.*.url", KEY_URL, .what = "the MCP server #"},
    {"mcpServers.*.headersHelper", KEY_SHELL_COMMAND, .what = "the MCP server #"},
    {"projects.PROJECT.mcpServers.*", KEY_COMMAND, .what = "the MCP server #"},
    {"projects.PROJECT.mcpServers.*", .kind = KEY_EXPANDED},
    {"projects.PROJECT.mcpServers.*.url", KEY_URL, .what = "the MCP server #"},
    {"projects.PROJECT.mcpServers.*.headersHelper", KEY_SHELL_COMMAND, .what = "the MCP server #"},
    {"env.ANTHROPIC_BASE_URL", KEY_MODEL_URL, .what = "ANTHROPIC_BASE_URL"},
    {"env.CLAUDE_ENV_FILE", KEY_FILE, .secret = true},
    {"env.CLAUDE_CODE_CLIENT_CERT", KEY_FILE, .secret = true},
    {"env.CLAUDE_CODE_CLIENT_KEY", KEY_FILE, .secret = true},
    {"env.NODE_EXTRA_CA_CERTS", .kind = KEY_FILE},
    {"extraKnownMarketplaces.*.source.path", KEY_FILE, .what = "the marketplace #"},
    {"*.installLocation", KEY_FILE, .what = "the marketplace #"},
    {"enabledPlugins.*", .kind = KEY_PLUGIN},
    {"sandbox", .kind = KEY_UNUSABLE}, /* it needs privileges that ours does not give */
    {0},
};

static const SetupKey codex_keys[] = {
    {"hooks.*.*.hooks.*", KEY_SHELL_COMMAND, "a # hook", .verbatim = true},
    {"notify", KEY_COMMAND, .what = "the notifier"},
    {"mcp_servers.*", KEY_COMMAND, .what = "the MCP server #"},
    {"mcp_servers.*.url", KEY_URL, .what = "the MCP server #"},
    {"mcp_servers.*.http_headers_helper", KEY_SHELL_COMMAND, "the MCP server #", .secret = true},
    {"mcp_servers.*.bearer_token_env_var", .kind = KEY_VARIABLE},
    {"mcp_servers.*.env_http_headers.*", .kind = KEY_VARIABLE},
    {"mcp_servers.*.env_vars.*", .kind = KEY_VARIABLE},
    {"mcpServers.*", KEY_COMMAND, .what = "the MCP server #"}, /* as a plugin has them */
    {"mcpServers.*.bearer_token_env_var", .kind = KEY_VARIABLE},
    {"model_providers.*", KEY_PROVIDER, .what = "the provider #"},
    {"model_providers.*.env_http_headers.*", .kind = KEY_VARIABLE},
    {"model_providers.*.auth", KEY_COMMAND, "the provider #", .secret = true},
    {"openai_base_url", KEY_MODEL_URL, .what = "openai_base_url"},
    {"model_catalog_json", .kind = KEY_FILE},
    {"model_instructions_file", .kind = KEY_FILE},
    {"experimental_instructions_file", .kind = KEY_FILE},
    {"experimental_compact_prompt_file", .kind = KEY_FILE},
    {"profiles.*.model_catalog_json", .kind = KEY_FILE},
    {"profiles.*.model_instructions_file", .kind = KEY_FILE},
    {"profiles.*.experimental_compact_prompt_file", .kind = KEY_FILE},
    {"agents.*.config_file", .kind = KEY_SETTINGS_FILE},
    {"skills.config.*.path", .kind = KEY_FILE},
    {"marketplaces.*.source", KEY_FILE, .what = "the marketplace #"},
    {"otel.*.*.tls.ca-certificate", .kind = KEY_FILE},
    {"otel.*.*.tls.client-certificate", KEY_FILE, .secret = true},
    {"otel.*.*.tls.client-private-key", KEY_FILE, .secret = true},
    {"plugins.*", .kind = KEY_PLUGIN},
    {"cli_auth_credentials_store", .kind = KEY_UNUSABLE}, /* there is no keyring inside */
    {"mcp_oauth_credentials_store", .kind = KEY_UNUSABLE},
    {"log_dir", .kind = KEY_UNUSABLE}, /* the host's folders are not there to write in */
    {"sqlite_home", .kind = KEY_UNUSABLE},
    {0},
};

const Agent agents[AGENT_COUNT] = {
    [AGENT_CLAUDE] = {
        .name = "claude",
        .title = "Claude Code",
        .wrapper = "sclaude",
        .package = "@anthropic-ai/claude-code",
        .in_image = true,
        .config_variable = "CLAUDE_CONFIG_DIR",
        .config_volume = "sclaude-config",
        .config_mount = "/sclaude-config",
        .host_folder = ".claude",
        .sign_in = {".credentials.json", "Claude Code-credentials", STRINGS("claudeAiOauth.accessToken"),
                    "claudeAiOauth.expiresAt", "mcpOAuth", "Claude Code"},
        .sign_outs = STRINGS("auth logout", "mcp logout"),
        .never_revoke = {"DISABLE_LOGOUT_COMMAND", "1"},
        .setup = {
            .files = STRINGS("*.md", "*.sh", "*.py", "*.js", "*.mjs", "*.cjs", "*.ts", "settings.json",
                             "keybindings.json", "agent-memory", "agents", "commands", "hooks", "output-styles",
                             "plugins", "rules", "scripts", "skills", "themes", "workflows"),
            .settings = STRINGS("settings.json", "plugins/known_marketplaces.json"),
            .state = ".claude.json",
            .project_settings = STRINGS(".claude/settings.json", ".claude/settings.local.json", ".mcp.json"),
            .project_variable = "CLAUDE_PROJECT_DIR",
            .instructions = STRINGS("CLAUDE.md", "rules/*.md", "rules/*/*.md"),
            .project_instructions = STRINGS("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"),
            .guarding_hooks = STRINGS("PreToolUse", "PermissionRequest", "UserPromptSubmit"),
            .keys = claude_keys,
            .plugins = {"plugins/cache", ".orphaned_at",
                        STRINGS("hooks/hooks.json", ".mcp.json", ".claude-plugin/plugin.json"),
                        STRINGS("CLAUDE_PLUGIN_ROOT")},
        },
        .transcripts = "projects",
        .file_history = "file-history",
        .transcripts_by_project = true,
        .worktrees = ".claude/worktrees",
        .worktree_options = STRINGS("-w", "--worktree"),
        .key_variables = STRINGS("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN",
                                 "AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_AWS_API_KEY", "ANTHROPIC_FOUNDRY_API_KEY",
                                 "ANTHROPIC_FOUNDRY_AUTH_TOKEN"),
        .variables =
            STRINGS("ANTHROPIC_*", "CLAUDE_*", "OTEL_*", "VERTEX_REGION_*", "AWS_REGION", "AWS_DEFAULT_REGION",
                    "CLOUD_ML_REGION", "API_*TIMEOUT*", "BASH_*_TIMEOUT_MS", "*_MAX_OUTPUT_LENGTH", "CCR_FORCE_BUNDLE",
                    "DISABLE_*COMPACT", "DISABLE_*_COMMAND", "DISABLE_COST_WARNINGS", "DISABLE_ERROR_REPORTING",
                    "DISABLE_GROWTHBOOK", "DISABLE_INSTALLATION_CHECKS", "DISABLE_INTERLEAVED_THINKING",
                    "DISABLE_NON_ESSENTIAL_MODEL_CALLS", "DISABLE_UPDATES", "*_PROMPT_CACHING*", "ENABLE_CLAUDEAI_*",
                    "ENABLE_TOOL_SEARCH", "FALLBACK_FOR_ALL_PRIMARY_MODELS", "FORCE_AUTOUPDATE_PLUGINS",
                    "FORCE_HYPERLINK", "IS_DEMO", "MAX_*_TOKENS", "MAX_STRUCTURED_OUTPUT_RETRIES", "MCP_CLIENT_SECRET",
                    "MCP_*CONNECTION_*", "MCP_DISCOVERY_*", "MCP_OAUTH_CALLBACK_PORT", "MCP_PROTOCOL_NEGOTIATION",
                    "MCP_SDK_GENERATION", "MCP_*TIMEOUT*", "SLASH_COMMAND_TOOL_CHAR_BUDGET", "USE_BUILTIN_RIPGREP"),
        .session_variables =
            STRINGS("CLAUDE_*SESSION_ID", "CLAUDE_*SESSION_*_TOKEN*", "CLAUDE_*_FILE_DESCRIPTOR", "CLAUDE_PID",
                    "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR", "CLAUDE_SKILL_DIR", "CLAUDE_JOB_DIR", "CLAUDE_PLUGIN_*",
                    "CLAUDE_RUNNER_*", "CLAUDE_CODE_CHILD_*", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH",
                    "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_MESSAGING_*", "CLAUDE_CODE_HOST_*", "CLAUDE_CODE_REMOTE",
                    "CLAUDE_CODE_REMOTE_*", "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", "CLAUDE_CODE_PROJECT_DIR_NAME",
                    "CLAUDE_CODE_TMPDIR", "CLAUDE_CODE_SHELL", "CLAUDE_CODE_GIT_BASH_PATH", "CLAUDE_TMPDIR",
                    "ANTHROPIC_UNIX_SOCKET", "ANTHROPIC_ADMIN_*"),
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
        .batch_words = STRINGS("--print", "-p"),
        .background_flags = STRINGS("--bg", "--background"),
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
        .in_image = true,
        .config_variable = "CODEX_HOME",
        .config_volume = "scodex-config",
        .config_mount = "/scodex-config",
        .host_folder = ".codex",
        .sign_in = {"auth.json", NULL, STRINGS("tokens.access_token", "OPENAI_API_KEY"), "last_refresh", NULL, NULL},
        .never_revoke = {"CODEX_REVOKE_TOKEN_URL_OVERRIDE", "none"},
        .setup = {
            .files = STRINGS("*.md", "*.sh", "*.py", "*.js", "*.mjs", "*.toml", ".env", "hooks.json", "agents",
                             "hooks", "plugins", "prompts", "rules", "skills", "themes"),
            .home_folders = STRINGS(".agents/skills", ".agents/plugins"),
            .settings = STRINGS("*.toml", "agents/*.toml", "hooks.json"),
            .project_settings = STRINGS(".codex/config.toml", ".codex/hooks.json"),
            .guarding_hooks = STRINGS("PreToolUse", "PermissionRequest", "UserPromptSubmit"),
            .keys = codex_keys,
            .provider = {"base_url", "env_key", "model_provider"},
            .plugins = {"plugins/cache", NULL, STRINGS("hooks/hooks.json", ".mcp.json", ".codex-plugin/plugin.json"),
                        STRINGS("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT")},
        },
        .transcripts = "sessions",
        .headless_login = "--device-auth",
        .headless_mcp_login = "--no-browser",
        .needs_display = true,
        .key_variables = STRINGS("OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"),
        .variables = STRINGS("OPENAI_*", "CODEX_*", "RUST_LOG"),
        .session_variables =
            STRINGS("CODEX_SANDBOX*", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_TOOL_CALL_*", "CODEX_CI",
                    "CODEX_VERSION", "CODEX_PERMISSION_PROFILE", "CODEX_MANAGED_*", "CODEX_INSTALL_*",
                    "CODEX_INTERNAL_*", "CODEX_NETWORK_*", "CODEX_*SNAPSHOT_*", "CODEX_MCP_PARENT*",
                    "CODEX_EXEC_SERVER_*", "CODEX_SQLITE_HOME", "OPENAI_ADMIN_*"),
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
        .batch_words = STRINGS("exec", "e", "review"),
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
