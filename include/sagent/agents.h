/* The agents, as read from their descriptions; docs/agents.md has the format. Lists are NULL-terminated, and
 * what a description leaves out is NULL. */
#pragma once

#include "sagent/error.h"
#include "sagent/str.h"

/* An API key that the broker can hold, and how its server wants it. */
typedef struct {
    const char *variable, *header, *scheme;
    const char *server, *server_variable; /* the agent's own, unless the key is for another */
} AgentKey;

/* A cloud that serves the agent's model in place of its own server. */
typedef struct {
    const char *selector;                /* the variable that turns it on */
    const char *const *region_variables; /* in order of precedence */
    const char *default_region;
    const char *const *regions; /* those that this row is for; NULL for any. The first row that fits is used */
    const char *const *hosts;   /* REGION stands for the region */
} Cloud;

/* Where an agent keeps its sign-in. Paths into the JSON are keys joined by dots. */
typedef struct {
    const char *file;
    const char *keychain_service; /* on macOS; may be NULL */
    const char *const *tokens;    /* it is valid when one of these is there */
    const char *stamp;            /* later in a newer copy */
    const char *kept;             /* an object whose members outlive a newer copy; may be NULL */
    const char *key_service; /* where the keychain has the bare API key of a Console sign-in; may be NULL */
    const char *folder;      /* on the host, below the home folder, unless it is the configuration folder */
    bool by_provider;        /* each member of the file is a sign-in of its own */
    const char *command;     /* the agent's arguments that sign it in */
} SignIn;

/* One of the agent's own options that sagent must understand. */
typedef struct {
    const char *const *names;
    enum { VALUES_NONE, VALUES_ONE, VALUES_MANY } takes;
    enum {
        PATH_NONE,
        PATH_READ,     /* a file or folder that it reads */
        PATH_WRITTEN,  /* a file that it makes */
        PATH_WORKED_IN /* a folder that it may change */
    } path;
    enum {
        PERMISSIONS_UNTOUCHED,
        PERMISSIONS_CHOSEN,  /* the user wants checks: our flag would override them, or clash */
        PERMISSIONS_IN_VALUE /* the same if the value, or the file that it names, has one of `permission_keys`
                              */
    } permissions;
    bool lasts;     /* it still applies to a resumed conversation */
    bool is_global; /* it may stand before any subcommand */
    bool splits_at_commas;
    bool is_settings;                 /* the file that it names has the keys of the agent's settings */
    const char *const *model_servers; /* on the loopback, which it makes the agent use */
    const char *model_url_key;        /* in its value, what comes before the URL of the model's server */
    const char
        *profile_suffix; /* with this added, the value names a settings file in the configuration folder */
} AgentOption;

/* What a key of an agent's settings holds. */
typedef enum {
    KEY_SHELL_COMMAND, /* a line for a shell; or an object with that as `command`, unless it has `args` too */
    KEY_COMMAND,       /* a program, a list of words, or an object with `command` and `args` */
    KEY_FILE,          /* a file or a folder */
    KEY_SETTINGS_FILE, /* a file with more settings */
    KEY_VARIABLE,      /* a variable's name, or an object with that as `name` */
    KEY_EXPANDED,      /* texts, at any depth, in which a name after one of `variable_marks` is a variable */
    KEY_URL,
    KEY_MODEL_URL,
    KEY_PROVIDER, /* a server for the model, with the members that ProviderKeys names */
    KEY_PLUGIN,   /* the key is NAME@MARKET; the value is false, or has `enabled` false, for one that is off */
    KEY_UNUSABLE, /* what cannot work in a sandbox, and is taken out */
    KEY_KIND_COUNT
} KeyKind;

typedef struct {
    const char *path; /* keys joined by dots: * is any member or item, and PROJECT the project's path */
    KeyKind kind;
    const char *what; /* for messages; # stands for the key that the first * matched */
    bool secret;      /* it holds or fetches one, so SAGENT_CREDENTIALS may take it out */
    bool verbatim;    /* the agent remembers the user's approval by its text, so no path in it is rewritten */
    const char *only; /* the row is for this value alone; may be NULL */
} SetupKey;

typedef struct {
    const char *url, *key_variable; /* in a provider */
    const char *chosen;             /* at the top of the settings: names the provider in use */
} ProviderKeys;

/* Where the user's set-up is. Paths and patterns are below the configuration folder, unless noted. */
typedef struct {
    const char *const *files;            /* patterns for the files and folders to copy, at its top */
    const char *const *home_folders;     /* more folders, below the home folder */
    const char *const *settings;         /* patterns for the JSON and TOML files that have `keys` */
    const char *state;                   /* one more, beside the default folder or in any other; may be NULL */
    const char *const *project_settings; /* the same below a project */
    const char *project_variable;        /* tells a command where the project is; may be NULL */
    const char *const *instructions;     /* patterns for the files in which @PATH imports another */
    const char *const *project_instructions;
    const char *const *guarding_hooks; /* the events whose hooks can refuse what the agent does */
    const SetupKey *keys;              /* ends with a NULL path */
    const char *const *variable_marks; /* in its settings, what comes before a variable's name */
    bool has_comments;                 /* its JSON may have comments, and a comma after a last item */
    ProviderKeys provider;
    struct {
        const char *folder;                /* holds each as MARKET/NAME/VERSION */
        const char *retired;               /* a file that marks a version as unused; may be NULL */
        const char *const *files;          /* a plugin's settings */
        const char *const *root_variables; /* tell a command where its plugin is */
    } plugins;
} AgentSetup;

typedef struct {
    const char *name;    /* its own command, and the word after `sagent` */
    const char *file;    /* a user's description; NULL for one that is built in */
    const char *title;   /* as people write it */
    const char *wrapper; /* a name of the binary that runs it; may be NULL */
    const char *command; /* what the user types to run it */
    const char *section; /* in the settings */
    const char *adapter; /* code for what a description cannot say; may be NULL */

    const char *package, *version; /* on npm */
    const char *version_setting;   /* takes the place of `version`; may be NULL */
    bool in_image;                 /* the shared image has it; any other gets a layer of its own */

    const char *config_variable; /* names its configuration folder; may be NULL */
    const char *config_volume;
    const char *config_mount;
    const char *host_folder;         /* its default, under the home folder */
    const char *home_variable;       /* on the host, stands in for the home folder; may be NULL */
    const char *const *more_folders; /* under the home folder; inside, they lead to its volume too */
    const char *const *acted_on;     /* patterns for the files of a project that it obeys on the host */

    SignIn sign_in;
    /* Revoking a copied token would sign the host out. */
    struct {
        const char *name, *value;
    } never_revoke;               /* a variable that prevents it */
    const char *const *sign_outs; /* subcommands that do it regardless, and that work with no network */

    AgentSetup setup;
    const char *transcripts, *file_history;
    bool transcripts_by_project;
    const char *worktrees;               /* where in a repository it makes its own; may be NULL */
    const char *const *worktree_options; /* those that take such a worktree's name */

    const char *const *key_variables; /* each signs it in */
    const char *const *variables;     /* patterns for all of its own */
    const char *const
        *session_variables; /* those among them that describe a session or installation on the host */

    const char *const *secret_variables; /* secrets whose names do not tell */
    const char *const *fixed_variables;  /* NAME=VALUE, set inside */

    bool needs_display; /* it reads the X11 clipboard itself, not through a tool */

    const char *server, *server_variable; /* its model's URL, and the variable that changes it */

    const char *const *account_hosts; /* what it needs besides, to sign in and use a subscription */
    const Cloud *clouds;              /* ends with a NULL selector; may be NULL */
    const AgentKey *keys;             /* in order of precedence; ends with a NULL variable */

    const char *resume_word;    /* followed by a conversation's id */
    const char *resume_heading; /* on exit, the line before its own advice on resuming; may be NULL */
    const char *const
        *resume_leads; /* in that advice, what comes before the id, if no hook tells it; may be NULL */

    /* An organisation's settings, from the agent's server, displace the system-wide file that we write. */
    struct {
        const char *cache;         /* where it keeps them, in its configuration folder; may be NULL */
        const char *option, *ours; /* how our file is named on its command line instead */
    } server_settings;

    const char *yolo_flag;
    const AgentOption *options; /* ends with NULL names */
    const char *const *permission_keys;
    /* A sandbox of its own, on unless `yolo_flag` is given, that needs user namespaces. */
    struct {
        const char *const *off;      /* the option and value that turn it off; NULL when it has none */
        const char *const *also_off; /* other words that do */
    } own_sandbox;
    const char *const *management;       /* subcommands that start no conversation themselves */
    const char *const *batch_words;      /* options and subcommands with which it needs no terminal */
    const char *const *background_flags; /* it would leave the task to a daemon, which ends with the sandbox */
    const char *headless_login;     /* the flag that lets its `login` work without a browser; may be NULL */
    const char *headless_mcp_login; /* the same for `mcp login` */
} Agent;

typedef LIST_OF(Agent) Agents;

/* Reads the built-in descriptions. Call it once, before any other of these and outside every POOL_SCOPE. */
void agents_start(void);

/* In order of name. The first is the one that `sagent` means when it is given none. */
const Agents *agents_built_in(void);

/* NULL unless it is built in. */
const Agent *agent_named(const char *name);
const Agent *agent_of_wrapper(const char *wrapper);

/* A user's own are NAME.json in `folder`. Only these functions read them, so that a broken one stops no other.
 */
StrVec agents_described_in(const char *folder); /* the files' names, without .json */
const char *agent_file(const char *folder, const char *name);
bool agent_exists(const char *folder, const char *name);
bool agent_has_section(const char *folder, const char *section);
bool agent_load(const char *folder, const char *name, const Agent **agent, Error *err);

/* The built-in ones, and those of the user's that can be read. */
Agents agents_all(const char *folder);

/* The built-in ones, and the user's own that this process was asked to run. */
const Agents *agents_in_use(void);
void agents_use(const Agent *agent);

/* Checks a description and fills in the agent, whose `name` and `file` are set. */
bool agent_parse(const char *text, Agent *agent, Error *err);
bool agent_name_is_valid(const char *name);

/* Those that have no wrapper have their volumes named and mounted like this. No name has a dot, so it is clear
 * where one ends. The root helper knows an agent's volume by its last word. */
#define AGENT_VOLUME_START "sagent-"
#define AGENT_VOLUME_END ".agent-config"
#define AGENT_MOUNTS "/sagent-config"

typedef enum { VARIABLE_FOREIGN, VARIABLE_PLAIN, VARIABLE_SECRET } VariableKind;
VariableKind agent_variable_kind(const Agent *agent, const char *name);

/* Whether any of a row's patterns matches. They are the shell's, so * stops at a slash. */
bool name_matches(const char *const *patterns, const char *name);

/* The agent's command line for the user's arguments. */
StrVec agent_command(const Agent *agent, const StrVec *arguments, bool yolo, bool has_server_settings);

/* An option with one of its values, which starts at `offset` in the argument at `index`. */
typedef struct {
    const AgentOption *option;
    const char *name, *value; /* the value is NULL for an option that takes none */
    size_t index, offset;
} OptionUse;
typedef LIST_OF(OptionUse) OptionUses;
OptionUses agent_option_uses(const Agent *agent, const StrVec *args);
const AgentOption *agent_option_named(const Agent *agent, const char *name);

bool agent_runs_in_batch(const Agent *agent, const StrVec *args);

/* Replaces one of its `background_flags` with the first of its `batch_words`, and tells whether there was one.
 */
bool agent_take_background_flag(const Agent *agent, StrVec *args);

bool agent_asks_for_checks(const Agent *agent, const StrVec *args);
bool agent_text_sets_permissions(const Agent *agent, const char *text);
bool agent_uses_own_sandbox(const Agent *agent, const StrVec *command);

/* An editor that is given sagent as a wrapper puts the path of its own copy of the agent first. */
StrVec agent_args_unwrapped(const Agent *agent, const StrVec *args);

/* Whether the arguments hold one of its `sign_outs`. */
bool agent_signs_out(const Agent *agent, const StrVec *args);

/* The arguments that resume a conversation: the options that still apply, and no prompt. */
StrVec agent_resume_args(const Agent *agent, const StrVec *args, const char *conversation);
