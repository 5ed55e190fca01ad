/* What a sandbox may reach. Nothing here comes from a place that the agent can write. */
#include <stdlib.h>
#include <string.h>

#include "sagent/base/url.h"
#include "sagent/network/network.h"
#include "sagent/plan/broker.h"
#include "sagent/settings/tools.h"
#include "sagent/sys/net.h"

static const char *const github[] = {
    "github.com",          "api.github.com",          "uploads.github.com",
    "codeload.github.com", "*.githubusercontent.com", NULL,
};

/* ssh and Git LFS's uploads. The broker cannot control their credentials, so with it they are left out. */
static const char *const github_unbrokered[] = {
    "github.com:22", "ssh.github.com:443", "lfs.github.com", "github-cloud.s3.amazonaws.com", NULL,
};

/* What package managers reach without being configured for it, so that the image cannot list it. */
static const char *const packages[] = {
    "registry.yarnpkg.com",
    "repo.yarnpkg.com",
    "nodejs.org", /* the headers for native addons */
    "services.gradle.org",
    "downloads.gradle.org",
    "ghcr.io",
    "pkg-containers.githubusercontent.com",
    "proxy.golang.org",
    "sum.golang.org",
    "index.crates.io",
    "static.crates.io",
    "static.rust-lang.org",
    NULL,
};

/* Where one language's registry redirects its downloads. Anyone can upload to these, so a sandbox that has no
 * use for the language does not get them. */
#define GO_STORAGE "storage.googleapis.com:443"
#define GRADLE_STORAGE "plugins-artifacts.gradle.org"

/* Of IPv6, only 2000::/3 is public; Teredo and 6to4 within it can wrap any IPv4 address. */
static const char *const not_public[] = {
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "224.0.0.0/3",
    "168.63.129.16/32" /* Azure's host */,
    "::/3",
    "4000::/2",
    "8000::/1",
    "2001::/32",
    "2002::/16",
    NULL,
};

static void add_all(Policy *policy, const char *const *entries)
{
    NetRule rule;
    EACH_STRING (entry, entries)
        if (netrule_parse(*entry, &rule, NULL))
            PUSH(&policy->rules, rule);
}

static StrVec agent_servers(const Agent *agent)
{
    StrVec servers = {0};
    vec_add(&servers, agent->server);
    for (const AgentKey *key = agent->keys; key->variable; key++)
        vec_push_once(&servers, key->server);
    return servers;
}

/* With the broker, the hosts that take other credentials than the brokered ones are left out. */
void policy_add(Policy *policy, const Agent *agent, CredentialsMode credentials, const char *entry)
{
    if (str_eq(entry, "@packages")) {
        policy->packages = true;
        add_all(policy, packages);
    } else if (str_eq(entry, "@github")) {
        add_all(policy, github);
        add_all(policy, credentials_are_brokered(credentials) ? NULL : github_unbrokered);
    } else if (str_eq(entry, "@agent")) {
        add_all(policy, agent_servers(agent).items);
        add_all(policy, credentials == CREDENTIALS_BROKER ? NULL : agent->account_hosts);
    } else {
        add_all(policy, STRINGS(entry));
    }
}

void policy_add_registries(Policy *policy, const StrVec *urls)
{
    add_all(policy, policy->packages ? urls->items : NULL);
}

void policy_add_host_port(Policy *policy, int port)
{
    add_all(policy, STRINGS(strf(LOOPBACK ":%d", port)));
}

static const char *region_of(const Cloud *cloud, const Plan *plan)
{
    EACH_STRING (name, cloud->region_variables)
        if (plan_variable(plan, *name) && *plan_variable(plan, *name))
            return plan_variable(plan, *name);
    return cloud->default_region;
}

static void add_cloud(Policy *policy, const Plan *plan)
{
    for (const Cloud *cloud = plan->request.agent->clouds; cloud && cloud->selector; cloud++) {
        const char *selected = plan_variable(plan, cloud->selector), *region = region_of(cloud, plan);
        if (!selected || !strings_have(STRINGS("1", "true", "yes", "on"), str_lower(selected)) ||
            !str_only(region, LETTERS DIGITS "-") || (cloud->regions && !strings_have(cloud->regions, region)))
            continue;
        EACH_STRING (host, cloud->hosts)
            add_all(policy, STRINGS(str_replace(*host, "REGION", region)));
        return;
    }
}

static void add_language_stores(Policy *policy, const PlanInput *in, const Plan *plan)
{
    if (!plan->brokered && !setting_is_none(in->settings, SET_GO_VERSION) && go_project_is(in->facts))
        add_all(policy, STRINGS(GO_STORAGE));
    if (!str_eq(tools_java_version(in->settings), "none"))
        add_all(policy,
                STRINGS("repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", GRADLE_STORAGE));
}

Policy policy_make(const PlanInput *in, const Plan *plan)
{
    Policy policy = {.any_name = setting_network(in->settings) != NETWORK_ALLOWLIST,
                     .any_address = setting_network(in->settings) == NETWORK_OPEN};
    const StrVec *entries = setting_list(in->settings, SET_NETWORK_ALLOW);
    EACH (entry, entries)
        policy_add(&policy, plan->request.agent, plan->credentials, *entry);
    EACH (secret, &plan->secrets)
        add_all(&policy, STRINGS(secret->url));
    EACH (variable, &plan->env)
        if (strings_have(entries->items, "@agent") &&
            (str_ends(variable->name, "_BASE_URL") ||
             str_eq(variable->name, plan->request.agent->server_variable)) &&
            agent_variable_kind(plan->request.agent, variable->name) == VARIABLE_PLAIN)
            add_all(&policy, STRINGS(variable->value));
    EACH (provider, &plan->providers)
        if (strings_have(entries->items, "@agent") &&
            (provider->chosen || plan_variable(plan, provider->key_variable)))
            add_all(&policy, STRINGS(provider->url));
    if (strings_have(entries->items, "@agent") && plan->credentials != CREDENTIALS_BROKER)
        add_cloud(&policy, plan);
    if (policy.packages)
        add_language_stores(&policy, in, plan);
    EACH (port, &plan->gate_forwarding.ports)
        if (port->inside != loopback_port(plan->upstream))
            policy_add_host_port(&policy, port->inside);
    vec_extend(&policy.not_public, not_public);
    vec_extend(&policy.not_public, os_local_networks().items);
    return policy;
}

/* The one that is there, or a new one. NULL for a bad URL. */
static Service *service_at(Policy *policy, const char *url)
{
    NetRule rule;
    if (!netrule_parse(url, &rule, NULL))
        return NULL;
    const bool tls = !str_eq(url_parse(url).scheme, "http");
    const int usual_port = tls ? 443 : 80;
    const Service service = {host_is_loopback(rule.host) ? LOOPBACK : rule.host,
                             rule.port ? rule.port : usual_port, .tls = tls};
    EACH (earlier, &policy->services)
        if (str_eq(earlier->host, service.host) && earlier->port == service.port)
            return earlier;
    PUSH(&policy->services, service);
    return &policy->services.items[policy->services.len - 1];
}

/* A server gets one key: the first that is added for it. */
static void add_service(Policy *policy, const char *url, const char *header, const char *value)
{
    Service *service = service_at(policy, url);
    if (service && !service->replaces_all)
        *service = (Service){service->host, service->port, service->tls, true, header, .value = value};
}

static void add_github(Policy *policy, const char *host, const char *token)
{
    /* git takes only Basic authentication; the API takes that too. */
    const char *basic = strf("Basic %s", base64_of(strf("x-access-token:%s", token)));
    add_service(policy, host, "Authorization", basic);
    EACH_STRING (part,
                 str_eq(host, "github.com") || str_ends(host, ".ghe.com") ? STRINGS("api", "uploads") : NULL)
        add_service(policy, strf("%s.%s", *part, host), "Authorization", strf("Bearer %s", token));
}

/* How the key in that variable is sent. */
static AgentKey key_in(const Agent *agent, const char *variable)
{
    for (const AgentKey *key = agent->keys; key->variable; key++)
        if (str_eq(key->variable, variable))
            return *key;
    return (AgentKey){variable, "Authorization", .scheme = "Bearer "};
}

static const char *server_of(const AgentKey *key, const Plan *plan)
{
    const char *base = plan_variable(plan, key->server_variable);
    return base ? base : key->server;
}

static void add_providers(Policy *policy, const Plan *plan, bool chosen)
{
    EACH (provider, &plan->providers)
        EACH (secret, &plan->withheld)
            if (provider->chosen == chosen && str_eq(secret->name, provider->key_variable)) {
                const AgentKey key = key_in(plan->request.agent, secret->name);
                add_service(policy, provider->url, key.header, strf("%s%s", key.scheme, secret->value));
            }
}

static void add_agents_servers(Policy *policy, const Plan *plan)
{
    const Agent *agent = plan->request.agent;
    add_providers(policy, plan, true);
    for (const AgentKey *key = agent->keys; key->variable; key++)
        EACH (secret, &plan->withheld)
            if (str_eq(secret->name, key->variable))
                add_service(policy, server_of(key, plan), key->header,
                            strf("%s%s", key->scheme, secret->value));
    add_providers(policy, plan, false);
    /* With another base URL, the vendor's own server must not become a way to use a stranger's key. */
    const StrVec servers = agent_servers(agent);
    EACH (server, &servers)
        add_service(policy, *server, NULL, NULL);
}

void policy_add_services(Policy *policy, const Plan *plan, const HostTokens *tokens)
{
    if (plan->credentials == CREDENTIALS_BROKER)
        add_agents_servers(policy, plan);
    EACH (secret, &plan->withheld)
        if (strings_have(github_token_variables, secret->name))
            add_github(policy, "github.com", secret->value);
    EACH (token, tokens)
        add_github(policy, token->host, token->token);
    EACH (secret, &plan->secrets) {
        Service *service = service_at(policy, secret->url);
        if (!service)
            continue;
        service->replaces_all = false; /* the user has chosen what this host gets */
        PUSH(&service->secrets, *secret);
    }
}

bool service_closes_its_host(const Service *service)
{
    return service->replaces_all && !str_eq(service->host, LOOPBACK);
}

static bool is_private(const Policy *policy, const Network *address)
{
    Network range;
    EACH (cidr, &policy->not_public)
        if (network_parse(*cidr, &range) && network_is_ipv4(&range) == network_is_ipv4(address) &&
            network_contains(&range, address))
            return true;
    return false;
}

static const char *matching_rule_text(const Policy *policy, const NetRule *target, int port)
{
    EACH (rule, &policy->rules)
        if (netrule_covers(rule, target, port))
            return strf("it matches %s", netrule_text(rule));
    return NULL;
}

bool policy_allows(const Policy *policy, const NetRule *target, const char **reason)
{
    const int port = target->port ? target->port : 443;
    bool is_service = false, on_its_port = false;
    EACH (service, &policy->services) {
        is_service |= service_closes_its_host(service) && str_eq(service->host, target->host);
        on_its_port |= str_eq(service->host, target->host) && service->port == port;
    }
    if (is_service && !on_its_port && !policy->any_name) {
        *reason = "it would get round the credential broker";
        return false;
    }
    const char *listed = matching_rule_text(policy, target, port);
    const bool private =
        !policy->any_address &&
        (target->kind == RULE_NETWORK ? is_private(policy, &target->network) : host_is_loopback(target->host));
    if (listed && (target->kind == RULE_NETWORK || !private))
        *reason = listed;
    else if (private || !policy->any_name)
        *reason = private ? "it is not a public address" : "it is not in the allowlist";
    else
        *reason = policy->any_address ? "the network is open" : "any public address may be reached";
    const bool allowed = *reason == listed || (policy->any_name && !private);
    if (allowed && target->kind != RULE_NETWORK && !policy->any_address)
        *reason = strf("%s, provided that it resolves to a public or listed address", *reason);
    return allowed;
}
