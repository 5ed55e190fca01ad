/* Settings: one table row drives parsing, validation, help and the example file. */
#pragma once

#include "sagent/agents/agents.h"
#include "sagent/base/error.h"

#define NO_BREAK_SPACE "\xc2\xa0"

typedef enum {
    SET_MEMORY_LIMIT,
    SET_CPU_LIMIT,
    SET_PIDS_LIMIT,
    SET_PIDS_LIMIT_NESTED,
    SET_ENGINE,
    SET_ENGINE_TIMEOUT,
    SET_YOLO,
    SET_DOCKER,
    SET_RUNTIME,
    SET_APPARMOR,
    SET_SYSCALLS,
    SET_GPUS,
    SET_NETWORK,
    SET_NETWORK_ALLOW,
    SET_SHARED_NETWORK,
    SET_READ_ONLY,
    SET_GUARD,
    SET_CHECKPOINT,
    SET_CHECKPOINT_LIMIT,
    SET_REBUILDABLE,
    SET_HIDE,
    SET_PROTECT,
    SET_PRIVATE_DIRS,
    SET_DROP_DIR,
    SET_EXTRA_MOUNTS,
    SET_ALLOW_HOME,
    SET_SKIP_SHARE_CHECK,
    SET_ENV,
    SET_HOME,
    SET_VOLUME_SUFFIX,
    SET_SIGN_IN,
    SET_CREDENTIALS,
    SET_SECRETS,
    SET_GIT_PROTOCOL,
    SET_SESSIONS,
    SET_AGENT_CONFIG,
    SET_SKIP_HOOKS,
    SET_BRIEF,
    SET_AI_ATTRIBUTION,
    SET_WORKSPACE_SCOPE,
    SET_CLIPBOARD,
    SET_DESKTOP,
    SET_HOST_MCP,
    SET_PORTS,
    SET_HOST_PORTS,
    SET_SSH_AGENT,
    SET_ON_HANGUP,
    SET_BASE_IMAGE,
    SET_APT_MIRROR,
    SET_APT_PACKAGES,
    SET_CA_BUNDLE,
    SET_BUILDKIT_ARCHIVE,
    SET_CLAUDE_VERSION,
    SET_CODEX_VERSION,
    SET_NODE_VERSION,
    SET_PYTHON_VERSION,
    SET_GO_VERSION,
    SET_RUST_VERSION,
    SET_JAVA_VERSION,
    SET_TOOLS,
    SET_DOCKERFILE,
    SET_SETUP,
    SETTING_COUNT
} SettingId;

/* The settings that take one of a few words. A row's `choices` gives the word for each member. The order is
 * stored in run.json, and tells which choice is the tighter: see Confinement and ProjectRule. */
enum { CHOICE_UNSET = -1 };
typedef enum { NETWORK_OPEN, NETWORK_INTERNET, NETWORK_ALLOWLIST, NETWORK_NONE } NetworkMode;
typedef enum { HOME_PROJECT, HOME_SHARED } HomeMode;
typedef enum { SIGN_IN_HOST, SIGN_IN_SANDBOX } SignInMode;
typedef enum { CREDENTIALS_COPY, CREDENTIALS_AGENT, CREDENTIALS_BROKER, CREDENTIALS_NONE } CredentialsMode;
typedef enum { GIT_PROTOCOL_UNSET = CHOICE_UNSET, GIT_PROTOCOL_HTTPS, GIT_PROTOCOL_SSH } GitProtocol;
typedef enum { SESSIONS_OFF, SESSIONS_TRANSCRIPTS, SESSIONS_ALL } SessionsMode;
typedef enum { SCOPE_CWD, SCOPE_REPO } WorkspaceScope;
typedef enum { DESKTOP_NOTIFY, DESKTOP_LINKS, DESKTOP_IDE } DesktopPart;
typedef enum { HANGUP_STOP, HANGUP_DETACH } HangupAction;

/* The words of SAGENT_SYSCALLS. */
typedef enum {
    SYSCALLS_NAMESPACES,
    SYSCALLS_PERF,
    SYSCALLS_BPF,
    SYSCALLS_IO_URING,
    SYSCALLS_USERFAULTFD,
    SYSCALLS_KEYRING,
    SYSCALLS_NUMA,
    SYSCALLS_PROCESSES,
    SYSCALLS_FANOTIFY,
    SYSCALLS_SOCKETS,
    SYSCALLS_PERSONALITY,
    SYSCALLS_ALL
} SyscallGroup;

typedef struct {
    const char *text;   /* in its usual spelling; "" when unset */
    int64_t number;     /* bytes, thousandths of a CPU, a count, 0 or 1, or a choice's enum */
    StrVec items;       /* of a list */
    const char *origin; /* "FILE:LINE", "environment" or the option; NULL for the default */
    bool emptied;       /* the list was given "none" */
} Value;

/* How a setting confines the sandbox, for deciding whether a running one is tight enough. */
typedef enum { NOT_CONFINING, LOWER_IS_TIGHTER, HIGHER_IS_TIGHTER, FEWER_IS_TIGHTER, MUST_MATCH } Confinement;

/* What a project's .sagent.conf may do with a setting. "Widens" is what `sagent trust` marks. */
typedef enum {
    PROJECT_UNSTATED,        /* a mistake in the table, which a test finds */
    PROJECT_NEVER,           /* it picks what the host runs or believes, or it is personal */
    PROJECT_FREELY,          /* it has no bearing on access */
    PROJECT_AT_MOST,         /* more than the default widens; never more than the user set */
    PROJECT_AT_LEAST,        /* less than the default widens; never less than the user set */
    PROJECT_ADDS_ACCESS,     /* each item widens; none is added to a list that the user began with "none" */
    PROJECT_ADDS_PROTECTION, /* it never takes from the user's items, by "none" or "!" */
    PROJECT_COMMAND,         /* it runs in the sandbox, for a launch in the project's own folder */
    PROJECT_BUILD_FILE,      /* it names a file of the project's, which is approved and stored with it */
} ProjectRule;

typedef struct Setting Setting;

/* Parses a value, or one item of a list, into `text` and `number`. */
typedef bool ValueParser(const Setting *setting, const char *text, Value *value, Error *err);

struct Setting {
    const char *name;
    const char *fallback; /* "" when the setting is optional */
    ValueParser *parse;
    const char *help;
    const char *list_separators; /* NULL unless it is a list */
    const char *const *choices;
    const char *example;
    Confinement confinement;
    ProjectRule project;
    /* Other settings: if the user has changed one, a project cannot widen this one. */
    const char *const *blocked_by;
};

extern const Setting settings_table[SETTING_COUNT];

typedef struct {
    Value values[SETTING_COUNT];
    const char *file;
    const char *project;      /* the folder whose approved .sagent.conf is in force, or NULL */
    bool project_changed;     /* its files are there, and differ from the approved ones */
    StrVec project_variables; /* the items of SAGENT_ENV that it added */
    StrVec warnings;
} Settings;

/* A setting given on the command line. */
typedef struct {
    const char *key, *value, *origin;
    bool is_item; /* one list item, commas and all */
} Override;
typedef LIST_OF(Override) Overrides;

/* Letter case is ignored. The error suggests a near name. */
bool setting_find(const char *name, SettingId *id, Error *err);

/* Checks `text` and applies it on top of what `value` holds: lists add up, the rest is replaced. */
bool setting_apply(SettingId id, const char *text, Value *value, Error *err);

/* The value for display: variables in SAGENT_ENV appear by name alone. */
const char *setting_shown(const Settings *settings, SettingId id);

/* The words that a setting takes, for completion; empty when its value is free text. */
StrVec setting_suggestions(SettingId id);

/* An item of SAGENT_EXTRA_MOUNTS. */
typedef struct {
    const char *path;
    bool writable;
} MountSpec;
MountSpec mount_spec(const char *text);

Settings settings_defaults(void);

/* The release or tag of the agent to install. */
const char *setting_agent_version(const Settings *settings, const Agent *agent);

/* Where the user's own agents are described: beside the settings file. */
const char *settings_agents_folder(void);

/* The folders that have a [project] section or an approved .sagent.conf. */
StrVec settings_projects(void);

/* The file in effect, whether or not it exists. */
const char *settings_path(void);

/* Defaults, the file, the project's approved one, the environment and the overrides. `workspace` may be NULL.
 * On failure `settings` is still usable. */
bool settings_load(const Agent *agent, const char *workspace, const Overrides *overrides, Settings *settings,
                   Error *err);

/* Sets a key in the file, or removes it when `value` is NULL; in a project's section when `project`
 * is given. With `append`, the value is added to the list that the section has. */
typedef struct {
    const char *key, *value, *project;
    bool append;
} SettingEdit;
bool settings_edit(const SettingEdit *edit, Error *err);

/* The items of a list in the one section that this edit would change. */
bool settings_written_items(const SettingEdit *edit, StrVec *items, Error *err);

static inline const char *setting_text(const Settings *settings, SettingId id)
{
    return settings->values[id].text;
}

static inline int64_t setting_number(const Settings *settings, SettingId id)
{
    return settings->values[id].number;
}

static inline bool setting_on(const Settings *settings, SettingId id)
{
    return settings->values[id].number != 0;
}

/* For a path or a version, which the word "none" turns off. */
static inline bool setting_is_none(const Settings *settings, SettingId id)
{
    return str_eq(settings->values[id].text, "none");
}

/* Each choice is read through its own type, so that the compiler warns of a comparison
 * with another's member. */
#define CHOICE_READER(type, name, id)                 \
    static inline type name(const Settings *settings) \
    {                                                 \
        return (type)settings->values[id].number;     \
    }
CHOICE_READER(NetworkMode, setting_network, SET_NETWORK)
CHOICE_READER(HomeMode, setting_home, SET_HOME)
CHOICE_READER(SignInMode, setting_sign_in, SET_SIGN_IN)
CHOICE_READER(CredentialsMode, setting_credentials, SET_CREDENTIALS)
CHOICE_READER(GitProtocol, setting_git_protocol, SET_GIT_PROTOCOL)
CHOICE_READER(SessionsMode, setting_sessions, SET_SESSIONS)
CHOICE_READER(WorkspaceScope, setting_workspace_scope, SET_WORKSPACE_SCOPE)
CHOICE_READER(HangupAction, setting_on_hangup, SET_ON_HANGUP)

static inline const StrVec *setting_list(const Settings *settings, SettingId id)
{
    return &settings->values[id].items;
}

static inline bool setting_shares(const Settings *settings, DesktopPart part)
{
    return strings_have(setting_list(settings, SET_DESKTOP)->items, settings_table[SET_DESKTOP].choices[part]);
}

/* Whether the agent's own sign-in and keys enter the sandbox. */
static inline bool credentials_let_agent_in(CredentialsMode mode)
{
    return mode == CREDENTIALS_COPY || mode == CREDENTIALS_AGENT;
}

/* Whether the gate holds gh's token. */
static inline bool credentials_are_brokered(CredentialsMode mode)
{
    return mode == CREDENTIALS_AGENT || mode == CREDENTIALS_BROKER;
}

/* Whether the user set it. If it then cannot be applied, the launch stops; a default only causes a warning. */
static inline bool setting_chosen(const Settings *settings, SettingId id)
{
    return settings->values[id].origin != NULL;
}
