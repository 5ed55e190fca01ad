#pragma once

#include "sagent/commands/commands.h"

/* Parses the arguments and runs the command. `agent` is NULL under the name `sagent`. */
int cli_run(const Agent *agent, const char *const *args);
