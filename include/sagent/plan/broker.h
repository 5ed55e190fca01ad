/* The credential broker: the sandbox gets placeholders, and the gate puts the real secrets in its requests. */
#pragma once

#include "sagent/base/pool.h"

#define BROKER_PLACEHOLDER "sagent-placeholder-for-the-brokered-key"

/* gh and git take either, in this order. */
extern const char *const github_token_variables[];

/* A token that the host has for a server. */
typedef struct {
    const char *host, *token;
} HostToken;
typedef LIST_OF(HostToken) HostTokens;
