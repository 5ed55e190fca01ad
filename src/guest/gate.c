/* The sandbox's end of the gate: a proxy on the loopback, and trust in the broker's authority. */
#include <poll.h>
#include <stdlib.h>

#include "guest.h"
#include "sagent/file.h"
#include "sagent/os.h"

#define SOCKET_NAME "proxy.sock"
#define GATE_SOCKET SANDBOX_GATE "/" SOCKET_NAME
#define BROKER_BUNDLE SANDBOX_PRIVATE "/ca-certificates.crt"

enum { GATE_WAIT_MS = 120000 };

static bool wait_until(bool (*condition)(void), Error *err)
{
    const int64_t started = clock_ms();
    while (!condition()) {
        if (file_exists(SANDBOX_RUN "/" GATE_FAILED_FILE))
            return fail(err, "the gate did not start: %s", file_text(SANDBOX_RUN "/" GATE_FAILED_FILE));
        if (clock_ms() - started > GATE_WAIT_MS || !file_exists(SANDBOX_SPOOL))
            return fail(err, "the gate did not start in time");
        poll(NULL, 0, 2);
    }
    return true;
}

/* By the folder's listing, which shows the socket even where the runtime forbids it. */
static bool gate_listens(void)
{
    POOL_SCOPE;
    return strings_have(folder_list(SANDBOX_GATE).items, SOCKET_NAME);
}

static bool forwarder_listens(void)
{
    return port_accepts(SANDBOX_PROXY_PORT);
}

bool gate_connect(const Json *handover, Error *err)
{
    if (!json_true(handover, "gated"))
        return true;
    const char *listen =
        strf("TCP4-LISTEN:%d,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=512", SANDBOX_PROXY_PORT);
    if (!daemon_start(STRINGS("socat", "-b", "262144", "-t", "60", listen, "UNIX-CONNECT:" GATE_SOCKET), err) ||
        !wait_until(forwarder_listens, err) || !wait_until(gate_listens, err))
        return false;
    if (!file_exists(GATE_SOCKET))
        return fail(err, "the runtime keeps the sandbox from the gate's socket\n"
                         "register gVisor with --host-uds=all, or unset SAGENT_RUNTIME");
    const char *authority = file_text(SANDBOX_GATE "/ca.pem");
    const Buf bundle =
        buf_of(strf("%s%s", authority, *authority ? file_text("/etc/ssl/certs/ca-certificates.crt") : ""));
    return bundle.len == 0 || file_write(BROKER_BUNDLE, &bundle, 0644, err);
}

void gate_environment(void)
{
    EACH_STRING (name, STRINGS("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "PIP_CERT",
                               "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"))
        if (file_exists(BROKER_BUNDLE))
            setenv(*name, BROKER_BUNDLE, 1);
}
