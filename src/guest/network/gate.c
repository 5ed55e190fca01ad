/* The sandbox's end of the gate: a proxy on the loopback, and trust in the broker's authority. */
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "../guest.h"
#include "listeners.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/net.h"
#include "sagent/sys/os.h"
#include "sagent/sys/report.h"

#define SOCKET_NAME "proxy.sock"
#define GATE_SOCKET SANDBOX_GATE "/" SOCKET_NAME
#define BROKER_AUTHORITY SANDBOX_GATE "/ca.pem"

enum { GATE_WAIT_MS = 120000, FORWARDER_WAIT_MS = 20000 };

/* Lists the folder, because gVisor hides the socket from stat unless it is configured to allow it. */
static bool gate_listens(void)
{
    POOL_SCOPE;
    return strings_have(folder_list(SANDBOX_GATE).items, SOCKET_NAME);
}

static bool await_gate(Error *err)
{
    for (const int64_t deadline = clock_ms() + GATE_WAIT_MS; !gate_listens(); poll(NULL, 0, 2)) {
        if (file_exists(SANDBOX_RUN "/" GATE_FAILED_FILE))
            return fail(err, "the gate did not start: %s", file_text(SANDBOX_RUN "/" GATE_FAILED_FILE));
        if (clock_ms() > deadline || !file_exists(SANDBOX_SPOOL))
            return fail(err, "the gate did not start in time");
    }
    return true;
}

/* The port listens at once. Its connections wait there until the gate is up. On a socket that socat did not
 * make, it passes a server's close on only with `shut-down`. */
static bool start_proxy(Error *err)
{
    AUTO_FD listener = socket_listen(LOOPBACK, SANDBOX_PROXY_PORT);
    listener_claim(LOOPBACK, SANDBOX_PROXY_PORT);
    const pid_t pid = listener >= 0 ? daemon_fork() : -1;
    if (pid != 0)
        return pid > 0 || fail_errno(err, "cannot start the way to the gate");
    dup2(listener, STDIN_FILENO);
    if (await_gate(NULL))
        exec_program(STRINGS("socat", "-b", "262144", "-t", "60", "ACCEPT-FD:0,fork,shut-down",
                             "UNIX-CONNECT:" GATE_SOCKET));
    _exit(EXIT_REFUSED);
}

/* `target` is a host, the address that stands for it here, and a port. Returns once the port is taken, by the
 * forwarder or by one from before. */
static bool forward(const char *const *target, Error *err)
{
    const int port = (int)strtol(target[2], NULL, 10);
    listener_claim(target[1], port);
    if (!daemon_start(
            STRINGS("socat", "-b", "262144", "-t", "60",
                    strf("TCP4-LISTEN:%s,bind=%s,fork,reuseaddr,nodelay,backlog=512", target[2], target[1]),
                    strf("PROXY:" LOOPBACK ":%s:%s,proxyport=%d,nodelay", target[0], target[2],
                         SANDBOX_PROXY_PORT)),
            err))
        return false;
    for (const int64_t deadline = clock_ms() + FORWARDER_WAIT_MS; clock_ms() < deadline; poll(NULL, 0, 2))
        if (is_listening(target[1], port))
            return true;
    return fail(err, "cannot listen on port %s for %s", target[2], target[0]);
}

int guest_forward(const char *const *args)
{
    Error err = {0};
    if (args[0] && args[1] && args[2] && process_prepare(&err) && forward(args, &err))
        return 0;
    report_error(&err);
    return EXIT_REFUSED;
}

int guest_add_host(const char *const *args)
{
    const Buf line = buf_of(args[0] && args[1] ? strf("%s\t%s\n", args[1], args[0]) : "");
    return file_append("/etc/hosts", line.data, line.len) ? 0 : process_refuse("cannot write to /etc/hosts");
}

static bool forward_all(const Handover *handover, Error *err)
{
    const StrVec words = handover->raw_targets;
    for (size_t i = 0; i + 2 < words.len; i += 3)
        if (!forward(words.items + i, err))
            return false;
    return true;
}

static bool add_authority(const char *list, const char *result, Error *err)
{
    const Buf bundle = buf_of(strf("%s%s", file_text(BROKER_AUTHORITY), file_text(list)));
    return file_write(result, &bundle, 0644, err);
}

bool gate_connect(const Handover *handover, Error *err)
{
    if (!handover->gated)
        return true;
    if (!start_proxy(err) || !forward_all(handover, err))
        return false;
    if (!handover->awaits_gate)
        return true;
    if (!await_gate(err))
        return false;
    if (!file_exists(GATE_SOCKET))
        return fail(err, "the runtime keeps the sandbox from the gate's socket\n"
                         "register gVisor with --host-uds=all, or unset SAGENT_RUNTIME");
    return !file_exists(BROKER_AUTHORITY) ||
           (add_authority("/etc/ssl/certs/ca-certificates.crt", BROKER_BUNDLE, err) &&
            add_authority("/etc/ssl/added-authorities.pem", BROKER_NODE_BUNDLE, err));
}
