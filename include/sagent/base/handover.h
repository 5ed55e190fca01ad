/* The hand-over: all that the host tells the guest at a start. This one table makes the struct that both sides
 * use, and the JSON in which it travels. */
#pragma once

#include "sagent/base/json.h"

// clang-format off
#define HANDOVER_MEMBERS(MEMBER) \
    /* The run. */ \
    MEMBER(TEXT, name) /* what the user called sagent */ \
    MEMBER(TEXT, workspace) \
    MEMBER(SWITCH, workspace_has_files) \
    MEMBER(TEXT, folder_key) /* see ProjectFolder */ \
    MEMBER(SWITCH, alone) /* no other sandbox runs */ \
    MEMBER(SWITCH, in_vm) \
    MEMBER(TEXT, runtime) \
    MEMBER(OPTION, nested_off) /* why there are no nested containers */ \
    MEMBER(TEXT, warnings) /* those that the host has printed */ \
    MEMBER(SWITCH, is_briefed) \
    /* Its terminal and its output. See the Plan. */ \
    MEMBER(SWITCH, own_terminal) \
    MEMBER(SWITCH, keeps_terminal) \
    MEMBER(SWITCH, awaits_terminal) \
    MEMBER(SWITCH, direct_output) \
    MEMBER(SWITCH, clipboard) \
    MEMBER(SWITCH, needs_display) \
    MEMBER(TEXT, advice_heading) /* these three find the agent's advice on resuming */ \
    MEMBER(TEXTS, advice_leads) \
    MEMBER(TEXT, advice_name) \
    /* Its mounts. */ \
    MEMBER(TEXT, config_folder) \
    MEMBER(TEXTS, volumes) \
    MEMBER(TEXTS, mount_points) /* within those */ \
    MEMBER(TEXTS, home_files) /* files that are mounted in the home */ \
    MEMBER(TEXTS, shared) /* folders of transcripts, below the configuration folder */ \
    MEMBER(TEXTS, host_folders) \
    MEMBER(MAP, inodes) /* by mount point */ \
    MEMBER(MAP, inner_mounts) /* their purposes, by mount point */ \
    MEMBER(MAP, links) \
    MEMBER(MAP, run_links) /* from the configuration folder */ \
    /* Its network. */ \
    MEMBER(SWITCH, gated) \
    MEMBER(SWITCH, awaits_gate) \
    MEMBER(SWITCH, unrouted) \
    MEMBER(SWITCH, has_channel) \
    MEMBER(MAP, relays) /* ports inside, by the relay's */ \
    MEMBER(TEXTS, raw_targets) /* a host, an address and a port for each */ \
    /* The agent. */ \
    MEMBER(OPTION, agent) /* its name, if a newer copy in the home may be used */ \
    MEMBER(JSON, sign_in) /* see sign_in_for_guest */ \
    MEMBER(TEXT, setup_digest) \
    MEMBER(JSON, needs) /* what its set-up names */ \
    MEMBER(JSON, hooks) \
    MEMBER(TEXT, state_file) \
    MEMBER(JSON, state_merges) \
    MEMBER(OPTION, reindex) /* a program that updates its list of conversations */ \
    MEMBER(OPTION, editor_file) /* these two announce the editor */ \
    MEMBER(OPTION, editor_text) \
    /* The user's other tools. */ \
    MEMBER(MAP, files) /* contents, below SANDBOX_PRIVATE */ \
    MEMBER(MAP, home_defaults) /* contents, below the home */ \
    MEMBER(MAP, git_programs) /* what to use instead, by setting */ \
    MEMBER(TEXT, git_helpers) \
    /* The project. A probe has none. */ \
    MEMBER(SWITCH, has_project) \
    MEMBER(SWITCH, project_offline) \
    MEMBER(TEXT, project_setup) /* SAGENT_SETUP, if it is due */ \
    MEMBER(TEXT, project_folder) /* which files that is for */
// clang-format on

/* As MemberType describes them. */
#define HANDOVER_TEXT const char *
#define HANDOVER_OPTION const char *
#define HANDOVER_SWITCH bool
#define HANDOVER_TEXTS StrVec
#define HANDOVER_JSON Json *
#define HANDOVER_MAP Json *

#define HANDOVER_FIELD(type, name) HANDOVER_##type name;
typedef struct {
    HANDOVER_MEMBERS(HANDOVER_FIELD)
} Handover;

/* With NULL, an empty one. */
Handover *handover_from(const Json *json);
const char *handover_print(const Handover *handover);
