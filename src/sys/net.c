/* This computer's ports and addresses. */
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "sagent/file.h"
#include "sagent/os.h"

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

bool port_is_free(int port)
{
    const struct sockaddr_in address = loopback(port);
    AUTO_FD probe = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return bind(probe, (const struct sockaddr *)&address, sizeof address) == 0;
}

bool port_accepts(int port)
{
    const struct sockaddr_in address = loopback(port);
    AUTO_FD probe = socket(AF_INET, SOCK_STREAM, 0);
    return connect(probe, (const struct sockaddr *)&address, sizeof address) == 0;
}

static const unsigned char *bytes_of(const struct sockaddr *address, int family)
{
    const size_t offset =
        family == AF_INET ? offsetof(struct sockaddr_in, sin_addr) : offsetof(struct sockaddr_in6, sin6_addr);
    return (const unsigned char *)address + offset;
}

StrVec os_local_networks(void)
{
    StrVec networks = {0};
    struct ifaddrs *interfaces = NULL;
    if (getifaddrs(&interfaces) != 0)
        return networks;
    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
        const int family = each->ifa_addr && each->ifa_netmask ? each->ifa_addr->sa_family : AF_UNSPEC;
        char text[INET6_ADDRSTRLEN];
        if ((family != AF_INET && family != AF_INET6) ||
            !inet_ntop(family, bytes_of(each->ifa_addr, family), text, sizeof text))
            continue;
        const unsigned char *mask = bytes_of(each->ifa_netmask, family);
        int prefix = 0;
        while (prefix < (family == AF_INET ? 32 : 128) && mask[prefix / 8] & (0x80 >> prefix % 8))
            prefix++;
        if (prefix >= 8) /* some VPNs claim everything */
            vec_push_once(&networks, strf("%s/%d", text, prefix));
    }
    freeifaddrs(interfaces);
    return networks;
}
