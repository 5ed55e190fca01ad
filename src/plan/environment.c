/* Which variables enter the sandbox. Nothing does unless it is named here, in the agent's description
 * or its settings, or by the user. */
#include <string.h>

#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/base/url.h"
#include "sagent/plan/broker.h"
#include "sagent/plan/steps.h"
#include "sagent/settings/tools.h"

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

const char *const github_token_variables[] = {"GH_TOKEN", "GITHUB_TOKEN", NULL};

/* Settings may name these for an MCP server. The sandbox has its own. */
static const char *const system_variables[] = {
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "PWD",
    "TMPDIR",
    "LANG",
    "LC_*",
    "XDG_*",
    "SSH_*",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "DBUS_*",
    "LD_*",
    "DYLD_*",
    "DOCKER_HOST",
    "SSL_CERT_*",
    "NODE_EXTRA_CA_CERTS",
    NULL,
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
    EACH (provider, &plan->providers)
        if (provider->chosen && provider->key_variable && plan_variable(plan, provider->key_variable))
            return provider->key_variable;
    EACH_STRING (name, plan->request.agent->key_variables)
        if (plan_variable(plan, *name))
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

static void note_local_server(const char *name, const char *url, Plan *plan)
{
    PUSH(&plan->local_servers, (LocalServer){name, url,
                                             strings_have(proxy_variables, name) ? SERVER_PROXY
                                             : str_ends(name, "_BASE_URL")       ? SERVER_OF_MODEL
                                                                                 : SERVER_OPTIONAL});
}

/* Variables that are no secret themselves, but may be a URL with a password in it. */
static void pass_addresses(const PlanInput *in, const char *const *names, Plan *plan)
{
    const bool secrets_allowed = setting_credentials(in->settings) == CREDENTIALS_COPY;
    EACH_STRING (name, names) {
        const char *value = env_lookup(in->facts->env, *name);
        if (!value || !*value)
            continue;
        const bool is_endpoint = str_ends(*name, "_ENDPOINT");
        const bool is_url = str_ends(*name, "_URL") || is_endpoint ||
                            (strings_have(proxy_variables, *name) && !str_eq(str_upper(*name), "NO_PROXY"));
        const Url url = url_parse(is_url ? value : "");
        const char *bare = *url.userinfo ? str_replace(value, strf("%s@", url.userinfo), "") : value;
        put(plan,
            (Variable){*name, secrets_allowed ? value : bare, .secret = secrets_allowed && *url.userinfo});
        if (host_is_loopback(url.host))
            note_local_server(*name, bare, plan);
    }
}

static bool named_by_user(const PlanInput *in, const char *name)
{
    EACH (item, setting_list(in->settings, SET_ENV))
        if (str_eq(str_before(*item, "="), name))
            return true;
    return false;
}

static bool may_enter(const PlanInput *in, const Plan *plan, const char *secret)
{
    bool signs_in = strings_have(plan->request.agent->key_variables, secret);
    EACH (provider, &plan->providers)
        signs_in |= provider->chosen && str_eq(provider->key_variable, secret);
    const CredentialsMode mode = setting_credentials(in->settings);
    return signs_in ? credentials_let_agent_in(mode) : mode == CREDENTIALS_COPY;
}

static void pass_agents_own(const PlanInput *in, Plan *plan)
{
    StrVec names = {0};
    EACH_STRING (entry, in->facts->env)
        vec_push(&names, str_before(*entry, "="));
    vec_sort(&names);
    EACH (name, &names) {
        const VariableKind kind = agent_variable_kind(plan->request.agent, *name);
        const char *value = env_lookup(in->facts->env, *name);
        if (kind == VARIABLE_FOREIGN || !value || !str_only(*name, LETTERS DIGITS "_") ||
            named_by_user(in, *name))
            continue;
        /* A token in Base64 may start with a slash too. */
        if ((value[0] == '/' && (kind == VARIABLE_PLAIN || strchr(value, '.'))) || str_starts(value, "~/"))
            vec_push(&plan->said_once,
                     strf("%s stays out, because it names a path on this computer; mount that with "
                          "--mount, and add `--env %s`",
                          *name, *name));
        else if (kind == VARIABLE_PLAIN)
            pass_addresses(in, STRINGS(*name), plan);
        else if (may_enter(in, plan, *name))
            pass(in->facts, STRINGS(*name), true, plan);
    }
}

StrVec plan_brokered_variables(const PlanInput *in, const Plan *plan)
{
    const CredentialsMode mode = setting_credentials(in->settings);
    StrVec names = {0};
    EACH (item, setting_list(in->settings, SET_SECRETS))
        vec_push(&names, str_before(*item, "@"));
    vec_extend(&names, credentials_are_brokered(mode) ? github_token_variables : NULL);
    if (mode != CREDENTIALS_BROKER)
        return names;
    for (const AgentKey *key = plan->request.agent->keys; key->variable; key++)
        vec_push(&names, key->variable);
    EACH (provider, &plan->providers)
        vec_add(&names, provider->key_variable);
    return names;
}

/* Each counts as a secret, since nothing tells which is not. */
static void pass_named_in_settings(const PlanInput *in, Plan *plan)
{
    const StrVec brokered = plan_brokered_variables(in, plan);
    EACH (variable, &in->facts->setup.variables) {
        const char *name = variable->name, *value = env_lookup(in->facts->env, name);
        if (!value || !*value || plan_variable(plan, name) || name_matches(system_variables, name) ||
            strings_have(brokered.items, name))
            continue;
        if (variable->trusted && may_enter(in, plan, name))
            pass(in->facts, STRINGS(name), true, plan);
        else
            vec_push_once(
                &plan->said_once,
                strf("%s, which %s names, stays out because %s; `--env %s` lets it in", text_excerpt(name),
                     variable->file,
                     variable->trusted ? "of SAGENT_CREDENTIALS" : "an agent could have written that file",
                     text_excerpt(name)));
    }
}

static void pass_secrets(const PlanInput *in, Plan *plan)
{
    if (setting_credentials(in->settings) == CREDENTIALS_COPY) {
        pass(in->facts, github_token_variables, true, plan);
        return;
    }
    /* The docker CLI would fill these in from its own configuration, passwords and all. */
    EACH_STRING (name, proxy_variables)
        if (!plan_variable(plan, *name))
            plan_set_variable(plan, *name, "");
}

static void pass_users_own(const PlanInput *in, const StrVec *withheld, Plan *plan)
{
    EACH (item, setting_list(in->settings, SET_ENV)) {
        const char *name = str_before(*item, "=");
        const char *value = strchr(*item, '=') ? strchr(*item, '=') + 1 : env_lookup(in->facts->env, name);
        if (value && !strings_have(withheld->items, name))
            put(plan, (Variable){name, value, .secret = true,
                                 .from_project = strings_have(in->settings->project_variables.items, *item)});
        if (value && str_ends(name, "_BASE_URL") &&
            agent_variable_kind(plan->request.agent, name) != VARIABLE_FOREIGN)
            note_local_server(name, value, plan);
    }
}

/* Only the guest can tell whether it has the editor. */
static void pass_habits(const PlanInput *in, Plan *plan)
{
    if (in->facts->umask)
        plan_set_variable(plan, HABIT_PREFIX "UMASK", in->facts->umask);
    if (named_by_user(in, "EDITOR") || named_by_user(in, "VISUAL"))
        return;
    EACH_STRING (name, STRINGS("EDITOR", "VISUAL")) {
        const char *editor = env_lookup(in->facts->env, *name);
        if (editor && *editor)
            put(plan, (Variable){strf(HABIT_PREFIX "%s", *name), .value = editor});
    }
}

void plan_joining_environment(const PlanInput *in, const StrVec *withheld, Plan *plan)
{
    pass_habits(in, plan);
    pass(in->facts, terminal_identity, false, plan);
    pass_users_own(in, withheld, plan);
}

bool plan_environment(const PlanInput *in, Plan *plan, Error *err)
{
    (void)err;
    const Agent *agent = plan->request.agent;
    plan_set_variable(plan, "HOME", plan->home);
    if (agent->config_variable)
        plan_set_variable(plan, agent->config_variable, plan->config_as_spelled);
    EACH_STRING (fixed, agent->fixed_variables)
        plan_set_variable(plan, str_before(*fixed, "="), strchr(*fixed, '=') + 1);
    if (in->facts->user.uid == 0) /* Claude Code refuses its bypass flag as root without this */
        plan_set_variable(plan, "IS_SANDBOX", "1");
    if (*toolchains_chosen(in->settings))
        plan_set_variable(plan, TOOLCHAINS_VARIABLE, toolchains_chosen(in->settings));
    /* For a command that an editor starts with the engine's own `exec`. */
    plan_set_variable(plan, "GIT_CONFIG_GLOBAL", SANDBOX_GIT_CONFIG);
    if (in->facts->time_zone && *in->facts->time_zone)
        plan_set_variable(plan, "TZ", in->facts->time_zone);
    pass(in->facts, git_identity, false, plan);
    EACH (provider, &in->facts->setup.providers)
        PUSH(&plan->providers, *provider);
    pass_agents_own(in, plan);
    pass_addresses(in, proxy_variables, plan);
    pass_secrets(in, plan);
    plan_joining_environment(in, &(StrVec){0}, plan);
    pass_named_in_settings(in, plan);
    return true;
}
