/* Sign-ins. The lasting token has one owner: the host's agent, or else a volume that no project's sandbox
 * mounts. A sandbox is lent the short-lived token, and only the agent's own program renews it. */
#pragma once

#include "sagent/agents/agents.h"
#include "sagent/engine/engine.h"

/* Set for the host's agent while it renews, in case that program is sagent under another name. */
#define RENEWING_VARIABLE "RENEWING_FOR_SAGENT"
enum { EXIT_NO_PROGRAM = 127 };

/* The two places where an agent's sign-in may be. */
typedef struct {
    const Agent *agent;
    const Engine *engine;
    const char *image, *volume_suffix;
    bool uses_host;                     /* false with SAGENT_SIGN_IN=sandbox */
    const char *host_file, *host_state; /* the second may be NULL */

    /* What is known about the folders in which an agent could write: see src/hoststate/trust.c. */
    const char *(*trusted_path)(const char *path);
    bool (*was_writable)(const char *physical);
} Owners;

typedef enum { OWNER_HOST, OWNER_VOLUME } SignInOwner;

/* What a sandbox gets. It has none of the description's `lasting` tokens. */
typedef struct LentSignIn {
    const Json *parts;   /* as sign_in_split gives them */
    const Json *account; /* values for the agent's state file that take the place of the host's; may be NULL */
    const char *source;  /* for people; NULL when the agent itself is not signed in */
    SignInOwner owner;
    bool is_unsure;      /* the host's sign-in could not be read, so it may have one */
    int64_t expires_ms;  /* the first expiry that needs a lasting token, by the wall clock; 0 for none */
    SignInOwner renewer; /* who has that token */
} LentSignIn;

/* Starts no container, and renews nothing. */
LentSignIn sign_in_lent(const Owners *owners);

/* The guest's part of the hand-over. */
Json *sign_in_for_guest(const Agent *agent, const LentSignIn *lent, bool with_other_servers);

bool sign_in_is_on_host(const Owners *owners);
bool sign_in_asks_keychain(const Owners *owners);
bool sign_in_is_due(const Agent *agent, const LentSignIn *lent);

/* Has the owner's program renew a sign-in that is due, unless another process does so first, and updates
 * `lent`. After a failure there is a pause, which all processes share and RENEW_NOW ignores. */
typedef enum { RENEW_NOW, RENEW_AFTER_PAUSE } RenewalTime;
bool sign_in_renew(const Owners *owners, RenewalTime when, LentSignIn *lent, Error *err);

/* Looks once for each engine at what the volumes hold, and moves a sign-in from the volume that all projects
 * used to share to its owner. Later calls ask the engine nothing. */
bool sign_in_carry_over(const Owners *owners, Error *err);

/* Running the agent on the owner's volume, to sign in or out. The first only spells out the call. */
Child sign_in_volume_call(const Owners *owners, const StrVec *command, bool terminal);
bool sign_in_run_on_volume(const Owners *owners, const StrVec *command, bool terminal, int *status, Error *err);

/* Drops what the host remembers of the owners' volumes. Call it after deleting them. */
void sign_in_forget_volumes(void);
