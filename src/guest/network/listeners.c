#include "listeners.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../guest.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/net.h"

#define STATE_LISTEN "0A"

enum { LOCAL_FIELD = 1, STATE_FIELD = 3, WORD_DIGITS = 8 };

typedef struct {
    const char *process; /* the folder in /proc of one that is on its network */
    const char *address;
    int port;
} Listener;
typedef LIST_OF(Listener) Listeners;

/* The kernel prints an address as 32-bit words in the processor's own order. */
static const char *address_of(const char *hex)
{
    uint32_t words[4] = {0};
    char text[INET6_ADDRSTRLEN] = "";
    const size_t count = strlen(hex) / WORD_DIGITS;
    for (size_t i = 0; i < count && i < COUNT(words); i++)
        words[i] = (uint32_t)strtoul(str_copy(hex + i * WORD_DIGITS, WORD_DIGITS), NULL, 16);
    inet_ntop(count == 1 ? AF_INET : AF_INET6, words, text, sizeof text);
    return str_eq(text, "0.0.0.0") ? LOOPBACK : str_eq(text, "::") ? "::1" : strf("%s", text);
}

static void read_network(const char *process, Listeners *listeners)
{
    EACH_STRING (table, STRINGS("net/tcp", "net/tcp6")) {
        Buf text = {0};
        file_read(path_join(process, *table), 64 * MIB, &text, NULL);
        const StrVec lines = str_split(buf_text(&text), "\n");
        EACH (line, &lines) {
            if (!strstr(*line, " " STATE_LISTEN " "))
                continue;
            const StrVec fields = str_split(*line, " ");
            if (fields.len <= STATE_FIELD || !str_eq(fields.items[STATE_FIELD], STATE_LISTEN))
                continue;
            const char *local = fields.items[LOCAL_FIELD], *colon = strchr(local, ':');
            if (colon)
                PUSH(listeners,
                     (Listener){process, address_of(str_before(local, ":")), (int)strtol(colon + 1, NULL, 16)});
        }
    }
}

/* Our own network comes first. Nested containers share our processes, so /proc leads to theirs. */
static Listeners find_listeners(void)
{
    Listeners listeners = {0};
    StrVec processes = {0}, networks = {0};
    vec_push(&processes, "self");
    vec_extend(&processes, folder_list("/proc").items);
    EACH (name, &processes) {
        const char *process = path_join("/proc", *name);
        const char *network = name == processes.items || str_only(*name, DIGITS)
                                  ? link_target_at(AT_FDCWD, path_join(process, "ns/net"))
                                  : NULL;
        if (!network || strings_have(networks.items, network))
            continue;
        vec_push(&networks, network);
        read_network(process, &listeners);
    }
    return listeners;
}

static const char *mark_of(const char *address, int port)
{
    return strf(SANDBOX_PRIVATE "/forwarders/%s:%d", address, port);
}

void listener_claim(const char *address, int port)
{
    file_ensure(mark_of(address, port), "ours", NULL);
}

static bool is_ours(const Listener *listener)
{
    return str_eq(listener->process, "/proc/self") && file_exists(mark_of(listener->address, listener->port));
}

const char *listening_ports(void)
{
    bool *listens = pool_alloc((UINT16_MAX + 1) * sizeof *listens);
    const Listeners listeners = find_listeners();
    EACH (listener, &listeners)
        listens[(uint16_t)listener->port] |= !is_ours(listener);
    Buf text = {0};
    for (int port = 1; port <= UINT16_MAX; port++)
        if (listens[port])
            buf_printf(&text, " %d", port);
    return buf_text(&text);
}

static bool enter_namespace(const char *process, const char *name)
{
    AUTO_FD namespace = open(strf("%s/ns/%s", process, name), O_RDONLY | O_CLOEXEC);
    return setns(namespace, 0) == 0;
}

/* Sends `*fd` over a socket, or receives one into it. */
static bool pass_descriptor(int link, int *fd, bool sends)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control = {
        .header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    char byte = 0;
    struct iovec data = {&byte, 1};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    memcpy(CMSG_DATA(&control.header), fd, sizeof *fd);
    if ((sends ? sendmsg(link, &message, 0) : recvmsg(link, &message, MSG_CMSG_CLOEXEC)) != 1)
        return false;
    memcpy(fd, CMSG_DATA(&control.header), sizeof *fd);
    return true;
}

/* There is no way back from a nested container's namespaces, so a child goes there and hands
 * the socket over. */
static int connect_within(const Listener *listener)
{
    int link[2] = {-1, -1}, fd = -1;
    const pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link) == 0 ? fork() : -1;
    if (pid == 0) {
        if (!str_eq(listener->process, "/proc/self") &&
            !(enter_namespace(listener->process, "user") && enter_namespace(listener->process, "net")))
            _exit(1);
        fd = socket_connect(listener->address, listener->port);
        _exit(!pass_descriptor(link[1], &fd, true));
    }
    fd_close(&link[1]);
    if (pid > 0) {
        pass_descriptor(link[0], &fd, false);
        waitpid(pid, NULL, 0);
    }
    fd_close(&link[0]);
    return fd;
}

int listener_connect(int port)
{
    const Listeners listeners = find_listeners();
    EACH (listener, &listeners)
        if (listener->port == port && !is_ours(listener))
            return connect_within(listener);
    return -1;
}

bool is_listening(const char *address, int port)
{
    POOL_SCOPE;
    Listeners listeners = {0};
    read_network("/proc/self", &listeners);
    EACH (listener, &listeners)
        if (listener->port == port && str_eq(listener->address, address))
            return true;
    return false;
}
