/* The ports that are forwarded between this computer and the sandbox, both ways. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sagent/base/hash.h"
#include "sagent/base/netrule.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/url.h"
#include "sagent/plan/argv.h"
#include "sagent/plan/steps.h"
#include "sagent/sys/net.h"

/* Relays are above Linux's range for outgoing connections, where nothing else is likely to listen. */
enum { MOST_PORTS = 1000, LOWEST_USER_PORT = 1024, FIRST_RELAY_PORT = 61000 };

Port port_parse(const char *text, PortKind kind)
{
    return (Port){(int)strtol(text, NULL, 10),
                  (int)strtol(strchr(text, ':') ? strchr(text, ':') + 1 : text, NULL, 10), kind};
}

bool port_fail_to_listen(const Port *port, Error *err)
{
    if (errno != EADDRINUSE)
        return fail(err, "cannot listen on port %d on this computer: %s\npick another, such as %d:%d",
                    port->on_host, strerror(errno), port->on_host % 1000 + 8000, port->inside);
    return fail(err,
                "port %d is in use on this computer\nstop what listens there, or pick another, such as %d:%d",
                port->on_host, port->on_host % UINT16_MAX + 1, port->inside);
}

bool ports_clash(const Port *a, const Port *b)
{
    const bool from_host = a->kind == PORT_OF_HOST, other_from_host = b->kind == PORT_OF_HOST;
    /* One each way at the same number would lead a connection round in a circle. */
    return ((from_host || other_from_host) && a->inside == b->inside) ||
           ((!from_host || !other_from_host) && a->on_host == b->on_host);
}

static bool add_port(Ports *ports, Port port, Error *err)
{
    EACH (earlier, ports) {
        if (earlier->kind == port.kind && earlier->on_host == port.on_host && earlier->inside == port.inside)
            return true;
        if (ports_clash(earlier, &port))
            return fail(err, "port %d is forwarded twice\ngive each its own, as HOSTPORT:PORT",
                        earlier->on_host == port.on_host ? port.on_host : port.inside);
    }
    PUSH(ports, port);
    return ports->len <= MOST_PORTS ||
           fail(err, "more than %d ports are forwarded\nshorten SAGENT_PORTS or SAGENT_HOST_PORTS", MOST_PORTS);
}

int loopback_port(const char *url)
{
    NetRule rule;
    if (!url || !netrule_parse(url, &rule, NULL) || !host_is_loopback(rule.host))
        return 0;
    return rule.port ? rule.port : str_eq(url_parse(url).scheme, "https") ? 443 : 80;
}

bool raw_target_of(const char *entry, RawTarget *target)
{
    NetRule rule;
    if (!netrule_parse(entry, &rule, NULL) || rule.kind != RULE_NAME || host_is_loopback(rule.host) ||
        rule.port == 0 || rule.port == 80 || rule.port == 443)
        return false;
    /* The address is a hash of the name, so a host that is allowed later needs no list of the
     * addresses in use. */
    const unsigned long hash = strtoul(str_copy(hash_short(rule.host), 4), NULL, 16);
    *target = (RawTarget){rule.host, strf(RAW_TCP_PREFIX "%lu.%lu", hash >> 8, hash & 0xff), rule.port};
    return true;
}

static const Port *find_host_port(const Ports *ports, int inside)
{
    EACH (port, ports)
        if (port->kind == PORT_OF_HOST && port->inside == inside)
            return port;
    return NULL;
}

/* Behind a gate the way to the host is through that, so that the broker and the log see it. */
static bool reach_local_server(const PlanInput *in, const LocalServer *server, Plan *plan, Error *err)
{
    const int port = loopback_port(server->url);
    const bool is_chosen = server->need != SERVER_OPTIONAL && server->need != SERVER_WANTED;
    const bool is_allowed = server->need != SERVER_OF_MODEL ||
                            setting_network(in->settings) != NETWORK_ALLOWLIST ||
                            strings_have(setting_list(in->settings, SET_NETWORK_ALLOW)->items, "@agent");
    if (!port || (server->need == SERVER_PROXY &&
                  (plan->offline || (plan->gate && port != loopback_port(plan->upstream)))))
        return true;
    const Port *granted = find_host_port(&plan->forwarding.ports, port);
    if (is_chosen && plan->gate && (is_allowed || granted))
        return add_port(&plan->gate_forwarding.ports, granted ? *granted : (Port){port, port, PORT_OF_HOST},
                        err);
    if (granted || find_host_port(&plan->gate_forwarding.ports, port))
        return true;
    if (is_chosen && !plan->offline && is_allowed)
        return add_port(&plan->forwarding.ports, (Port){port, port, PORT_OF_HOST}, err);
    vec_push_once(
        server->need == SERVER_OPTIONAL ? &plan->said_once : &plan->warnings,
        strf("%s names this computer's loopback, which the sandbox cannot reach\n--host-port %d lets it",
             server->named_by, port));
    return true;
}

static void add_servers_in_arguments(Plan *plan)
{
    const Request *request = &plan->request;
    if (request->shell)
        return;
    const OptionUses uses = agent_option_uses(request->agent, &request->args);
    EACH (use, &uses) {
        EACH_STRING (url, use->option->model_servers)
            PUSH(&plan->local_servers, (LocalServer){use->name, *url, SERVER_OF_MODEL});
        const char *key = use->option->model_url_key ? strstr(use->value, use->option->model_url_key) : NULL;
        if (key && strstr(key, "http"))
            PUSH(&plan->local_servers,
                 (LocalServer){use->name, str_before(strstr(key, "http"), "\"', }"), SERVER_OF_MODEL});
    }
}

static bool plan_local_servers(const PlanInput *in, Plan *plan, Error *err)
{
    EACH (server, &in->facts->setup.local_servers)
        PUSH(&plan->local_servers, *server);
    add_servers_in_arguments(plan);
    EACH (entry, setting_list(in->settings, SET_NETWORK_ALLOW)) {
        const int port = loopback_port(*entry);
        if (plan->unrouted && port &&
            !add_port(&plan->gate_forwarding.ports, (Port){port, port, PORT_OF_HOST}, err))
            return false;
    }
    EACH (server, &plan->local_servers)
        if (!reach_local_server(in, server, plan, err))
            return false;
    return true;
}

/* Defines host.docker.internal, as Docker Desktop does. With no network it is the loopback, where the ports of
 * SAGENT_HOST_PORTS are. */
static void add_host_name(const PlanInput *in, Plan *plan)
{
    const char *address = str_eq(plan->network, "none") ? LOOPBACK : in->engine->host_address;
    if (address)
        vec_push(&plan->host_names, strf("host.docker.internal:%s", address));
}

static void plan_raw_targets(const PlanInput *in, Plan *plan)
{
    RawTarget target;
    EACH (entry, setting_list(in->settings, SET_NETWORK_ALLOW)) {
        if (!plan->unrouted || !raw_target_of(*entry, &target))
            continue;
        PUSH(&plan->raw_targets, target);
        vec_push_once(&plan->host_names, strf("%s:%s", target.host, target.address));
    }
    /* A port that the gate has too is reached through the gate alone. */
    Ports direct = {0};
    EACH (port, &plan->forwarding.ports)
        if (port->kind != PORT_OF_HOST || !find_host_port(&plan->gate_forwarding.ports, port->inside))
            PUSH(&direct, *port);
    plan->forwarding.ports = direct;
    EACH (port, &plan->gate_forwarding.ports)
        if (port->inside != loopback_port(plan->upstream))
            PUSH(&plan->raw_targets, (RawTarget){LOOPBACK, LOOPBACK, port->inside});
}

static void leave_low_ports_to_engine(const PlanInput *in, Plan *plan)
{
    Ports ours = {0};
    EACH (port, &plan->forwarding.ports) {
        if (port->kind == PORT_PUBLISHED && port->on_host < LOWEST_USER_PORT && in->facts->user.uid != 0 &&
            !plan->offline)
            PUSH(&plan->engine_ports, (EnginePort){*port, FIRST_RELAY_PORT + (int)plan->engine_ports.len});
        else
            PUSH(&ours, *port);
    }
    plan->forwarding.ports = ours;
}

void engine_ports_publish(const Plan *plan, StrVec *argv)
{
    EACH (each, &plan->engine_ports)
        vec_add(argv, "--publish", strf(LOOPBACK ":%d:%d", each->port.on_host, each->relay));
}

bool plan_ports(const PlanInput *in, Plan *plan, Error *err)
{
    /* doctor's probe publishes no port, since a running sandbox may have it. */
    const StrVec none = {0};
    EACH (item, plan->request.captured ? &none : setting_list(in->settings, SET_PORTS)) {
        plan->forwarding.publishes_all |= str_eq(*item, "auto");
        if (!str_eq(*item, "auto") &&
            !add_port(&plan->forwarding.ports, port_parse(*item, PORT_PUBLISHED), err))
            return false;
    }
    EACH (item, setting_list(in->settings, SET_HOST_PORTS))
        if (!add_port(&plan->forwarding.ports, port_parse(*item, PORT_OF_HOST), err))
            return false;
    if (!plan_local_servers(in, plan, err))
        return false;
    add_host_name(in, plan);
    plan_raw_targets(in, plan);
    leave_low_ports_to_engine(in, plan);
    return true;
}

bool forwarding_any(const Forwarding *forwarding)
{
    return forwarding->ports.len > 0 || forwarding->publishes_all || forwarding->services.len > 0;
}
