/* A sign-in file as parts, each of which is signed in to, lent and replaced by itself. */
#pragma once

#include "sagent/base/json.h"

/* Paths are keys joined by dots. Any member may be NULL. */
typedef struct {
    const char *const *tokens; /* a part is valid when one of these is there */
    const char *stamp;         /* a time, by which the newer of two is told */
    const char *kept;          /* an object with sign-ins to other servers, each of which is a part */
    bool by_provider;          /* each member of the file is a part */
} SignInLayout;

/* An object with a copy of each part, under a name that tells where it belongs; and the file again. */
Json *sign_in_split(const SignInLayout *layout, const Json *file);
Json *sign_in_join(const SignInLayout *layout, const Json *parts);

/* These take a member of such an object, or NULL. */

/* A hash of its token; NULL when it has none. */
const char *sign_in_mark(const SignInLayout *layout, const Json *part);

/* False for a sign-in to another server. */
bool sign_in_is_agents(const Json *part);

/* In milliseconds: a number as it is, an RFC 3339 time, or a JSON web token's expiry. 0 for anything else. */
int64_t sign_in_time(const Json *part, const char *path);
