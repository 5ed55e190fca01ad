/* The commands. With main, they are the only code that picks an exit status. */
#pragma once

#include "sagent/settings/settings.h"

/* The command line, parsed. */
typedef struct {
    const Agent *agent; /* the first built-in one when the name `sagent` gave none */
    StrVec args;        /* for the agent, or for the command */
    StrVec flags;       /* the command's own, such as --json */
    StrVec options;     /* sagent's own, as they were typed */
    Overrides overrides;
    const char *copy;
    bool dry_run, detach;
} Invocation;

typedef int Command(const Invocation *call);
Command command_run, command_shell, command_version, command_build, command_dockerfile, command_config;
Command command_status, command_doctor, command_reset, command_reset_caches;
Command command_network, command_changes;
Command command_ps, command_stop, command_volumes, command_cleanup, command_update, command_check_update;
Command command_attach, command_restart, command_logs, command_report, command_ports;
Command command_tools, command_install;
Command command_init, command_trust, command_projects;

static inline bool has_flag(const Invocation *call, const char *flag)
{
    return strings_have(call->flags.items, flag);
}

/* NULL if it is not given. */
static inline const char *flag_value(const Invocation *call, const char *flag)
{
    const char *value = NULL;
    EACH (given, &call->flags)
        value = str_starts(*given, strf("%s=", flag)) ? str_after(*given, strf("%s=", flag)) : value;
    return value;
}

/* Prints the error and returns the status; after a stop signal, returns 128 + that signal quietly. */
int exit_with(int status, const Error *err);
