/* What the host and the guest agree on: places inside the sandbox, and the spool's verbs. */
#pragma once

/* The home folder as the image knows it. Where a sandbox has it at the host's path, this is a link. */
#define SANDBOX_HOME "/home/agent"
#define NESTED_STORES ".local/share/containers" /* below it */
#define SANDBOX_TOOLCHAINS "/opt/sagent/pinned"
#define SANDBOX_TOOLCHAINS_PROGRAM "/opt/sagent/libexec/toolchains"
#define TOOLCHAINS_VARIABLE "SAGENT_TOOLCHAINS" /* see toolchains_chosen */
#define SANDBOX_GUEST "/opt/sagent/bin/sagent-guest"
#define SANDBOX_TOML "/opt/sagent/libexec/toml"

/* This run's private folder on the host. */
#define SANDBOX_RUN "/run/sagent"
#define HANDOVER_FILE "handover.json"
#define SPOOL_FOLDER "spool"
#define SANDBOX_SPOOL SANDBOX_RUN "/" SPOOL_FOLDER

#define STAGING_FOLDER "staging"
#define STAGED_AS_JSON ".json" /* ends the name of a staged file that is to become TOML again */
/* With these, output and the exit status need not wait for the engine. The first two are FIFOs. */
#define OUTPUT_FILES STRINGS("stdout", "stderr")
#define STATUS_FILE "status"

#define CONVERSATION_FILE "conversation"
#define PACKAGES_FILE "packages" /* those that the run has installed with apt, one a line */
#define PINNED_NODE_FILE "node"  /* its version, when the project pins one */
#define CONVERSATION_ID LETTERS DIGITS "_-"
#define LONGEST_CONVERSATION_ID 64

/* In memory, and so gone with the sandbox: what must not outlive the run. */
#define SANDBOX_PRIVATE "/dev/shm/sagent"

/* git reads OVERRIDES after a repository's own settings, so it wins. That file includes REPOSITORY, for the
 * workspace's repository alone, and then ASIDE_FILE in SANDBOX_RUN: the settings that the guard
 * has taken out. */
#define SANDBOX_GIT_CONFIG SANDBOX_PRIVATE "/git/config"
#define SANDBOX_GIT_OVERRIDES SANDBOX_PRIVATE "/git/overrides"
#define SANDBOX_GIT_REPOSITORY SANDBOX_PRIVATE "/git/repository"
#define GIT_ASIDE_FILE "git-settings"

/* The configuration volume once more, with nothing mounted over any of it. */
#define SANDBOX_CONFIG_VIEW "/run/sagent-config"

/* Claude Code removes its empty folders, which unmounts them in other sandboxes. This file keeps one. */
#define KEEPER_FILE ".sagent-keep"

/* The folder shared with the gate, and the sandbox's own end of it. */
#define SANDBOX_GATE "/run/sagent-gate"
#define SANDBOX_PROXY_PORT 3128
#define SANDBOX_PROXY_URL "http://127.0.0.1:3128"
#define GATE_FAILED_FILE "gate-failed"

/* Lines for the agent to read, which its next hook takes from SANDBOX_RUN. */
#define NEWS_FILE "news"

/* What `sagent-guest hold` prints once no other process runs. It lets them go on when its input ends. */
#define HELD_WORD "held"

/* If a mount within a mounted folder disappears after the agent has started, the guest writes its path here. */
#define LOST_MOUNT_FILE "lost-mount"
#define LOST_MOUNT_FIX \
    "some versions of Docker Desktop drop mounts within a shared folder: update it, or choose Apple's Virtualization framework in its settings"

#define HABIT_PREFIX "SAGENT_USERS_" /* of the variables with their editor and their umask */

/* Below SANDBOX_PRIVATE. */
#define DEFAULTS_FILE "variables" /* NAME=VALUE lines, for those that are not set */
#define DROP_FILE "drop-folder"   /* its path, if there is one */

#define SANDBOX_WARNINGS SANDBOX_PRIVATE "/warnings" /* until the agent has shown them */
#define SANDBOX_SSH_AGENT SANDBOX_PRIVATE "/ssh-agent.sock"
#define SANDBOX_EDITOR_PORT "63127"

/* On a channel, a stream's target is a port in the sandbox, or counts the host's services from here on. Notes
 * are messages between the two ends. */
#define FIRST_SERVICE_TARGET 65536
#define CHANNEL_WATCH "watch" /* asks the guest for NOTE_LISTENING */
#define NOTE_READY "ready"
#define NOTE_LISTENING "listening"
#define NOTE_DROP "drop "
#define CHANNEL_START_MS 60000

/* Each name that is allowed on a port of its own gets an address here, with a forwarder to the gate. */
#define RAW_TCP_PREFIX "127.77."

/* Joining a sandbox. The variable names a file in SANDBOX_RUN, to which the guest writes just before it starts
 * the shell, so the host knows that it ran. The guest refuses once CLOSED_FILE exists. */
#define JOIN_VARIABLE "SAGENT_JOIN"
#define CLOSED_FILE "closed"

/* Where a root helper finds the volumes, and its program for looking after them. */
#define HELPER_VOLUMES "/volumes"
#define HELPER_PROGRAM "/opt/sagent/libexec/volumes"

/* A variable that would change the engine's own CLI travels under this prefix, which the guest removes. */
#define VARIABLE_PREFIX "SAGENT_VALUE_"

#define VERB_HERE "here"       /* the guest has announced itself: see pidns_watch */
#define VERB_VOLUMES "volumes" /* the volumes are new or another user's: run the helper */
#define VERB_SETUP "setup"     /* the user's set-up has changed: stage the files that differ */
#define VERB_CHANNEL "channel" /* the container runs: open the channels that the plan has */
#define VERB_READY "ready"     /* the hand-over is applied, and the agent comes next */
#define VERB_FAILED "failed"   /* the guest has said why it cannot start */

/* "LANGUAGE VERSION". It is answered once that is installed, or known not to exist. */
#define VERB_TOOLCHAIN "toolchain"

/* What the agent is doing, as JSON: an `event` from below, the `session` and `call` that it belongs to, and a
 * `text` to show. A tool call waits for the answer. */
#define VERB_ACTIVITY "activity"
#define ACTIVITY_HOOK SANDBOX_GUEST " activity"
#define EVENT_STARTS "starts"
#define EVENT_PROMPTED "prompted"
#define EVENT_CALL_BEGINS "call_begins"
#define EVENT_CALL_ENDS "call_ends"
#define EVENT_ASKS "asks"
#define EVENT_FINISHES "finishes"
#define EVENT_SCREEN_MOVES "screen_moves"
#define EVENT_SCREEN_RESTS "screen_rests" /* with the question that it shows, if any */

/* A title, a line break and a text, for the desktop. */
#define VERB_NOTIFY "notify"

/* A URL for the user. The answer is empty if their browser has it, or else says why not. */
#define VERB_LINK "link"

/* The number of a LimitKind that the sandbox has run into. */
#define VERB_LIMIT "limit"

/* The clipboard. VERB_TYPES is answered with those of the two types that it holds, one a line. */
#define VERB_COPY "copy"
#define VERB_PASTE_TEXT "paste-text"
#define VERB_PASTE_PNG "paste-png"
#define VERB_TYPES "clipboard-types"
#define TYPE_TEXT "text/plain"
#define TYPE_PNG "image/png"
