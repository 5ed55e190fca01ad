/* Which variables enter the sandbox. Nothing does unless it is named here or by the user. */
#include <string.h>

#include "sagent/plan.h"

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

static void put_ours(Plan *plan, const char *name, const char *value)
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
    put_ours(plan, agent->config_variable, agent->config_mount);
    if (in->facts->user.uid == 0) /* Claude Code refuses its bypass flag as root without this */
        put_ours(plan, "IS_SANDBOX", "1");
    pass(in->facts, agent->plain_variables, false, plan);
    pass(in->facts, agent->secret_variables, true, plan);
    plan_joining_environment(in, plan);
    return true;
}
