/* The program inside the sandbox. It prepares the sandbox, then becomes the agent. These are its commands,
 * which main.c lists, and the steps of its start, which start/start.c lists. */
#pragma once

#include "process.h"
#include "sagent/base/handover.h"

/* Each takes the arguments after its name and returns an exit status. */
typedef int GuestCommand(const char *const *args);
GuestCommand guest_start, guest_enter, guest_clipboard, guest_display, guest_nested_check, guest_link;
GuestCommand guest_ask_toolchain, guest_environment, guest_open_link;
GuestCommand guest_channel, guest_listening, guest_forward, guest_add_host;
GuestCommand guest_attach, guest_detach, guest_hold_terminal;
GuestCommand guest_sign_in, guest_hook;
GuestCommand guest_activity, guest_hold, guest_notify_send, guest_terminal_notifier, guest_osascript;

/* Tells the host of an event; see VERB_ACTIVITY. The last three may be NULL. */
void activity_tell(const char *event, const char *text, const char *session, const char *call);

/* Tells the host which of its limits the sandbox has run into. */
void tell_of_limits(void);

/* Has the agent show a line to the user, at its next hook. */
void show_to_user(const char *text);

/* If the prompt has the path of a picture that is not here, tells the user how to hand it over. */
void name_dragged_file(const char *prompt);

/* Becomes the agent, with its hooks watched. Returns -1 if argv[0] is not the agent's name. */
int hooks_start_agent(const char *const *argv);

/* The steps of a start. Each applies its part of the hand-over. */
typedef bool GuestStep(const Handover *handover, Error *err);
GuestStep output_redirect, volumes_prepare, home_prepare, links_prepare, private_files_write,
    home_defaults_write, editor_announce, sign_in_apply, state_merge, setup_sync, transcripts_prepare,
    git_prepare, ssh_prepare, display_prepare, gate_connect, channel_ask, relays_start, nested_prepare,
    dtach_start, agent_choose, hooks_prepare;

/* Links the host paths that the user's set-up names to their copies, and warns of those that have none. */
GuestStep needs_provide;

/* Fails if a hook that can block the agent is still plainly missing after the project's own set-up. */
GuestStep needs_check_guards;

/* Checks that each mount within a mounted folder is there. In a VM it keeps checking for a few seconds. */
GuestStep mounts_verify;

/* These run code that the project chooses, so they come after VERB_READY, when the host stops trusting
 * requests. */
GuestStep pins_provide, project_set_up;

/* Runs the agent on a terminal of its own, and returns its exit status. `prepare` runs on that terminal first.
 */
typedef void BeforeAgent(const Handover *handover);
int terminal_run(const Handover *handover, BeforeAgent *prepare, const char *const *command);
