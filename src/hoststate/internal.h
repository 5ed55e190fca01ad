#pragma once

#include "sagent/hoststate/hoststate.h"

/* A host that gh is signed in to. */
typedef struct {
    const char *name, *user, *token, *protocol;
} GhHost;

typedef struct {
    const Settings *settings;
    const Facts *facts;
    const Plan *plan;
    const Agent *agent;
    const Engine *engine;
    bool secrets_allowed;
    HostState state;

    LIST_OF(GhHost) gh_hosts;
    bool git_over_ssh;
    const char *credential_helpers; /* as git's configuration */
    Buf ssh_aliases;                /* as ssh's */
    LentSignIn sign_in;
} Gathering;

typedef void Gatherer(Gathering *g);
Gatherer gather_sign_in, gather_setup, gather_hooks, gather_host_folders, gather_agent_state, gather_gh,
    gather_git, gather_ssh, gather_package_defaults, gather_registries;

/* The parts of gather_git. `config` is the sandbox's global configuration. */
void git_add_remotes(Gathering *g, const GitEntries *entries, Buf *config);
void git_add_overrides(Gathering *g, const GitEntries *entries, Buf *config);
bool git_key_is_for_signing(const char *key);
bool git_key_rewrites_to_ssh(const char *key);

void note_shared(Gathering *g, const char *name, const char *detail, bool secret);
void note_left_out(Gathering *g, const char *name, const char *why);

/* A file that the guest writes, for this run alone, below SANDBOX_PRIVATE. */
void hand_over_file(Gathering *g, const char *name, const char *content);

/* The lines that tell the agent where it runs; NULL with SAGENT_BRIEF off. */
const char *brief_text(const Gathering *g);

/* NULL when it has none. */
const char *agent_sign_in_file(const Agent *agent);
const char *agent_state_file(const Agent *agent);

/* The physical path, or NULL when the way there goes through a link that an agent could have planted. */
const char *trusted_path(const char *path);

/* What the latest launch in each workspace hid, as physical paths. */
StrVec hidden_everywhere(void);

/* The text of a file by a trusted path, or NULL. */
const char *trusted_text(const char *path);

/* Beside an agent's folder of conversations; see conversations.c. The number is the layout's version. */
#define PROJECTS_CONVERSATIONS ".sagent-projects-1"

#define NO_CREDENTIALS "SAGENT_CREDENTIALS keeps it out"
