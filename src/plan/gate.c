/* Whether the sandbox goes through a gate, and what it then holds in place of routes and secrets. */
#include "sagent/base/netrule.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/url.h"
#include "sagent/plan/argv.h"
#include "sagent/plan/broker.h"
#include "sagent/plan/run_folder.h"
#include "sagent/plan/steps.h"

static const char *first_variable(const Plan *plan, const char *const *names)
{
    EACH_STRING (name, names)
        if (plan_variable(plan, *name) && *plan_variable(plan, *name))
            return plan_variable(plan, *name);
    return NULL;
}

static bool take_over_proxy(const Facts *facts, Plan *plan, Error *err)
{
    NetRule rule;
    /* The copy in the plan may have lost its password, which the gate needs. */
    const char *name = plan_variable(plan, "HTTPS_PROXY") && *plan_variable(plan, "HTTPS_PROXY")
                           ? "HTTPS_PROXY"
                           : "https_proxy";
    const char *planned = first_variable(plan, STRINGS(name)), *on_host = env_lookup(facts->env, name);
    plan->upstream =
        planned && on_host && str_eq(url_parse(on_host).host, url_parse(planned).host) ? on_host : planned;
    const char *exceptions = first_variable(plan, STRINGS("NO_PROXY", "no_proxy"));
    plan->no_upstream = strf("127.0.0.1,%s", exceptions ? exceptions : "");
    if (plan->upstream && (!strings_have(STRINGS("", "http"), url_parse(plan->upstream).scheme) ||
                           !netrule_parse(plan->upstream, &rule, NULL)))
        return fail(
            err,
            "%s is not an http:// proxy, the only kind that the gate can go through\nchange it, or unset it",
            name);
    /* With no route, the host's name leads to the sandbox's loopback. */
    const char *direct = strf("localhost,127.0.0.1,::1%s", plan->unrouted ? ",host.docker.internal" : "");
    EACH_STRING (variable, proxy_variables) {
        const char *upper = str_upper(*variable);
        plan_set_variable(plan, *variable,
                          str_eq(upper, "NO_PROXY")   ? direct
                          : str_starts(upper, "HTTP") ? SANDBOX_PROXY_URL
                                                      : "");
    }
    plan_set_variable(plan, "NODE_USE_ENV_PROXY", "1");
    return true;
}

/* NULL if it is not set. */
static const char *secret_in(const Facts *facts, const Plan *plan, const char *name)
{
    const char *value = plan_variable(plan, name) ? plan_variable(plan, name) : env_lookup(facts->env, name);
    return value && *str_trim(value) ? str_before(str_trim(value), "\r\n") : NULL;
}

static void plan_secrets(const PlanInput *in, Plan *plan)
{
    EACH (item, setting_list(in->settings, SET_SECRETS)) {
        const char *name = str_before(*item, "@"), *server = str_after(*item, strf("%s@", name));
        const HostSecret secret = {name, str_starts(server, "http://") ? server : strf("https://%s", server),
                                   secret_in(in->facts, plan, name), strf("sagent-placeholder-for-%s", name)};
        if (secret.value)
            PUSH(&plan->secrets, secret);
        else
            vec_push_once(&plan->warnings, strf("SAGENT_SECRETS names %s, which is not set\nexport it", name));
    }
    EACH (secret, &plan->secrets) {
        plan_set_variable(plan, secret->name, secret->placeholder);
        if (loopback_port(secret->url))
            PUSH(&plan->local_servers, (LocalServer){"SAGENT_SECRETS", secret->url, SERVER_OF_SECRET});
    }
}

static bool withhold(const Facts *facts, const char *name, Plan *plan)
{
    EACH (secret, &plan->secrets)
        if (str_eq(secret->name, name))
            return true;
    EACH (earlier, &plan->withheld)
        if (str_eq(earlier->name, name))
            return true;
    const char *value = secret_in(facts, plan, name);
    if (!value)
        return false;
    PUSH(&plan->withheld, (Variable){name, value, .secret = true});
    plan_set_variable(plan, name, BROKER_PLACEHOLDER);
    return true;
}

static bool check_server(const Plan *plan, const char *variable, Error *err)
{
    const char *base = plan_variable(plan, variable);
    NetRule rule;
    return !base ||
           (netrule_parse(base, &rule, NULL) && rule.kind != RULE_SUBDOMAINS && rule.kind != RULE_PRESET) ||
           fail(err,
                "%s is not a URL, so the broker does not know where to send your key\ncorrect it, or unset it",
                variable);
}

static bool withhold_agents_keys(const Facts *facts, Plan *plan, Error *err)
{
    const Agent *agent = plan->request.agent;
    bool has_key = facts->setup.unread; /* unparsed settings may yet name a provider */
    for (const AgentKey *key = agent->keys; key->variable; key++)
        has_key |= withhold(facts, key->variable, plan);
    EACH (provider, &plan->providers)
        has_key |= provider->key_variable && withhold(facts, provider->key_variable, plan);
    for (const AgentKey *key = agent->keys; key->variable; key++)
        if (!check_server(plan, key->server_variable, err))
            return false;
    if (!has_key && !agent->keys[0].variable)
        return fail(err,
                    "the broker needs an API key, and the description of %s names none\n"
                    "add one under network.keys, or use SAGENT_CREDENTIALS=agent or none",
                    agent->title);
    return has_key ||
           fail(
               err,
               "the broker needs an API key, and %s is not set; a subscription sign-in cannot be brokered\n"
               "export %s, or\nuse SAGENT_CREDENTIALS=agent to let only the sign-in in, or\nuse SAGENT_CREDENTIALS=none and sign in inside",
               agent->keys[0].variable, agent->keys[0].variable);
}

bool plan_gate(const PlanInput *in, Plan *plan, Error *err)
{
    plan->credentials = setting_credentials(in->settings);
    plan_secrets(in, plan);
    if (plan->offline)
        return true;
    plan->unrouted = setting_network(in->settings) != NETWORK_OPEN;
    plan->brokered = credentials_are_brokered(plan->credentials);
    if (!plan->unrouted && !plan->brokered && plan->secrets.len == 0)
        return true;
    plan->gate = strf("sagent-gate-%s", plan->request.run_id);
    /* A volume costs two more calls to the engine, but a folder that is shared with a VM
     * cannot hold sockets. */
    const bool native = in->engine->shares_kernel;
    plan->gate_sockets = (Mount){native ? MOUNT_FOLDER : MOUNT_GATE_VOLUME,
                                 native ? path_join(plan->request.run_folder, RUN_GATE) : plan->gate,
                                 SANDBOX_GATE,
                                 true,
                                 .purpose = "the way to the gate",
                                 .is_internal = true};
    PUSH(&plan->mounts, plan->gate_sockets);
    EACH_STRING (name, plan->brokered ? github_token_variables : NULL)
        withhold(in->facts, *name, plan);
    return take_over_proxy(in->facts, plan, err) &&
           (plan->credentials != CREDENTIALS_BROKER || withhold_agents_keys(in->facts, plan, err));
}

Child plan_gate_command(const Plan *plan, const Engine *engine)
{
    Child gate = engine_begin_run(engine, "");
    gate.is_cleanup = gate.keeps_input_open = true;
    vec_add(&gate.argv, "--name", plan->gate, "--label", strf(LABEL_WORKSPACE "=%s", plan->workspace),
            "--label", LABEL_ROLE "=gate");
    engine_forbid_new_privileges(engine, &gate.argv);
    vec_add(&gate.argv, "--read-only", "--network", engine_network(engine), "--user", "agent", "--interactive");
    /* The sandbox drives its load, so it has ceilings too. */
    vec_add(&gate.argv, plan->memory.effective ? "--memory=1g" : NULL);
    vec_add(&gate.argv, plan->pids.effective ? "--pids-limit=2048" : NULL);
    if (plan->gate_sockets.kind == MOUNT_FOLDER)
        vec_add(&gate.argv, "--mount", mount_option(&plan->gate_sockets));
    else /* without nocopy, so that it takes its mode from the image */
        vec_add(&gate.argv, "--volume", strf("%s:" SANDBOX_GATE, plan->gate));
    engine_open_low_ports(engine, &gate.argv);
    if (plan->unrouted)
        engine_ports_publish(plan, &gate.argv);
    vec_add(&gate.argv, plan->image, "/opt/sagent/gate/gate", "run");
    return gate;
}
