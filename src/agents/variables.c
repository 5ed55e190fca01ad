/* Which variables are an agent's own, and which of those are secrets. */
#include <fnmatch.h>

#include "sagent/agents/agents.h"

/* By the name alone, so that a variable that a later version of the agent adds is judged too. */
static const char *const secret_names[] = {
    "*_KEY",     "*_KEYS",       "*_TOKEN",       "*_TOKEN_*", "*_SECRET", "*_SECRET_*",
    "*PASSWORD", "*_PASSPHRASE", "*_CREDENTIALS", "*_HEADERS", "*_COOKIE", NULL,
};

/* Opt-outs from telemetry, which are passed to every agent. */
static const char *const privacy[] = {
    "DO_NOT_TRACK",
    "DISABLE_TELEMETRY",
    "*_DISABLE_TELEMETRY",
    "*_TELEMETRY_DISABLED",
    "*_TELEMETRY_OPTOUT",
    "*_NO_ANALYTICS",
    NULL,
};

bool name_matches(const char *const *patterns, const char *name)
{
    EACH_STRING (pattern, patterns)
        if (fnmatch(*pattern, name, FNM_PATHNAME) == 0)
            return true;
    return false;
}

VariableKind agent_variable_kind(const Agent *agent, const char *name)
{
    if (strings_have(agent->key_variables, name) || strings_have(agent->secret_variables, name))
        return VARIABLE_SECRET;
    if (name_matches(privacy, name))
        return VARIABLE_PLAIN;
    if (!name_matches(agent->variables, name) || name_matches(agent->host_only_variables, name) ||
        str_eq(name, agent->config_variable) || str_eq(name, agent->home_variable))
        return VARIABLE_FOREIGN;
    return name_matches(secret_names, name) ? VARIABLE_SECRET : VARIABLE_PLAIN;
}
