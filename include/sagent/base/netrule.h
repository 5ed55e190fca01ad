/* One entry of an allowlist. Whatever parses is made of letters, digits and a few marks, so it can be
 * put in the gate's configuration as it is. */
#pragma once

#include "sagent/base/error.h"
#include "sagent/base/str.h"

/* IPv4 is held as IPv4-mapped IPv6. */
typedef struct {
    unsigned char bytes[16];
    int prefix;
} Network;

typedef enum { RULE_NAME, RULE_SUBDOMAINS, RULE_NETWORK, RULE_PRESET } NetRuleKind;

typedef struct {
    NetRuleKind kind;
    const char *host; /* a name, ".domain", an address or CIDR, or "@preset" */
    Network network;
    int port; /* 0 for 80 and 443 */
} NetRule;
typedef LIST_OF(NetRule) NetRules;

/* Also takes a pasted URL, upper case and a trailing dot. */
bool netrule_parse(const char *text, NetRule *rule, Error *err);
const char *netrule_text(const NetRule *rule);

/* Whether the rule covers a name or an address, which is given as a rule too. */
bool netrule_covers(const NetRule *rule, const NetRule *target, int port);

bool network_parse(const char *text, Network *network);
bool network_contains(const Network *outer, const Network *inner);
bool network_is_ipv4(const Network *network);
