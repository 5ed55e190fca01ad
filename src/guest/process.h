/* Starting programs in the sandbox: the agent, and what runs beside it. */
#pragma once

#include <sys/types.h>

#include "sagent/base/error.h"
#include "sagent/base/sandbox.h"

/* Restores the variables that came under a prefix, and drops capabilities. Each command from the
 * host calls it. */
bool process_prepare(Error *err);

/* Replaces this process with the command. Returns only on failure, with the status that a shell would give. */
int process_exec(const char *const *command);

/* Runs a command to its end, and returns its status. The agent's input and output may be a script's data, so
 * it gets neither. */
int process_run_aside(const char *const *command);

/* Says what failed, with errno, and returns the status for that. */
int process_refuse(const char *what);

/* Like fork, but the new process is detached from the terminal and from the caller, who cannot wait for it. */
pid_t daemon_fork(void);

/* Starts a program that runs in the background for as long as the sandbox does. */
bool daemon_start(const char *const *argv, Error *err);

/* The same, with `fd` as its stdin and stdout. */
bool daemon_start_on(int fd, const char *const *argv, Error *err);

/* What the steps leave for environment_apply. */
#define PRIVATE_BIN SANDBOX_PRIVATE "/bin" /* first on PATH, when it exists */
#define STARTING_PATH_FILE SANDBOX_PRIVATE "/path"
#define PINS_FILE SANDBOX_PRIVATE "/pins" /* a NAME=VALUE line for each variable of a pinned version */
/* The image's two lists of authorities, each with the broker's added. */
#define BROKER_BUNDLE SANDBOX_PRIVATE "/ca-certificates.crt"
#define BROKER_NODE_BUNDLE SANDBOX_PRIVATE "/added-authorities.pem"

/* The variables that came under VARIABLE_PREFIX get their own names back. */
void variables_restore_prefixed(void);

/* Points PATH, git, gh, TLS clients and the terminal database at this run's files. */
void environment_apply(void);
