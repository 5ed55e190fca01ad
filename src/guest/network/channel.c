/* The sandbox's end of a channel. Its arguments are the places to listen at, each of which the host connects.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../guest.h"
#include "listeners.h"
#include "sagent/sys/mux.h"
#include "sagent/sys/net.h"
#include "sagent/sys/os.h"
#include "sagent/sys/report.h"
#include "sagent/sys/spool.h"

enum { LOOK_EVERY_MS = 300 };

static int connect_for_host(Mux *mux, MuxStream *stream, int target)
{
    (void)mux, (void)stream;
    const int fd = socket_connect_loopback(target);
    return fd >= 0 ? fd : listener_connect(target);
}

static void on_note(Mux *mux, const char *text)
{
    const char *port = str_after(text, NOTE_DROP);
    for (size_t i = mux->listeners.len; port && i-- > 0;)
        if (mux->listeners.items[i].target == (int)strtol(port, NULL, 10))
            mux_stop_listening(mux, mux->listeners.items[i].fd);
}

/* The argument is a port, or TARGET=PLACE for a service at a port or a socket's path. */
static bool listen_on(Mux *mux, const char *argument)
{
    const char *place = strchr(argument, '=') ? strchr(argument, '=') + 1 : argument;
    const int port = (int)strtol(place, NULL, 10);
    if (!port) /* an earlier end may have been killed */
        unlink(place);
    else if (place != argument)
        listener_claim(LOOPBACK, port);
    const int fd = port ? socket_listen(LOOPBACK, port) : socket_listen_unix(place);
    if (fd < 0)
        report_notice(
            "cannot listen on %s%s in the sandbox: %s\ngive it another number there, as HOSTPORT:PORT",
            port ? "port " : "", place, strerror(errno));
    else
        mux_listen(mux, fd, (int)strtol(argument, NULL, 10));
    return fd >= 0;
}

/* Each time, and not only on a change: a port that was busy on the host may have come free. */
static void report_listening(Mux *mux)
{
    POOL_SCOPE;
    mux_send_note(mux, strf(NOTE_LISTENING "%s", listening_ports()));
}

int guest_channel(const char *const *args)
{
    Mux mux = {STDIN_FILENO, STDOUT_FILENO, .connect = connect_for_host, .on_note = on_note};
    const bool watches = strings_have(args, CHANNEL_WATCH);
    signal(SIGPIPE, SIG_IGN);
    if (!process_prepare(NULL))
        return EXIT_REFUSED;
    mux_open(&mux);
    EACH_STRING (arg, args)
        if (!str_eq(*arg, CHANNEL_WATCH) && !listen_on(&mux, *arg))
            return EXIT_REFUSED;
    mux_send_note(&mux, NOTE_READY);
    for (int64_t looked_ms = 0; mux_serve(&mux, -1, watches ? LOOK_EVERY_MS : -1);) {
        if (watches && clock_ms() - looked_ms >= LOOK_EVERY_MS) {
            report_listening(&mux);
            looked_ms = clock_ms();
        }
    }
    return 0;
}

int guest_listening(const char *const *args)
{
    (void)args;
    puts(listening_ports());
    return 0;
}

bool channel_ask(const Handover *handover, Error *err)
{
    Buf answer = {0};
    return !handover->has_channel ||
           spool_ask(SANDBOX_SPOOL, VERB_CHANNEL, &(Buf){0}, 3 * CHANNEL_START_MS, &answer, err);
}
