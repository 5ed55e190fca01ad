/* Which variables enter the sandbox. Nothing does unless it is named here or by the user. */
#include <string.h>

#include "sagent/plan.h"
#include "sagent/url.h"

static const char *const terminal_identity[] = {
    "TERM",
    "COLORTERM",
    "COLORFGBG",
    "TERM_PROGRAM",
    "TERM_PROGRAM_VERSION",
    "LC_TERMINAL",
    "LC_TERMINAL_VERSION",
    "TERMINAL_EMULATOR",
    "VTE_VERSION",
    "KONSOLE_VERSION",
    "KITTY_WINDOW_ID",
    "WT_SESSION",
    "NO_COLOR",
    "FORCE_COLOR",
    NULL,
};

static const char *const git_identity[] = {
    "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL", NULL,
};

const char *plan_variable(const Plan *plan, const char *name)
{
    EACH (variable, &plan->env)
        if (str_eq(variable->name, name))
            return variable->value;
    return NULL;
}

const char *plan_agent_key(const Plan *plan)
{
    EACH_STRING (name, plan->request.agent->secret_variables)
        if (!str_eq(*name, "GH_TOKEN") && plan_variable(plan, *name))
            return *name;
    return NULL;
}

static void put(Plan *plan, Variable variable)
{
    EACH (earlier, &plan->env) {
        if (str_eq(earlier->name, variable.name)) {
            *earlier = variable;
            return;
        }
    }
    PUSH(&plan->env, variable);
}

void plan_set_variable(Plan *plan, const char *name, const char *value)
{
    put(plan, (Variable){name, value, .ours = true});
}

static void pass(const Facts *facts, const char *const *names, bool secret, Plan *plan)
{
    EACH_STRING (name, names) {
        const char *value = env_lookup(facts->env, *name);
        if (value && *value)
            put(plan, (Variable){*name, value, .secret = secret});
    }
}

/* Variables that are no secret themselves, but may be a URL with a password in it. */
static void pass_addresses(const PlanInput *in, const char *const *names, Plan *plan)
{
    const bool secrets_allowed = setting_is(in->settings, SET_CREDENTIALS, "copy");
    EACH_STRING (name, names) {
        const char *value = env_lookup(in->facts->env, *name);
        if (!value || !*value)
            continue;
        const bool is_url = str_ends(*name, "_URL") ||
                            (strings_have(proxy_variables, *name) && !str_eq(str_upper(*name), "NO_PROXY"));
        const Url url = url_parse(is_url ? value : "");
        const char *bare = *url.userinfo ? str_replace(value, strf("%s@", url.userinfo), "") : value;
        put(plan,
            (Variable){*name, secrets_allowed ? value : bare, .secret = secrets_allowed && *url.userinfo});
        if (host_is_loopback(url.host))
            vec_push(&plan->warnings,
                     strf("%s names this computer's loopback, which the sandbox cannot reach\n"
                          "have that server listen on an address that containers can reach, and name that",
                          *name));
    }
}

static void pass_secrets(const PlanInput *in, Plan *plan)
{
    const Agent *agent = plan->request.agent;
    if (setting_is(in->settings, SET_CREDENTIALS, "copy")) {
        pass(in->facts, agent->secret_variables, true, plan);
        if (agent->never_revoke.name)
            plan_set_variable(plan, agent->never_revoke.name, agent->never_revoke.value);
        return;
    }
    /* The docker CLI would fill these in from its own configuration, passwords and all. */
    EACH_STRING (name, proxy_variables)
        if (!plan_variable(plan, *name))
            plan_set_variable(plan, *name, "");
}

static void pass_users_own(const PlanInput *in, Plan *plan)
{
    EACH (item, setting_list(in->settings, SET_ENV)) {
        const char *name = str_before(*item, "=");
        const char *value = strchr(*item, '=') ? strchr(*item, '=') + 1 : env_lookup(in->facts->env, name);
        if (value)
            put(plan, (Variable){name, value, .secret = true});
    }
}

void plan_joining_environment(const PlanInput *in, Plan *plan)
{
    pass(in->facts, terminal_identity, false, plan);
    pass_users_own(in, plan);
}

bool plan_environment(const PlanInput *in, Plan *plan, Error *err)
{
    (void)err;
    const Agent *agent = plan->request.agent;
    plan_set_variable(plan, agent->config_variable, agent->config_mount);
    if (in->facts->user.uid == 0) /* Claude Code refuses its bypass flag as root without this */
        plan_set_variable(plan, "IS_SANDBOX", "1");
    if (in->facts->time_zone && *in->facts->time_zone)
        plan_set_variable(plan, "TZ", in->facts->time_zone);
    pass(in->facts, git_identity, false, plan);
    pass_addresses(in, agent->plain_variables, plan);
    pass_addresses(in, proxy_variables, plan);
    pass_secrets(in, plan);
    plan_joining_environment(in, plan);
    return true;
}
