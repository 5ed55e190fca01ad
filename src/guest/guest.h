/* The program inside the sandbox. It prepares the sandbox, then becomes the agent. */
#pragma once

#include <sys/types.h>

#include "sagent/error.h"
#include "sagent/json.h"
#include "sagent/sandbox.h"

/* Each takes the arguments after its name and returns an exit status. */
typedef int GuestCommand(const char *const *args);
GuestCommand guest_start, guest_enter, guest_clipboard, guest_display, guest_nested_check, guest_link;
GuestCommand guest_channel, guest_listening, guest_forward, guest_add_host;
GuestCommand guest_attach, guest_detach, guest_hold_terminal;

/* What every process that the host starts here needs. */
bool process_prepare(Error *err);

/* Becomes the command. Returns only on failure, with the status that a shell would give. */
int process_become(const char *const *command);

/* The same, but as its parent, which continues it whenever it stops. */
int process_keep_going(const char *const *command);

/* That, on a terminal of its own. */
int terminal_run(const Json *handover, const char *const *command);

/* Runs a command to its end, and returns its status. The agent's input and output may be a script's data, so
 * it gets neither. */
int process_run_aside(const char *const *command);

/* Says what failed, with errno, and returns the status for that. */
int process_refuse(const char *what);

/* As the image's build recorded it; "" for a program that it does not list. */
const char *image_version_of(const char *program);

/* Like fork, but the new process is detached from the terminal and from the caller, who cannot wait for it. */
pid_t daemon_fork(void);

/* Starts a program that runs in the background for as long as the sandbox does. */
bool daemon_start(const char *const *argv, Error *err);

/* The same, with `fd` as its stdin and stdout. */
bool daemon_start_on(int fd, const char *const *argv, Error *err);

/* The steps of a start. Each applies its part of the hand-over. */
typedef bool GuestStep(const Json *handover, Error *err);
GuestStep volumes_prepare, home_furnish, config_link, private_files_write, sign_in_apply, state_merge,
    setup_sync, transcripts_prepare, git_prepare, ssh_prepare, display_offer, gate_connect, channel_ask,
    relays_start, nested_prepare, terminal_keep, agent_choose;

/* Makes the paths that the set-up names lead somewhere, and warns of those that cannot. */
GuestStep needs_provide;

/* The last step: every mount within a mounted folder is there, and in a VM stays there for the first seconds.
 */
GuestStep mounts_verify;

/* After those, when the host has stopped trusting the sandbox: these run what the project chooses. */
GuestStep pins_provide, project_set_up;

/* Lets node-gyp build for the Node.js in that folder with no download. */
void node_offer_headers(const char *version, const char *prefix);

/* What the steps leave for environment_apply. */
#define PRIVATE_BIN SANDBOX_PRIVATE "/bin" /* first on PATH, when it exists */
#define PINS_FILE SANDBOX_PRIVATE "/pins"  /* a NAME=VALUE line for each variable of a pinned version */
#define BROKER_BUNDLE SANDBOX_PRIVATE "/ca-certificates.crt" /* the usual authorities, and the broker's */

/* Points PATH, git, gh, TLS clients and the terminal database at this run's files. */
void environment_apply(void);

/* A path in the agent's configuration volume, and a descriptor that holds the lock on all of it. */
const char *config_path(const Json *handover, const char *name);
int config_lock(const Json *handover);
