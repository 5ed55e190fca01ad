/* The network policy, the gate's configuration, and the log. */
#pragma once

#include "sagent/base/netrule.h"
#include "sagent/plan/broker.h"
#include "sagent/plan/plan.h"

/* A server whose real credentials only the gate holds. */
typedef struct {
    const char *host;
    int port;
    bool tls;
    bool replaces_all;           /* a request's own credentials are taken out */
    const char *header, *value;  /* what it then gets; NULL for none */
    LIST_OF(HostSecret) secrets; /* otherwise these take the place of their placeholders */
} Service;

typedef struct {
    bool any_name;     /* open and internet */
    bool any_address;  /* open */
    NetRules rules;    /* with no preset left */
    bool packages;     /* also what the image lists */
    StrVec not_public; /* CIDRs, this computer's own networks among them */
    LIST_OF(Service) services;
} Policy;

Policy policy_make(const PlanInput *in, const Plan *plan);

/* Whether the workspace held a Go module before an agent could write there. A launch settles that for good,
 * before it records the folder as writable. */
bool go_project_is(const Facts *facts);
bool go_project_settle(const Facts *facts, Error *err);

/* Adds an entry, or all that a preset stands for. */
void policy_add(Policy *policy, const Agent *agent, CredentialsMode credentials, const char *entry);

/* The user's own registries count among @packages. */
void policy_add_registries(Policy *policy, const StrVec *urls);

void policy_add_host_port(Policy *policy, int port);

/* Adds the servers whose secrets the gate holds. */
void policy_add_services(Policy *policy, const Plan *plan, const HostTokens *tokens);

/* Whether its host's other ports are refused, where the sandbox could use credentials of its own. Each port of
 * this computer's is another server. */
bool service_closes_its_host(const Service *service);

/* Whether the gate would allow it, as far as can be told without DNS. `reason` is set either way. */
bool policy_allows(const Policy *policy, const NetRule *target, const char **reason);

/* The files that docker/rootfs/opt/sagent/gate/gate takes: to start, and to add the policy's rules. */
Json *gate_files(const Policy *policy, const Plan *plan);
Json *gate_rule_files(const Policy *policy);

#define GATE_PROGRAM "/opt/sagent/gate/gate"
#define PACKAGE_HOSTS "/opt/sagent/package-hosts"

typedef struct {
    int64_t time, port, sent, received;
    const char *verdict, *host;
} LogEntry;
typedef LIST_OF(LogEntry) LogEntries;

bool log_entry_parse(const char *line, LogEntry *entry);
bool log_entry_is_refusal(const LogEntry *entry);
void network_log_append(const char *workspace, const char *lines);
LogEntries network_log_read(const char *workspace);
