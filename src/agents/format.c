/* The keys of a description. They are a stored format: docs/agents.md lists them. */
#include "format.h"

#define TEXT(member) FIELD_TEXT, .offset = offsetof(OWNER, member)
#define TEXTS(member) FIELD_TEXTS, .offset = offsetof(OWNER, member)
#define SWITCH(member) FIELD_SWITCH, .offset = offsetof(OWNER, member)
#define SECONDS(member) FIELD_SECONDS, .offset = offsetof(OWNER, member)
#define CHOICE(member, ...) FIELD_CHOICE, .offset = offsetof(OWNER, member), .choices = STRINGS(__VA_ARGS__)
#define ROWS(member, type, fields) \
    FIELD_ROWS, .offset = offsetof(OWNER, member), .row = (fields), .row_size = sizeof(type)
#define REQUIRED .is_required = true
#define BUILT_IN_ONLY .is_built_in_only = true

#define OWNER AgentKey
static const Field key_fields[] = {
    {"variable", TEXT(variable), .shape = &variable_shape, REQUIRED},
    {"header", TEXT(header), .shape = &header_shape, REQUIRED},
    {"scheme", TEXT(scheme), .shape = &scheme_shape},
    {"server", TEXT(server), .shape = &server_shape},
    {"server_variable", TEXT(server_variable), .shape = &variable_shape, .needs = "server"},
    {0},
};
#undef OWNER

#define OWNER Cloud
static const Field cloud_fields[] = {
    {"selector", TEXT(selector), .shape = &variable_shape, REQUIRED},
    {"region_variables", TEXTS(region_variables), .shape = &variable_shape},
    {"default_region", TEXT(default_region), REQUIRED},
    {"regions", TEXTS(regions)},
    {"hosts", TEXTS(hosts), .shape = &host_shape, REQUIRED},
    {0},
};
#undef OWNER

#define OWNER AgentOption
static const Field option_fields[] = {
    {"names", TEXTS(names), REQUIRED},
    {"takes", CHOICE(takes, "none", "one", "many")},
    {"path", CHOICE(path, "none", "read", "written", "worked_in")},
    {"permissions", CHOICE(permissions, "untouched", "chosen", "in_value")},
    {"lasts", SWITCH(lasts)},
    {"is_global", SWITCH(is_global)},
    {"splits_at_commas", SWITCH(splits_at_commas)},
    {"is_settings", SWITCH(is_settings), .needs = "path"},
    {"model_servers", TEXTS(model_servers), .shape = &server_shape},
    {"model_url_key", TEXT(model_url_key)},
    {"profile_suffix", TEXT(profile_suffix), .shape = &path_shape},
    {0},
};
#undef OWNER

#define OWNER SetupKey
static const Field setup_key_fields[] = {
    {"path", TEXT(path), REQUIRED},
    {"kind",
     CHOICE(kind, "shell_command", "command", "mcp_server", "file", "settings_file", "variable", "text", "url",
            "model_url", "provider", "plugin", "work_folder", "unusable"),
     REQUIRED},
    {"what", TEXT(what)},
    {"secret", SWITCH(secret)},
    {"verbatim", .type = FIELD_UNUSED},
    {"only", TEXT(only)},
    {0},
};
#undef OWNER

#define OWNER CommandFile
static const Field command_file_fields[] = {
    {"files", TEXTS(files), .shape = &pattern_shape, REQUIRED},
    {"keys", TEXTS(keys)},
    {0},
};
#undef OWNER

#define OWNER ActivityHook
static const Field activity_hook_fields[] = {
    {"hook", TEXT(hook), REQUIRED, BUILT_IN_ONLY},
    {"matcher", TEXT(matcher), BUILT_IN_ONLY},
    {"means", TEXT(means), REQUIRED, BUILT_IN_ONLY},
    {0},
};
#undef OWNER

#define OWNER Agent
const Field agent_fields[] = {
    {"title", TEXT(title)},
    {"package", TEXT(package), .shape = &package_shape, REQUIRED},
    {"version", TEXT(version), .shape = &version_shape},
    {"version_setting", TEXT(version_setting), BUILT_IN_ONLY},
    {"in_image", SWITCH(in_image), BUILT_IN_ONLY},
    {"is_default", SWITCH(is_default), BUILT_IN_ONLY},
    {"wrapper", TEXT(wrapper), BUILT_IN_ONLY},
    {"adapter", TEXT(adapter), BUILT_IN_ONLY},

    {"folder", TEXT(host_folder), .shape = &folder_shape, REQUIRED},
    {"folder_variable", TEXT(config_variable), .shape = &variable_shape},
    {"home_variable", TEXT(home_variable), .shape = &variable_shape},
    {"more_folders", TEXTS(more_folders), .shape = &folder_shape},
    {"acted_on", TEXTS(acted_on), .shape = &pattern_shape},
    {"starts_commands", ROWS(command_files, CommandFile, command_file_fields), .needs = "acted_on"},
    {"activity_hooks", ROWS(activity_hooks, ActivityHook, activity_hook_fields), BUILT_IN_ONLY},
    {"needs_display", SWITCH(needs_display)},

    {"sign_in.file", TEXT(sign_in.file), .shape = &path_shape, .needs = "sign_in.tokens"},
    {"sign_in.folder", TEXT(sign_in.folder), .shape = &folder_shape, .needs = "sign_in.file"},
    {"sign_in.tokens", TEXTS(sign_in.tokens), .needs = "sign_in.file"},
    {"sign_in.lasting", TEXTS(sign_in.lasting), .needs = "sign_in.expiry"},
    {"sign_in.stand_in", TEXT(sign_in.stand_in), .needs = "sign_in.lasting"},
    {"sign_in.expiry", TEXT(sign_in.expiry), .needs = "sign_in.file"},
    {"sign_in.renew.arguments", TEXTS(sign_in.renew.arguments), .needs = "sign_in.lasting"},
    {"sign_in.renew.input", TEXTS(sign_in.renew.input), .needs = "sign_in.renew.arguments"},
    {"sign_in.renew.done", TEXT(sign_in.renew.done), .needs = "sign_in.renew.arguments"},
    {"sign_in.renew.seconds_before", SECONDS(sign_in.renew.seconds_before), .needs = "sign_in.renew.arguments"},
    {"sign_in.state_key", TEXT(sign_in.state_key), BUILT_IN_ONLY},
    {"sign_in.state_account", TEXT(sign_in.state_account), BUILT_IN_ONLY},
    {"sign_in.stamp", TEXT(sign_in.stamp)},
    {"sign_in.kept", TEXT(sign_in.kept)},
    {"sign_in.by_provider", SWITCH(sign_in.by_provider)},
    {"sign_in.keychain_service", TEXT(sign_in.keychain_service), .needs = "sign_in.file"},
    {"sign_in.key_service", TEXT(sign_in.key_service), BUILT_IN_ONLY},
    {"sign_in.command", TEXT(sign_in.command)},
    {"sign_in.headless_flag", TEXT(headless_login)},
    {"sign_in.headless_mcp_flag", TEXT(headless_mcp_login)},
    {"sign_in.sign_out", TEXT(sign_in.sign_out), .needs = "sign_in.command"},
    {"sign_in.sign_outs", .type = FIELD_UNUSED},
    {"sign_in.never_revoke", .type = FIELD_UNUSED},

    {"setup.files", TEXTS(setup.files), .shape = &pattern_shape},
    {"setup.home_folders", TEXTS(setup.home_folders), .shape = &shared_folder_shape},
    {"setup.settings", TEXTS(setup.settings), .shape = &pattern_shape},
    {"setup.has_comments", SWITCH(setup.has_comments)},
    {"setup.state", TEXT(setup.state), .shape = &path_shape, BUILT_IN_ONLY},
    {"setup.project_settings", TEXTS(setup.project_settings), .shape = &path_shape},
    {"setup.project_variable", TEXT(setup.project_variable), .shape = &variable_shape},
    {"setup.instructions", TEXTS(setup.instructions), .shape = &pattern_shape},
    {"setup.project_instructions", TEXTS(setup.project_instructions), .shape = &path_shape},
    {"setup.guarding_hooks", TEXTS(setup.guarding_hooks)},
    {"setup.variable_marks", TEXTS(setup.variable_marks)},
    {"setup.file_mark", TEXT(setup.file_mark)},
    {"setup.keys", ROWS(setup.keys, SetupKey, setup_key_fields)},
    {"setup.provider.url", TEXT(setup.provider.url), .needs = "setup.provider.key_variable"},
    {"setup.provider.key_variable", TEXT(setup.provider.key_variable), .needs = "setup.provider.chosen"},
    {"setup.provider.chosen", TEXT(setup.provider.chosen), .needs = "setup.provider.url"},
    {"setup.plugins.folder", TEXT(setup.plugins.folder), .shape = &path_shape},
    {"setup.plugins.retired", TEXT(setup.plugins.retired), .shape = &path_shape},
    {"setup.plugins.files", TEXTS(setup.plugins.files), .shape = &path_shape},
    {"setup.plugins.root_variables", TEXTS(setup.plugins.root_variables), .shape = &variable_shape},

    {"transcripts.folder", TEXT(transcripts), .shape = &path_shape},
    {"transcripts.folder_key", TEXT(transcripts_folder_key), .needs = "transcripts.folder"},
    {"transcripts.by_project", SWITCH(transcripts_by_project), BUILT_IN_ONLY},
    {"transcripts.file_history", TEXT(file_history), .shape = &path_shape, BUILT_IN_ONLY},
    {"transcripts.worktrees", TEXT(worktrees), .shape = &path_shape, BUILT_IN_ONLY},
    {"transcripts.worktree_options", TEXTS(worktree_options), BUILT_IN_ONLY},

    {"variables.own", TEXTS(variables)},
    {"variables.sign_in", TEXTS(key_variables), .shape = &variable_shape},
    {"variables.secret", TEXTS(secret_variables), .shape = &variable_shape},
    {"variables.host_only", TEXTS(host_only_variables)},
    {"variables.fixed", TEXTS(fixed_variables), .shape = &assignment_shape},

    {"network.server", TEXT(server), .shape = &server_shape},
    {"network.server_variable", TEXT(server_variable), .shape = &variable_shape, .needs = "network.server"},
    {"network.account_hosts", TEXTS(account_hosts), .shape = &host_shape},
    {"network.keys", ROWS(keys, AgentKey, key_fields), .needs = "network.server"},
    {"network.clouds", ROWS(clouds, Cloud, cloud_fields)},

    {"editor.locks", TEXT(editor.locks), BUILT_IN_ONLY},
    {"editor.header", TEXT(editor.header), BUILT_IN_ONLY},
    {"editor.port_variable", TEXT(editor.port_variable), BUILT_IN_ONLY},

    {"resume.word", TEXT(resume_word)},
    {"resume.heading", TEXT(resume_heading), BUILT_IN_ONLY},
    {"resume.leads", TEXTS(resume_leads), .shape = &lead_shape, .needs = "resume.word"},

    {"server_settings.cache", TEXT(server_settings.cache), BUILT_IN_ONLY},
    {"server_settings.option", TEXT(server_settings.option), BUILT_IN_ONLY},
    {"server_settings.ours", TEXT(server_settings.ours), BUILT_IN_ONLY},

    {"arguments.yolo", TEXT(yolo_flag)},
    {"arguments.batch", TEXTS(batch_words)},
    {"arguments.background", TEXTS(background_flags), .needs = "arguments.batch"},
    {"arguments.management", TEXTS(management)},
    {"arguments.permission_keys", TEXTS(permission_keys)},
    {"arguments.own_sandbox.off", TEXTS(own_sandbox.off), BUILT_IN_ONLY},
    {"arguments.own_sandbox.also_off", TEXTS(own_sandbox.also_off), BUILT_IN_ONLY},
    {"arguments.options", ROWS(options, AgentOption, option_fields)},
    {0},
};
