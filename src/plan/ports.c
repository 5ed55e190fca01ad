/* Ports published on the host's loopback. */
#include <stdlib.h>
#include <string.h>

#include "sagent/plan.h"

/* Above Linux's range for outgoing connections, where nothing else is likely to listen. */
enum { FIRST_RELAY_PORT = 61000, MOST_PORTS = 1000 };

bool plan_ports(const PlanInput *in, Plan *plan, Error *err)
{
    if (plan->offline && !setting_is(in->settings, SET_NETWORK, "none"))
        return true;
    EACH (item, setting_list(in->settings, SET_PORTS)) {
        const Port port = {.on_host = (int)strtol(*item, NULL, 10),
                           .inside = (int)strtol(strchr(*item, ':') ? strchr(*item, ':') + 1 : *item, NULL, 10),
                           .relay = FIRST_RELAY_PORT + (int)plan->ports.len};
        bool repeated = false;
        EACH (earlier, &plan->ports) {
            if (earlier->on_host == port.on_host && earlier->inside != port.inside)
                return fail(err, "the host's port %d is published twice\ngive each its own, as HOSTPORT:PORT",
                            port.on_host);
            repeated |= earlier->on_host == port.on_host;
        }
        if (!repeated)
            PUSH(&plan->ports, port);
    }
    if (plan->ports.len > MOST_PORTS)
        return fail(err, "more than %d ports are published\nshorten SAGENT_PORTS", MOST_PORTS);
    return plan->ports.len == 0 || !setting_is(in->settings, SET_NETWORK, "none") ||
           fail(
               err,
               "a port cannot be published with no network\nleave out --publish and SAGENT_PORTS, or choose another --network");
}
