/* Making sagent's networks, and judging one that already has the name. */
#include <string.h>

#include "call.h"
#include "network.h"
#include "sagent/base/text.h"

#define ICC_OPTION "com.docker.network.bridge.enable_icc"
#define ROLE "network"

enum { SLOT_ADDRESSES = 4, SLOTS_IN_OCTET = 256 / SLOT_ADDRESSES, FIRST_OCTET = 252, SHORT_ID_DIGITS = 12 };

/* The daemon's own settings for these reach its default bridge alone. */
static const char *const inherited_options[] = {"com.docker.network.driver.mtu",
                                                "com.docker.network.bridge.enable_ip_masquerade", NULL};

const char *network_name(int slot)
{
    return slot == NO_SLOT ? "sagent" : strf("sagent-%d", slot);
}

/* At the end of Podman's own pool. It has room for one container, so the engine never lets two share it. */
static const char *slot_subnet(int slot)
{
    return strf("10.89.%d.%d/30", FIRST_OCTET + slot / SLOTS_IN_OCTET, slot % SLOTS_IN_OCTET * SLOT_ADDRESSES);
}

static const Json *inspect(const Engine *engine, const char *name, Error *err)
{
    Child call = engine_call(engine, "network", "inspect", name);
    if (!child_run(&call, err))
        return NULL;
    const Json *network = cJSON_GetArrayItem(json_parse(buf_text(&call.out)), 0);
    if (!network)
        error_set(err, "`network inspect` printed \"%s\"", text_excerpt(str_trim(buf_text(&call.out))));
    return network;
}

/* Podman's own CLI writes the same keys in lower case. */
static const Json *member(const Json *network, const char *key)
{
    return cJSON_GetObjectItem(network, key);
}

static const char *text_of(const Json *object, const char *key)
{
    const char *text = cJSON_GetStringValue(member(object, key));
    return text ? text : "";
}

static const char *option_of(const Json *network, const char *key)
{
    return text_of(member(network, "Options"), key);
}

static bool create(const Engine *engine, int slot, const Json *bridge, Error *err)
{
    Child call = engine_call(engine, "network", "create", "--driver", "bridge", "--label", LABEL_ROLE "=" ROLE);
    if (slot == NO_SLOT) {
        /* An older Docker has neither a pool nor firewall rules for IPv6 by default. */
        const bool ipv6 = engine->filters_ipv6 && cJSON_IsTrue(member(bridge, "EnableIPv6"));
        vec_add(&call.argv, "--opt", ICC_OPTION "=false", ipv6 ? "--ipv6=true" : "--ipv6=false");
    } else {
        vec_add(&call.argv, "--opt", "isolate=true", "--subnet", slot_subnet(slot));
        vec_add(&call.argv, engine->podman_cli ? "--disable-dns" : NULL);
    }
    EACH_STRING (key, inherited_options)
        if (*option_of(bridge, *key))
            vec_add(&call.argv, "--opt", strf("%s=%s", *key, option_of(bridge, *key)));
    vec_push(&call.argv, network_name(slot));
    return child_run(&call, err);
}

static bool is_ours(const Json *network)
{
    return str_eq(text_of(member(network, "Labels"), LABEL_ROLE), ROLE);
}

static bool is_outdated(const Json *network, const Json *bridge)
{
    EACH_STRING (key, inherited_options)
        if (bridge && is_ours(network) && !str_eq(option_of(network, *key), option_of(bridge, *key)))
            return true;
    return false;
}

/* What is wrong with it, or NULL. */
static const char *fault_of(const Engine *engine, int slot, const Json *network)
{
    if (!str_eq(text_of(network, "Driver"), "bridge"))
        return "is not a bridge";
    if (cJSON_IsTrue(member(network, "Internal")))
        return "has no way out";
    if (slot == NO_SLOT)
        return str_eq(option_of(network, ICC_OPTION), "false") ? NULL : "lacks " ICC_OPTION "=false";
    const Json *subnets = engine->podman_cli ? member(network, "subnets") : json_at(network, "IPAM.Config");
    if (cJSON_GetArraySize(subnets) != 1 || !str_eq(text_of(subnets->child, "Subnet"), slot_subnet(slot)))
        return strf("has another subnet than %s", slot_subnet(slot));
    /* Podman hides that option from the docker CLI. */
    if (!engine->podman_cli)
        return is_ours(network) ? NULL : "was not made by sagent";
    return strings_have(STRINGS("true", "strict"), option_of(network, "isolate")) ? NULL : "lacks isolate=true";
}

bool network_provide(const Engine *engine, int slot, const char **id, Error *err)
{
    const char *name = network_name(slot);
    const Json *bridge = slot == NO_SLOT ? inspect(engine, "bridge", NULL) : NULL;
    const Json *network = inspect(engine, name, NULL);
    Child remove = engine_call(engine, "network", "rm", name); /* Docker refuses while it is in use */
    if (!network || (is_outdated(network, bridge) && child_run(&remove, NULL))) {
        const bool made = create(engine, slot, bridge, err);
        network = inspect(engine, name, made ? err : NULL); /* another user may have been faster */
    }
    if (!network)
        return fail(err,
                    "%s cannot make the network %s, which keeps sandboxes apart\n(%s)\n" SHARED_NETWORK_FIX,
                    engine->title, name, err ? err->cause : "");
    *id = text_of(network, "Id");
    const char *fault = strlen(*id) < SHORT_ID_DIGITS || !str_only(*id, HEX_DIGITS)
                            ? "has no id"
                            : fault_of(engine, slot, network);
    return !fault || fail(err,
                          "sandboxes cannot use the network %s, because it %s\n"
                          "run `%s network rm %s`, and sagent will make its own",
                          name, fault, engine->podman_cli ? "podman" : "docker", name);
}
