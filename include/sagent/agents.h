/* The agents, as rows of data. Lists are NULL-terminated. */
#pragma once

#include "sagent/str.h"

typedef struct {
    const char *name;    /* its own command, and the word after `sagent` */
    const char *title;   /* as people write it */
    const char *wrapper; /* our name for it, and its section in the settings */
    const char *package; /* on npm */

    const char *config_variable; /* names its configuration folder */
    const char *config_volume;
    const char *config_mount;

    const char *const *secret_variables; /* passed on when set */
    const char *const *plain_variables;

    const char *yolo_flag;
    const char *const *permission_flags; /* the user has chosen a mode: ours would override or clash */
    const char *const *management;       /* subcommands that run no model */
} Agent;

enum { AGENT_CLAUDE, AGENT_CODEX, AGENT_COUNT };
extern const Agent agents[AGENT_COUNT];

/* NULL when there is none. */
const Agent *agent_named(const char *name);
const Agent *agent_of_wrapper(const char *wrapper);

/* The agent's command line for the user's arguments. */
StrVec agent_command(const Agent *agent, const StrVec *args, bool yolo);
