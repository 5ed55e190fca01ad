/* A hook that can block the agent, and cannot start, blocks it. */
#pragma once

#include "../guest.h"

/* The hand-over's `hooks`, and `program`: the agent's real one. */
#define HOOKS_FILE SANDBOX_PRIVATE "/hooks.json"

/* Like execv: argv[0] need not be the path. */
void exec_as(const char *path, const char *const *argv);

/* What a hook that has ended could not find, going by its status and its stderr. NULL if it started. */
const char *hook_missing_part(const char *command, int status, const char *said);

/* The advice to do without the hook that has this command. */
const char *hook_skip_advice(const char *command);
