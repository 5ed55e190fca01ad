#pragma once

#include "sagent/base/sign_in_parts.h"
#include "sagent/secrets/secrets.h"

enum { SIGN_IN_FORMAT = 1 };

static inline SignInLayout layout_of(const Agent *agent)
{
    const SignIn *sign_in = &agent->sign_in;
    return (SignInLayout){sign_in->tokens, sign_in->stamp, sign_in->kept, sign_in->by_provider};
}

/* What an owner can lend of its file: `parts`, and in `expires` the time of each that it could renew. */
Json *offer_of(const Agent *agent, const Json *content);

/* The lasting tokens in a part, at any depth. */
StrVec lasting_tokens(const Agent *agent, const Json *part);

/* Whether an offer signs the agent itself in, and not only to other servers. */
bool offer_signs_in(const Agent *agent, const Json *offer);

/* A private folder of sagent's for what it knows about that owner. Its lock is held while the owner's sign-in
 * may change. */
const char *owner_folder(const Owners *owners, SignInOwner owner);
bool owner_lock(const Owners *owners, SignInOwner owner, int *lock, Error *err);

/* The host. */

typedef struct {
    const Json *content;  /* NULL for none */
    const char *keychain; /* the service that it came from; NULL for the file */
    bool is_unsure;       /* something is there that could not be read */
} HostSignIn;
HostSignIn host_read(const Owners *owners);

/* An API key that the agent keeps apart from that, or NULL. The first is the quicker. */
const char *host_keychain_key(const Agent *agent);
const char *host_key(const Owners *owners);

/* Replaces `before`, unless the host has changed it meanwhile. The check tells in advance whether it can. */
bool host_check_writable(const Owners *owners, const HostSignIn *before, Error *err);
bool host_replace(const Owners *owners, const HostSignIn *before, const Json *content, Error *err);

/* The volume. */

const char *volume_of_owner(const Owners *owners);

/* The volume's offer as of the last look, so that a launch needs no container; NULL before the first. It also
 * has the `account`, and in `supersedes` the marks of the host's parts that it goes before. */
Json *volume_recall(const Owners *owners);
bool volume_remember(const Owners *owners, const Json *holding, const Json *supersedes, Error *err);

/* These start a container. A holding has the file's `content` and the `account`. */
bool volume_read(const Owners *owners, const char *volume, const Json **holding, Error *err);

/* Makes the owner's volume and adds `files` to it; then takes the sign-in out of `earlier`, unless NULL. */
bool volume_store(const Owners *owners, const Json *files, const char *earlier, Error *err);

/* Has the image's agent renew `content`, or the volume's sign-in if that is NULL. */
bool image_renew(const Owners *owners, const Json *content, const Json **holding, Error *err);

StrVec renewal_command(const Agent *agent);
const char *renewal_input(const Agent *agent);
