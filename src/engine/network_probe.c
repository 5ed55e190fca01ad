/* An engine accepts the options that keep containers apart also when it cannot enforce them, as Docker does
 * with iptables turned off. So two containers try it. */
#include <string.h>

#include "network.h"
#include "sagent/base/text.h"
#include "sagent/sys/os.h"
#include "sagent/sys/signals.h"

/* In units of the engine's deadline for a call. */
enum { PATIENCE = 12, PAUSE_MS = 10 };

/* Once it has reached itself, it prints every address that it has, in socat's words. It ends with its input. */
static const char listener_script[] =
    "set -o pipefail; "
    "socat -u TCP4-LISTEN:7000,fork /dev/null >/dev/null & "
    "socat -u TCP6-LISTEN:7000,fork,ipv6only /dev/null &>/dev/null & "
    "socat -u /dev/null TCP4:127.0.0.1:7000,retry=1000,interval=0.01 && "
    "ip -o address show up | awk '{ sub(\"/.*\", \"\", $4) } $2 == \"lo\" { next } "
    "$3 == \"inet\" { print \"TCP4:\" $4 } "
    "$3 == \"inet6\" { print \"TCP6:[\" $4 ($4 ~ /^fe80/ ? \"%\" $2 : \"\") \"]\" }' | xargs -r && cat";

static const char caller_script[] =
    "read -ra targets || exit; for target in \"${targets[@]}\"; do "
    "socat -u /dev/null \"$target:7000,connect-timeout=1\" 2>/dev/null && echo reached & done; wait; echo tried";

static Child probe_child(const Engine *engine, const char *image, const char *network, const char *script)
{
    const Helper helper = {.image = image, .command = STRINGS("bash", "-c", script), .input = ""};
    Child child = helper_child_on(engine, &helper, network);
    child.keeps_input_open = true;
    return child;
}

int network_patience_ms(const Engine *engine)
{
    return engine->timeout_ms < INT32_MAX / PATIENCE ? engine->timeout_ms * PATIENCE : INT32_MAX;
}

/* "" if it ends first or takes too long, or if the daemon hangs. */
static const char *await_line(const Engine *engine, Child *child)
{
    const int64_t started = clock_ms();
    for (int64_t checked = started; !strchr(buf_text(&child->out), '\n'); child_collect(child)) {
        if (child_poll(child) || clock_ms() - started > network_patience_ms(engine) || signals_stop())
            return "";
        if (engine_has_daemon(engine) && clock_ms() - checked > engine->timeout_ms) {
            if (!engine_answers(engine))
                return "";
            checked = clock_ms();
        }
        signals_sleep(PAUSE_MS);
    }
    return buf_text(&child->out);
}

static bool dismiss(Child *child, int timeout_ms, Error *err)
{
    child_close_input(child, timeout_ms);
    return child_finish(child, err);
}

static bool call_listener(const Engine *engine, Child *listener, Child *caller, Error *err)
{
    if (!child_start(listener, err))
        return false;
    int timeout_ms = engine->timeout_ms;
    bool called = child_start(caller, err);
    if (called) {
        const char *targets = await_line(engine, listener);
        timeout_ms = *targets ? network_patience_ms(engine) : timeout_ms;
        child_send(caller, targets, strlen(targets));
        called = dismiss(caller, timeout_ms, err);
    }
    return dismiss(listener, timeout_ms, err) && called;
}

bool network_probe(const Engine *engine, const char *image, const char *first, const char *second, Error *err)
{
    Child listener = probe_child(engine, image, first, listener_script);
    Child caller = probe_child(engine, image, second, caller_script);
    if (!call_listener(engine, &listener, &caller, err))
        return fail_within(err, "cannot check that the engine keeps sandboxes apart");
    const char *verdict = str_trim(buf_text(&caller.out));
    if (str_starts(verdict, "reached"))
        return fail(
            err,
            "%s does not keep sandboxes apart: one test container reached another\n%s\n" SHARED_NETWORK_FIX,
            engine->title,
            engine->is_podman
                ? "set its firewall_driver to nftables or iptables, or use rootless Podman"
                : "leave \"iptables\" on in daemon.json, run `sudo modprobe br_netfilter`, and restart it");
    return str_eq(verdict, "tried") ||
           fail(err, "cannot check that the engine keeps sandboxes apart: the test printed \"%s\"",
                text_excerpt(verdict));
}
