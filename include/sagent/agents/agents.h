/* The agents, as read from their descriptions. docs/agents.md has the format, and src/agents/format.c says
 * which key fills which member. Whatever a description leaves out is NULL or false. A list of texts ends with
 * NULL, and a list of structs with one that is zeroed. Patterns are the shell's. */
#pragma once

#include "sagent/base/error.h"
#include "sagent/base/str.h"

/* The network. */

/* An API key that the broker can hold, and how its server wants it. */
typedef struct {
    const char *variable, *header, *scheme;
    const char *server, *server_variable; /* the agent's own, unless the key is for another */
} AgentKey;

/* A cloud that serves the agent's model in place of its own server. The first that fits is used. */
typedef struct {
    const char *selector;                /* the variable that turns it on */
    const char *const *region_variables; /* in order of precedence */
    const char *default_region;
    const char *const *regions; /* those that it is for; NULL for any */
    const char *const *hosts;   /* REGION stands for the region */
} Cloud;

/* The sign-in. */

typedef struct {
    const char *file;
    const char *folder; /* of that file, below the home folder; NULL for the configuration folder */
    bool by_provider;   /* each member of the file is a sign-in of its own */

    /* Places in its JSON, as keys joined by dots. */
    const char *const *tokens; /* it is valid when one of these is there */
    const char *expiry;        /* when the short-lived token ends */
    const char *stamp;         /* a time, by which the newer of two sign-ins is told */
    const char *kept;          /* an object with sign-ins to other servers */

    /* What is not lent. */
    const char *const *lasting; /* the keys of lasting tokens, at any depth */
    const char *stand_in;       /* takes their place; without it they are left out */

    /* How the agent's program renews the short-lived token. */
    struct {
        const char *const *arguments, *const *input;
        const char *done; /* its input stays open until it prints this */
        int seconds_before;
    } renew;

    /* In the file that `setup.state` names. */
    const char *state_key, *state_account; /* a bare API key, and who is signed in */

    /* In the macOS keychain. */
    const char *keychain_service; /* has the same JSON */
    const char *key_service;      /* has a bare API key */

    const char *command, *sign_out; /* the arguments that sign the agent in, and out */
} SignIn;

/* The command line. */

typedef enum { VALUES_NONE, VALUES_ONE, VALUES_MANY } OptionValues;

typedef enum {
    PATH_NONE,
    PATH_READ,     /* a file or folder that the agent reads */
    PATH_WRITTEN,  /* a file that it makes */
    PATH_WORKED_IN /* a folder that it may change */
} OptionPath;

typedef enum {
    PERMISSIONS_UNTOUCHED,
    PERMISSIONS_CHOSEN,  /* the user wants checks, which `yolo_flag` would override */
    PERMISSIONS_IN_VALUE /* the same if the value, or its file, has one of `permission_keys` */
} OptionPermissions;

/* One of the agent's own options that sagent must understand. */
typedef struct {
    const char *const *names;
    OptionValues takes;
    OptionPath path;
    OptionPermissions permissions;
    bool lasts;     /* it still applies to a resumed conversation */
    bool is_global; /* it may stand before any subcommand */
    bool splits_at_commas;

    bool is_settings;           /* its value names a settings file */
    const char *profile_suffix; /* with this added, it names one in the configuration folder */

    const char *const *model_servers; /* those on the loopback that it makes the agent use */
    const char *model_url_key;        /* in its value, what comes before a model's URL */
} AgentOption;

/* The user's set-up. */

/* What a key of an agent's settings holds. */
typedef enum {
    KEY_SHELL_COMMAND, /* a line for a shell; or an object with that as `command`, unless it has `args` too */
    KEY_COMMAND,       /* a program, a list of words, or an object with `command` and `args` */
    KEY_MCP_SERVER,    /* such an object, under the name that SAGENT_HOST_MCP knows it by */
    KEY_FILE,          /* a file or a folder */
    KEY_SETTINGS_FILE, /* a file with more settings */
    KEY_VARIABLE,      /* a variable's name, or an object with that as `name` */
    KEY_EXPANDED,      /* texts, at any depth, in which a name after one of `variable_marks` is a variable */
    KEY_URL,
    KEY_MODEL_URL,
    KEY_PROVIDER, /* a server for the model, with the members that ProviderKeys names */
    KEY_PLUGIN,   /* the key is NAME@MARKET; the value is false, or has `enabled` false, for one that is off */
    KEY_WORK_FOLDER, /* another folder that the agent works in */
    KEY_UNUSABLE,    /* what cannot work in a sandbox, and is taken out */
    KEY_KIND_COUNT
} KeyKind;

typedef struct {
    const char *path; /* keys joined by dots: * is any member or item, and PROJECT the project's path */
    KeyKind kind;
    const char *what; /* for messages; # stands for the key that the first * matched */
    bool secret;      /* it holds or fetches one, so SAGENT_CREDENTIALS may take it out */
    const char *only; /* it is taken out only when it has this value */
} SetupKey;

typedef struct {
    const char *url, *key_variable; /* in a provider */
    const char *chosen;             /* at the top of the settings: names the provider in use */
} ProviderKeys;

typedef struct {
    const char *folder;                /* holds each as MARKET/NAME/VERSION */
    const char *retired;               /* a file that marks a version as unused */
    const char *const *files;          /* a plugin's settings */
    const char *const *root_variables; /* tell a command where its plugin is */
} Plugins;

typedef struct {
    /* Patterns below the configuration folder. */
    const char *const *files;        /* what is copied from its top */
    const char *const *settings;     /* the JSON and TOML files that have `keys` */
    const char *const *instructions; /* the files in which @PATH imports another */

    /* Below the home folder. */
    const char *const *home_folders; /* copied too */
    const char *state;               /* more settings; `config_variable` moves it into its folder */

    /* Below a project. */
    const char *const *project_settings, *const *project_instructions;
    const char *project_variable; /* tells a command where the project is */

    /* What the settings hold. */
    const SetupKey *keys;
    bool has_comments;                 /* the JSON may have comments, and a comma after a last item */
    const char *const *variable_marks; /* what comes before a variable's name */
    const char *file_mark;             /* and before a path, up to }, whose file is read in its place */
    const char *const *guarding_hooks; /* the events whose hooks can refuse what the agent does */
    ProviderKeys provider;
    Plugins plugins;
} AgentSetup;

/* Files of a project that can make a tool start a command by itself. */
typedef struct {
    const char *const *files; /* patterns */
    const char *const *keys;  /* patterns for the top-level keys that do; NULL if the whole file is code */
} CommandFile;

/* A hook by which the agent tells what it is doing. */
typedef struct {
    const char *hook, *matcher;
    const char *means; /* an EVENT_ of sagent/base/sandbox.h */
} ActivityHook;

/* The agent as a whole. */

typedef struct {
    /* Its names. */
    const char *name;    /* its own command, and the word after `sagent` */
    const char *title;   /* as people write it */
    const char *wrapper; /* a name of sagent's binary that runs it */
    const char *command; /* what the user types to run it */
    const char *section; /* in the settings */
    bool is_default;     /* `sagent` means this one when it is given none */

    /* Where it is described. */
    const char *file;    /* the user's description; NULL for a built-in agent */
    const char *adapter; /* code for what a description cannot say */

    /* How it is installed. */
    const char *package, *version; /* on npm */
    const char *version_setting;   /* takes the place of `version` */
    bool in_image;                 /* the shared image has it; any other gets a layer of its own */
    bool needs_display;            /* it reads the X11 clipboard itself, not through a tool */

    /* Its configuration folder, which in the sandbox is a volume. */
    const char *host_folder;         /* the default, below the home folder */
    const char *const *more_folders; /* others there that lead to the same volume */
    const char *config_variable;     /* names the folder */
    const char *home_variable;       /* on the host, stands in for the home folder */
    const char *config_volume, *config_mount;

    /* Signing in. */
    SignIn sign_in;
    const char *headless_login, *headless_mcp_login; /* flags for `login` and `mcp login` with no browser */

    /* What it obeys. */
    AgentSetup setup;
    const char *const *acted_on; /* patterns for the files of a project that it obeys on the host */
    const CommandFile *command_files;
    struct {
        const char *cache;         /* their file, in the configuration folder */
        const char *option, *ours; /* how our file is then named on the command line */
    } server_settings;             /* an organisation's, which displace our system-wide file */

    const ActivityHook *activity_hooks; /* its adapter installs them */

    struct {
        const char *locks;  /* the folder, in the configuration folder, where editors announce themselves */
        const char *header; /* in which it sends an editor's token */
        const char *port_variable; /* that an editor sets in its terminal */
    } editor;

    /* Its conversations. */
    const char *transcripts, *file_history; /* folders in the configuration folder that the host shares */
    bool transcripts_by_project;
    const char *transcripts_folder_key;  /* near the start of each, this JSON key names the folder worked in */
    const char *worktrees;               /* where in a repository it makes its own */
    const char *const *worktree_options; /* those that take such a worktree's name */

    /* Resuming one. The advice that it prints on exit has either a heading or a lead. */
    const char *resume_word;         /* the argument before the id */
    const char *resume_heading;      /* the line above the advice; a hook tells the id */
    const char *const *resume_leads; /* the words before the id */

    /* Its variables. */
    const char *const *variables;           /* patterns for all of its own */
    const char *const *host_only_variables; /* patterns for those of them that stay on the host */
    const char *const *key_variables;       /* each signs it in */
    const char *const *secret_variables;    /* other secrets, whose names do not tell */
    const char *const *fixed_variables;     /* NAME=VALUE, set inside */

    /* Its servers. */
    const char *server, *server_variable; /* its model's URL, and the variable that changes it */
    const char *const *account_hosts;     /* what it needs besides, to sign in and use a subscription */
    const Cloud *clouds;
    const AgentKey *keys; /* in order of precedence; never NULL */

    /* Its arguments. */
    const AgentOption *options;
    const char *const *management;       /* subcommands that start no conversation themselves */
    const char *const *batch_words;      /* options and subcommands with which it needs no terminal */
    const char *const *background_flags; /* these leave the task to a daemon, which ends with the sandbox */

    /* Its prompts. */
    const char *yolo_flag;              /* turns them off */
    const char *const *permission_keys; /* in an option's value, these choose permissions */
    struct {
        const char *const *off;      /* the option and value that turn it off */
        const char *const *also_off; /* other words that do, besides `yolo_flag` */
    } own_sandbox;                   /* one that needs user namespaces */
} Agent;

typedef LIST_OF(Agent) Agents;

/* Which agents there are. */

/* Reads the built-in descriptions. Call it once, before any other of these and outside every POOL_SCOPE. */
void agents_start(void);
void agents_add_built_in(const Agent *agent);

/* In order of name. */
const Agents *agents_built_in(void);
const Agent *agent_default(void);

/* NULL unless it is built in. */
const Agent *agent_named(const char *name);
const Agent *agent_of_wrapper(const char *wrapper);

/* A user's own are NAME.json in `folder`. Only these read them, so that a broken one stops no other. */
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

/* What a description says of a variable, or of the user's arguments. */

typedef enum { VARIABLE_FOREIGN, VARIABLE_PLAIN, VARIABLE_SECRET } VariableKind;
VariableKind agent_variable_kind(const Agent *agent, const char *name);

/* Whether any of the patterns matches. They are the shell's, so * stops at a slash. */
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

/* Replaces one of its `background_flags` with the first of its `batch_words`. False if there was none. */
bool agent_take_background_flag(const Agent *agent, StrVec *args);

bool agent_asks_for_checks(const Agent *agent, const StrVec *args);
bool agent_text_sets_permissions(const Agent *agent, const char *text);
bool agent_uses_own_sandbox(const Agent *agent, const StrVec *command);

/* An editor that is given sagent as a wrapper puts the path of its own copy of the agent first. */
StrVec agent_args_unwrapped(const Agent *agent, const StrVec *args);

/* Whether the arguments are these subcommands, such as "auth login", and no further one. `words` may be NULL.
 */
bool agent_is_told(const Agent *agent, const StrVec *args, const char *words);

/* The arguments that resume a conversation: the options that still apply, and no prompt. */
StrVec agent_resume_args(const Agent *agent, const StrVec *args, const char *conversation);
