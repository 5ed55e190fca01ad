#include "sagent/sys/net.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

/* On the loopback a refusal comes at once. Only a server with a full queue takes longer. */
enum { REFUSAL_MS = 2, BACKLOG = 1024 };

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
    };
    socklen_t len;
} Address;

static Address address_of(const char *text, int port)
{
    Address address = {.v4 = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)},
                       .len = sizeof address.v4};
    if (inet_pton(AF_INET, text, &address.v4.sin_addr) == 1)
        return address;
    address = (Address){.v6 = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)},
                        .len = sizeof address.v6};
    inet_pton(AF_INET6, text, &address.v6.sin6_addr);
    return address;
}

static Address path_address(const char *path)
{
    Address address = {.local.sun_family = AF_UNIX, .len = sizeof address.local};
    snprintf(address.local.sun_path, sizeof address.local.sun_path, "%s", path);
    return address;
}

/* Without TCP_NODELAY, a small write after another would wait 40 ms for an acknowledgement. */
static int configure(int fd)
{
    if (fd < 0)
        return -1;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    fd_set_nonblocking(fd);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

static int close_with_errno(int fd, int code)
{
    fd_close(&fd);
    errno = code;
    return -1;
}

static int listen_at(Address address)
{
    const int fd = configure(socket(address.any.sa_family, SOCK_STREAM, 0));
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return bind(fd, &address.any, address.len) == 0 && listen(fd, BACKLOG) == 0 ? fd
                                                                                : close_with_errno(fd, errno);
}

static int connect_to(Address address)
{
    const int fd = configure(socket(address.any.sa_family, SOCK_STREAM, 0));
    if (connect(fd, &address.any, address.len) != 0 && errno != EINPROGRESS)
        return close_with_errno(fd, errno);
    int code = 0;
    poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, REFUSAL_MS);
    getsockopt(fd, SOL_SOCKET, SO_ERROR, &code, &(socklen_t){sizeof code});
    return code == 0 ? fd : close_with_errno(fd, code);
}

int socket_listen(const char *address, int port)
{
    return listen_at(address_of(address, port));
}

int socket_listen_unix(const char *path)
{
    return listen_at(path_address(path));
}

int socket_accept(int listener)
{
    return configure(accept(listener, NULL, NULL));
}

int socket_connect(const char *address, int port)
{
    return connect_to(address_of(address, port));
}

int socket_connect_loopback(int port)
{
    const int fd = socket_connect(LOOPBACK, port);
    return fd >= 0 ? fd : socket_connect("::1", port);
}

int socket_listen_alone(int port)
{
    const int server = socket_connect_loopback(port);
    return server >= 0 ? close_with_errno(server, EADDRINUSE) : socket_listen(LOOPBACK, port);
}

int socket_connect_unix(const char *path)
{
    return connect_to(path_address(path));
}

static const unsigned char *bytes_of(const struct sockaddr *address, int family)
{
    const size_t offset =
        family == AF_INET ? offsetof(struct sockaddr_in, sin_addr) : offsetof(struct sockaddr_in6, sin6_addr);
    return (const unsigned char *)address + offset;
}

StrVec host_addresses(const char *name)
{
    StrVec addresses = {0};
    struct addrinfo *found = NULL;
    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return addresses;
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        char text[INET6_ADDRSTRLEN];
        if (inet_ntop(each->ai_family, bytes_of(each->ai_addr, each->ai_family), text, sizeof text))
            vec_push_once(&addresses, strf("%s", text));
    }
    freeaddrinfo(found);
    return addresses;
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
