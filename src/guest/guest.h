/* The program inside the sandbox. It prepares the sandbox, then becomes the agent. */
#pragma once

#include "sagent/error.h"
#include "sagent/json.h"
#include "sagent/sandbox.h"

/* Each takes the arguments after its name and returns an exit status. */
typedef int GuestCommand(const char *const *args);
GuestCommand guest_start, guest_enter;

/* What every process that the host starts here needs. */
bool process_prepare(Error *err);

/* Becomes the command. Returns only on failure, with the status that a shell would give. */
int process_become(const char *const *command);

/* Makes sure that the agent owns its volumes, and furnishes a new home. */
bool volumes_prepare(const Json *handover, Error *err);
