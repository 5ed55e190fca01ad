#include "sagent/base/netrule.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/socket.h>

#include "sagent/base/text.h"
#include "sagent/base/url.h"

enum { IPV4_OFFSET = 12, IPV4_PREFIX = 96, LONGEST_NAME = 253, LONGEST_LABEL = 63 };

bool network_parse(const char *text, Network *network)
{
    const char *address = str_before(text, "/"), *slash = strchr(text, '/');
    const bool ipv4 = !strchr(address, ':');
    int64_t prefix = ipv4 ? 32 : 128;
    *network = (Network){.bytes = {[10] = 0xff, [11] = 0xff}};
    if (!str_only(address, HEX_DIGITS ".:") || (slash && !str_to_number(slash + 1, prefix, &prefix)) ||
        inet_pton(ipv4 ? AF_INET : AF_INET6, address, network->bytes + (ipv4 ? IPV4_OFFSET : 0)) != 1)
        return false;
    network->prefix = (int)prefix + (ipv4 ? IPV4_PREFIX : 0);
    return true;
}

bool network_contains(const Network *outer, const Network *inner)
{
    for (int bit = 0; bit < outer->prefix; bit++)
        if ((outer->bytes[bit / 8] ^ inner->bytes[bit / 8]) & (0x80 >> bit % 8))
            return false;
    return inner->prefix >= outer->prefix;
}

bool network_is_ipv4(const Network *network)
{
    return network_contains(&(Network){{[10] = 0xff, [11] = 0xff}, IPV4_PREFIX}, network);
}

static bool is_host_name(const char *name)
{
    const StrVec labels = str_split(name, ".");
    EACH (label, &labels)
        if (!str_only(*label, LETTERS DIGITS "-_") || **label == '-' || strlen(*label) > LONGEST_LABEL)
            return false;
    return labels.len > 0 && strlen(name) <= LONGEST_NAME && str_eq(strings_join(labels.items, "."), name) &&
           !str_only(labels.items[labels.len - 1], DIGITS);
}

static bool parse_host(const char *host, NetRule *rule)
{
    const char *name = str_ends(host, ".") ? str_copy(host, strlen(host) - 1) : host;
    rule->kind = network_parse(host, &rule->network) ? RULE_NETWORK
                 : str_starts(name, "*.")            ? RULE_SUBDOMAINS
                                                     : RULE_NAME;
    rule->host = rule->kind == RULE_SUBDOMAINS ? name + 1 : name;
    return rule->kind == RULE_NETWORK || is_host_name(rule->kind == RULE_SUBDOMAINS ? name + 2 : name);
}

/* In a CIDR the slash does not start a path, so it is hidden from the URL parser. */
static Url split(const char *text)
{
    const char *slash = strchr(text, '/');
    if (!slash || strstr(text, "://") || !str_only(str_before(text, "/"), HEX_DIGITS ".:[") ||
        !strchr(DIGITS, slash[1]) || !slash[1])
        return url_parse(text);
    Url url = url_parse(str_replace(text, "/", "|"));
    url.host = str_replace(url.host, "|", "/");
    return url;
}

bool netrule_parse(const char *text, NetRule *rule, Error *err)
{
    const char *const *presets = STRINGS("@agent", "@packages", "@github");
    const char *lower = str_lower(str_trim(text));
    *rule = (NetRule){.kind = RULE_PRESET, .host = lower};
    if (lower[0] == '@')
        return strings_have(presets, lower) ||
               fail(err, "there is no preset \"%s\"\nuse %s", text_excerpt(text), strings_join(presets, ", "));
    const Url url = split(lower);
    int64_t port = str_eq(url.scheme, "ssh") ? 22 : 0;
    if (strpbrk(lower, " \t\r\n") || !parse_host(url.host, rule) ||
        (*url.port && (!str_to_number(url.port, UINT16_MAX, &port) || port == 0)))
        return fail(err, "\"%s\" is not a host\nuse host, *.domain, host:port, an address or a CIDR",
                    text_excerpt(url_without_password(text)));
    rule->port = (int)port;
    return true;
}

const char *netrule_text(const NetRule *rule)
{
    const char *host = rule->kind == RULE_SUBDOMAINS ? strf("*%s", rule->host) : rule->host;
    return !rule->port         ? host
           : strchr(host, ':') ? strf("[%s]:%d", host, rule->port)
                               : strf("%s:%d", host, rule->port);
}

bool netrule_covers(const NetRule *rule, const NetRule *target, int port)
{
    if (rule->port ? rule->port != port : port != 80 && port != 443)
        return false;
    if (target->kind == RULE_NETWORK)
        return rule->kind == RULE_NETWORK && network_contains(&rule->network, &target->network);
    return rule->kind == RULE_SUBDOMAINS ? str_ends(target->host, rule->host)
                                         : str_eq(rule->host, target->host);
}
