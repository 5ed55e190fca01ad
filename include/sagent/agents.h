/* The agents, as rows of data. Lists are NULL-terminated. */
#pragma once

#include "sagent/str.h"

/* An API key that the broker can hold, and how its server wants it. */
typedef struct {
    const char *variable, *header, *scheme;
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
} SignIn;

typedef struct {
    const char *name;    /* its own command, and the word after `sagent` */
    const char *title;   /* as people write it */
    const char *wrapper; /* our name for it, and its section in the settings */
    const char *package; /* on npm */

    const char *config_variable; /* names its configuration folder */
    const char *config_volume;
    const char *config_mount;
    const char *host_folder; /* its default, under the home folder */

    SignIn sign_in;
    /* Revoking a copied token would sign the host out. */
    struct {
        const char *name, *value;
    } never_revoke;               /* a variable that prevents it */
    const char *const *sign_outs; /* subcommands that do it regardless, and that work with no network */

    const char *const *setup; /* patterns for the user's own files in the configuration folder */
    const char *transcripts, *file_history;
    bool transcripts_by_project;

    const char *const *secret_variables; /* passed on when set */
    const char *const *plain_variables;

    bool needs_display; /* it reads the X11 clipboard itself, not through a tool */

    const char *server, *server_variable; /* its model's URL, and the variable that changes it */

    const char *const *account_hosts; /* what it needs besides, to sign in and use a subscription */
    const Cloud *clouds;              /* ends with a NULL selector; may be NULL */
    const AgentKey *keys;             /* in order of precedence; ends with a NULL variable */

    const char *resume_word;              /* followed by a conversation's id */
    const char *const *options_to_resume; /* take a value, and still apply to a resumed conversation */

    /* An organisation's settings, from the agent's server, displace the system-wide file that we write. */
    struct {
        const char *cache;         /* where it keeps them, in its configuration folder; may be NULL */
        const char *option, *ours; /* how our file is named on its command line instead */
    } server_settings;

    const char *yolo_flag;
    const char *const *permission_flags; /* the user has chosen a mode: ours would override or clash */
    const char *const *management;       /* subcommands that start no conversation themselves */
    const char *const *global_options;   /* take a value, and may stand before any subcommand */
    const char *headless_login;     /* the flag that lets its `login` work without a browser; may be NULL */
    const char *headless_mcp_login; /* the same for `mcp login` */
} Agent;

enum { AGENT_CLAUDE, AGENT_CODEX, AGENT_COUNT };
extern const Agent agents[AGENT_COUNT];

/* NULL when there is none. */
const Agent *agent_named(const char *name);
const Agent *agent_of_wrapper(const char *wrapper);

/* The agent's command line for the user's arguments. */
StrVec agent_command(const Agent *agent, const StrVec *arguments, bool yolo, bool has_server_settings);

/* Whether the arguments hold one of its `sign_outs`. */
bool agent_signs_out(const Agent *agent, const StrVec *args);

/* The arguments that resume a conversation: the options that still apply, and no prompt. */
StrVec agent_resume_args(const Agent *agent, const StrVec *args, const char *conversation);
