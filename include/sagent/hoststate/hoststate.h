/* What makes the sandbox feel like the host: sign-in, the agent's set-up, git, gh, ssh, transcripts.
 * Everything here only reads the host's own files; nothing is ever copied back. */
#pragma once

#include "sagent/base/handover.h"
#include "sagent/git/git.h"
#include "sagent/git/repository.h"
#include "sagent/plan/broker.h"
#include "sagent/plan/plan.h"
#include "sagent/secrets/secrets.h"

/* One line for `status`: what is shared, or why it was left out. */
typedef struct {
    const char *name, *detail;
    bool shared, secret;
} HostItem;

/* A file of the agent's set-up, by its path below the configuration folder. */
typedef struct {
    const char *name, *source;
    const char *stamp; /* changes when the file does */
    bool executable;
} SetupFile;

typedef struct {
    Handover *handover; /* the guest's part; holds secrets */
    LIST_OF(HostItem) items;
    StrVec warnings;
    StrVec said_once;     /* notices for the workspace's first launch only */
    StrVec registries;    /* the URLs in the package managers' settings */
    HostTokens gh_tokens; /* for the broker; the hand-over then has placeholders */
} HostState;

HostState hoststate_gather(const PlanInput *in, const Plan *plan);

/* For `status`: adds the package managers' own files, which often hold tokens, and whether they are mounted. */
void registries_note_mounted(const PlanInput *in, const Plan *plan, HostState *state);

/* Where the run's sign-in may be. False when it is lent none. */
bool sign_in_owners(const PlanInput *in, const Plan *plan, Owners *owners);

/* `known` has the stamps of the set-up files in the guest's volume. This copies the files that differ into the
 * open folder `staging`, and returns the new stamps. */
Json *setup_stage(const PlanInput *in, const Plan *plan, const Json *known, int staging);

/* These add to the facts. */
void transcripts_find(const Settings *settings, const Request *request, Facts *facts);
void arguments_find(const Request *request, Facts *facts);
void setup_find(const Settings *settings, const Agent *agent, Facts *facts);
const char *agent_host_folder(const Agent *agent); /* its configuration folder */
const char *host_time_zone(void);
bool host_has_server_settings(const Agent *agent);

/* An argument may name a pipe, as the shell's <(...) does. That has no physical path and can be read only once,
 * so stream_read keeps what it got. Call it outside every POOL_SCOPE. */
#define LARGEST_CARRIED_FILE (256 * MIB)
bool path_is_stream(const char *path);
bool stream_read(const char *path, Buf *content);

/* Removes the links, FIFOs and the like that appeared in a shared folder since `since`. Returns how many. */
size_t transcripts_tidy(const char *folder, int64_t since);

/* For an agent that keeps all projects' conversations in one folder, a sandbox gets a folder of hard links to
 * its own project's. These note that in the run's folder, bring the links up to date, and at the end give the
 * host the new conversations. They do nothing for other agents. */
const char *conversations_folder(const char *all, const char *project);
bool conversations_prepare(const Facts *facts, const char *run_folder, Error *err);
void conversations_lend(const char *run_folder, const Facts *facts, const Agent *agent);
void conversations_collect(const char *run_folder);
void conversations_forget(const char *project);

/* Claude Code's name for a project's folder of transcripts. */
const char *transcripts_folder_name(const char *project);

/* Adds to the facts, after every path that is to be mounted or carried has been found. */
void planted_links_find(Facts *facts);

/* Whether one could change what a path leads to: earlier, or in this launch. The home folder as a whole does
 * not count, or nothing could be trusted. */
bool agent_can_write(const Facts *facts, const char *path);

/* Notes what this launch hides, so that no project's launch copies it in as a part of the user's set-up. */
bool hidden_remember(const Facts *facts, Error *err);

/* Parses, in a helper container, the TOML files that setup_find could not read. Call setup_find
 * again after it. */
bool setup_parse_unread(const Facts *facts, const Engine *engine, const char *image, Error *err);
