/* The policy as the missing parts of docker/rootfs/opt/sagent/gate/haproxy.cfg. Hosts have been through
 * netrule_parse and secrets are in Base64, so no value can add a line or a word. */
#include <string.h>

#include "sagent/base/sandbox.h"
#include "sagent/base/url.h"
#include "sagent/network/network.h"

#define SET "    http-request set-var"

static const char *host_matches(const NetRule *rule)
{
    if (rule->kind == RULE_NETWORK)
        return strf("{ var(txn.ip) -m ip %s }", rule->host);
    return strf("{ var(txn.host) -m %s %s }", rule->kind == RULE_SUBDOMAINS ? "end" : "str", rule->host);
}

static void add_rules(const Policy *policy, Buf *names, Buf *addresses)
{
    EACH (rule, &policy->rules) {
        const char *matches = strf("%s { var(txn.port) -m int %s }", host_matches(rule),
                                   rule->port ? strf("%d", rule->port) : "80 443");
        buf_printf(names, SET "(txn.listed) bool(1) if %s\n", matches);
        /* A private address without a port also serves the names that are listed with one. */
        if (rule->kind == RULE_NETWORK)
            buf_printf(addresses, SET "(txn.excepted) bool(1) if %s%s\n", matches,
                       rule->port ? "" : strf(" or %s { var(txn.by_name) -m bool }", host_matches(rule)));
        else
            buf_printf(names, SET "(txn.by_name) bool(1) if %s\n", matches);
    }
}

Json *gate_rule_files(const Policy *policy)
{
    Buf names = {0}, addresses = {0};
    add_rules(policy, &names, &addresses);
    Json *files = json_object();
    json_set_string(files, "names", buf_text(&names));
    json_set_string(files, "addresses", buf_text(&addresses));
    if (policy->packages)
        json_set_string(files, "packages", "");
    return files;
}

static void append(Json *files, const char *name, const char *text)
{
    json_set_string(files, name, strf("%s%s", json_string(files, name, ""), text));
}

static const char *decoded(const char *secret)
{
    return strf("%%[str(%s),b64dec]", base64_of(secret));
}

static bool bypasses_upstream(const Plan *plan, const char *host, Json *files)
{
    const StrVec entries = str_split(plan->no_upstream ? plan->no_upstream : "", ", ");
    bool bypasses = false;
    NetRule target, rule;
    EACH (entry, &entries) {
        const char *name = *entry + strspn(*entry, "*.");
        EACH_STRING (form, STRINGS(name, strf("*.%s", name))) {
            if (!netrule_parse(*form, &rule, NULL) || rule.kind == RULE_PRESET)
                continue;
            rule.port = 0;
            bypasses |= host && netrule_parse(host, &target, NULL) && netrule_covers(&rule, &target, 443);
            if (files)
                append(files, "names", strf(SET "(txn.upstream) bool(0) if %s\n", host_matches(&rule)));
        }
    }
    return bypasses;
}

static void add_upstream(const Plan *plan, Json *files)
{
    const Url url = url_parse(plan->upstream);
    const char *port = *url.port ? url.port : "80", *password = url_decode(url.userinfo);
    const char *host = strchr(url.host, ':') ? strf("[%s]", url.host) : url.host;
    json_set_string(files, "upstream", strf("%s %s\n", host, port));
    json_set_string(files, "upstream-password", password);
    append(files, "names", SET "(txn.upstream) bool(1)\n");
    bypasses_upstream(plan, NULL, files);
    append(files, "sections",
           strf("backend http_upstream\n    mode http\n%s    server upstream %s:%s\n",
                *password ? strf("    http-request set-header Proxy-Authorization %s\n",
                                 decoded(strf("Basic %s", base64_of(password))))
                          : "",
                host, port));
}

/* The destination is fixed here, whatever the request says, and its certificate is verified. */
static const char *service_origin(const Service *service, const char *name, const Plan *plan, Json *files)
{
    Network address;
    const bool literal = network_parse(service->host, &address);
    const char *tls =
        service->tls ? strf(" ssl verify required ca-file /etc/ssl/certs/ca-certificates.crt verifyhost %s%s",
                            service->host, literal ? "" : strf(" sni str(%s)", service->host))
                     : "";
    if (plan->upstream && !bypasses_upstream(plan, service->host, NULL)) {
        append(files, "upstream-services", strf("to_%s %s %d\n", name, service->host, service->port));
        return strf("    server origin abns@to_%s%s\n", name, tls);
    }
    if (literal)
        return strf("    server origin %s:%d%s\n", service->host, service->port, tls);
    return strf("    http-request do-resolve(txn.origin,dns,ipv4) str(%s)\n"
                "    http-request deny status 502 unless { var(txn.origin) -m found }\n"
                "    http-request set-dst var(txn.origin)\n    server origin 0.0.0.0:%d%s\n",
                service->host, service->port, tls);
}

static void replace_credentials(const Service *service, const Agent *agent, Buf *rules)
{
    StrVec credentials = {0};
    vec_add(&credentials, "Authorization", "X-Api-Key", "Api-Key", "Cookie", "Sec-WebSocket-Protocol");
    for (const AgentKey *key = agent->keys; key->variable; key++)
        vec_push_once(&credentials, key->header);
    EACH (header, &credentials)
        buf_printf(rules, "    http-request del-header %s\n", *header);
    if (service->header)
        buf_printf(rules, "    http-request set-header %s %s\n", service->header, decoded(service->value));
}

/* Only where it is the whole credential, since a server may quote a malformed one in its answer. */
static void swap_placeholder(const HostSecret *secret, Buf *rules)
{
    const char *mark = secret->placeholder, *value = decoded(secret->value);
    const char *pair = "req.fhdr(Authorization),word(2,' '),b64dec",
               *is_basic = "{ req.fhdr(Authorization) -i -m beg 'basic ' }";
    EACH_STRING (header, STRINGS("Authorization", "X-Api-Key", "Api-Key", "Private-Token", "X-Auth-Token",
                                 "X-JFrog-Art-Api", "X-NuGet-ApiKey", "X-Goog-Api-Key"))
        buf_printf(rules, "    http-request set-header %s %s if { req.fhdr(%s) -m str %s }\n", *header, value,
                   *header, mark);
    buf_printf(rules,
               "    http-request set-header Authorization \"%%[req.fhdr(Authorization),word(1,' ')] %s\" if "
               "{ req.fhdr(Authorization) -i -m reg '^(bearer|token|basic|apikey) %s$' }\n",
               value, mark);
    buf_printf(rules,
               "    http-request unset-var(txn.swapped)\n    http-request unset-var(txn.pair)\n" SET
               "(txn.pair) \"%s\" if %s\n",
               pair, is_basic);
    buf_printf(rules,
               SET
               "-fmt(txn.swapped) %%[var(txn.pair),field(1,:)]:%s if { var(txn.pair) -m reg '^[^:]*:%s$' }\n",
               value, mark);
    buf_printf(rules,
               SET
               "-fmt(txn.swapped) %s:%%[var(txn.pair),field(2,:)] if { var(txn.pair) -m reg '^%s:[^:]*$' }\n",
               value, mark);
    buf_puts(
        rules,
        "    http-request set-header Authorization \"Basic %[var(txn.swapped),base64]\" if { var(txn.swapped) -m found }\n");
}

static void add_service(const Service *service, const char *name, const Plan *plan, Json *files)
{
    Network address;
    const char *host = strchr(service->host, ':') ? strf("[%s]", service->host) : service->host;
    const char *origin = service_origin(service, name, plan, files);
    Buf text = {0};
    buf_printf(&text, "backend tcp_%s\n    mode tcp\n    server broker abns@%s\n", name, name);
    buf_printf(&text,
               "frontend %s\n    mode http\n    no log\n    bind abns@%s%s\n    default_backend http_%s\n",
               name, name, service->tls ? " ssl crt /dev/shm/broker.pem alpn http/1.1" : "", name);
    /* TRACE would echo the real key back. */
    buf_printf(&text, "backend http_%s\n    mode http\n    http-request deny if METH_TRACE or METH_CONNECT\n",
               name);
    buf_printf(&text, "    http-request set-uri %%[pathq]\n    http-request set-header Host %s\n",
               service->port == (service->tls ? 443 : 80) ? host : strf("%s:%d", host, service->port));
    if (service->replaces_all)
        replace_credentials(service, plan->request.agent, &text);
    else
        EACH (secret, &service->secrets)
            swap_placeholder(secret, &text);
    append(files, "sections", strf("%s%s", text.data, origin));
    append(files, "routes",
           strf(SET "(txn.route) str(%s) if { var(txn.host) -m str %s } { var(txn.port) -m int %d }\n", name,
                service->host, service->port));
    if (service->tls)
        append(files, "brokered-names",
               strf("%s%s:%s", json_at(files, "brokered-names") ? "," : "",
                    network_parse(service->host, &address) ? "IP" : "DNS", service->host));
}

Json *gate_files(const Policy *policy, const Plan *plan)
{
    Json *files = gate_rule_files(policy);
    Network range;
    if (policy->any_name)
        append(files, "names", SET "(txn.listed) bool(1)\n");
    EACH (cidr, &policy->not_public)
        if (!policy->any_address && network_parse(*cidr, &range))
            append(files, "addresses",
                   strf(SET "(txn.private) bool(1) if %sipv6 { var(txn.ip) -m ip %s }\n",
                        network_is_ipv4(&range) ? "!" : "", *cidr));
    if (plan->upstream)
        add_upstream(plan, files);
    EACH (service, &policy->services)
        add_service(service, strf("service%td", service - policy->services.items), plan, files);
    EACH (service, &policy->services)
        if (!policy->any_name && service_closes_its_host(service))
            append(
                files, "routes",
                strf(SET
                     "(txn.listed) bool(0) if { var(txn.host) -m str %s } { var(txn.route) -m str direct }\n",
                     service->host));
    EACH (port, &plan->engine_ports)
        if (plan->unrouted)
            append(
                files, "sections",
                strf(
                    "listen port%d\n    mode tcp\n    no log\n    bind :%d\n    server sandbox unix@" SANDBOX_GATE
                    "/%d.sock\n",
                    port->relay, port->relay, port->relay));
    return files;
}
