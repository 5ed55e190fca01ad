/* The host's end of a channel. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "forwards.h"
#include "sagent/net.h"
#include "sagent/sandbox.h"
#include "sagent/signals.h"

/* Ports that are published unasked: not the system's, and not those that the kernel hands out at random. */
enum { LOWEST_FOUND = 1024, HIGHEST_FOUND = 32767, MOST_FOUND = 50 };

typedef struct {
    Port port;
    int record, listener;
} Forward;

typedef struct {
    const Run *run;
    const Crossings *crossings;
    bool is_listed; /* a channel to the gate is our own business */
    LIST_OF(Forward) forwards;
    Child carrier;
    Mux mux;
    bool is_ready;
    Buf listening;                   /* the guest's latest word on that */
    bool removed[HIGHEST_FOUND + 1]; /* by the user, so it is not published again */
} Channel;

static bool add_forward(Channel *channel, const Port *port, Error *err)
{
    AUTO_FD listener = port->kind == PORT_OF_HOST ? -1 : socket_listen(LOOPBACK, port->on_host);
    if (port->kind != PORT_OF_HOST && listener < 0)
        return port_refuse(port, err);
    const int record = channel->is_listed ? forward_record(channel->run, port, err) : -1;
    if (channel->is_listed && record < 0)
        return false;
    PUSH(&channel->forwards, (Forward){*port, record, listener});
    if (listener >= 0)
        mux_listen(&channel->mux, fd_take(&listener), port->inside);
    return true;
}

static void drop_forward(Channel *channel, Forward *forward)
{
    POOL_SCOPE;
    if (forward->port.kind == PORT_OF_HOST)
        mux_send_note(&channel->mux, strf(NOTE_DROP "%d", forward->port.inside));
    mux_stop_listening(&channel->mux, forward->listener);
    if (channel->is_listed)
        forward_forget(channel->run, &forward->port);
    fd_close(&forward->record);
    *forward = channel->forwards.items[--channel->forwards.len];
}

static void drop_removed(Channel *channel)
{
    POOL_SCOPE;
    for (size_t i = channel->forwards.len; channel->is_listed && i-- > 0;) {
        Forward *forward = &channel->forwards.items[i];
        if (forward_is_recorded(channel->run, &forward->port))
            continue;
        if (forward->port.inside <= HIGHEST_FOUND)
            channel->removed[forward->port.inside] = true;
        drop_forward(channel, forward);
    }
}

static bool has_number(const PortNumbers *numbers, int port)
{
    EACH (number, numbers)
        if (*number == port)
            return true;
    return false;
}

static void publish_listening(Channel *channel)
{
    POOL_SCOPE;
    const PortNumbers listening = port_numbers_parse(channel->listening.data);
    size_t found = 0;
    for (size_t i = channel->forwards.len; i-- > 0;) {
        Forward *forward = &channel->forwards.items[i];
        if (forward->port.kind == PORT_FOUND && !has_number(&listening, forward->port.inside))
            drop_forward(channel, forward);
        else
            found += forward->port.kind == PORT_FOUND;
    }
    PortNumbers taken = {0};
    const Ports forwarded = channel_ports(channel->run);
    EACH (port, &forwarded)
        PUSH(&taken, port->inside);
    EACH (number, &listening)
        if (*number >= LOWEST_FOUND && *number <= HIGHEST_FOUND && found < MOST_FOUND &&
            !channel->removed[*number] && !has_number(&taken, *number))
            found += add_forward(channel, &(Port){*number, *number, PORT_FOUND}, NULL);
}

static int connect_for_guest(Mux *mux, MuxStream *stream, int target)
{
    const Channel *channel = mux->context;
    if (target == TARGET_SSH_AGENT && channel->crossings->ssh_agent) {
        stream->inspect = ssh_agent_inspect;
        return socket_connect_unix(channel->crossings->ssh_agent);
    }
    EACH (forward, &channel->forwards)
        if (forward->port.kind == PORT_OF_HOST && forward->port.inside == target)
            return socket_connect_loopback(forward->port.on_host);
    return -1;
}

static void on_note(Mux *mux, const char *text)
{
    Channel *channel = mux->context;
    channel->is_ready |= str_eq(text, NOTE_READY);
    if (channel->crossings->publishes_all && str_starts(text, NOTE_LISTENING)) {
        channel->listening.len = 0;
        buf_puts(&channel->listening, text);
    }
}

static bool start_carrier(Channel *channel, const char *container, Error *err)
{
    StrVec command = {0};
    vec_add(&command, SANDBOX_GUEST, "channel", channel->crossings->publishes_all ? CHANNEL_WATCH : NULL);
    vec_add(&command, channel->crossings->ssh_agent ? strf("%d", TARGET_SSH_AGENT) : NULL);
    EACH (port, &channel->crossings->ports)
        vec_add(&command, port->kind == PORT_OF_HOST ? strf("%d", port->inside) : NULL);
    const Engine engine = run_engine(channel->run);
    channel->carrier = engine_exec_call(&engine, container, command.items);
    channel->carrier.keeps_input_open = true;
    if (!child_start(&channel->carrier, err))
        return false;
    channel->mux.input = child_output_fd(&channel->carrier, STDOUT_FILENO);
    channel->mux.output = child_output_fd(&channel->carrier, STDIN_FILENO);
    mux_open(&channel->mux);
    return true;
}

static bool open_channel(Channel *channel, const char *container, Error *err)
{
    /* Both grow inside a POOL_SCOPE when something starts to listen. */
    LIST_RESERVE(&channel->forwards);
    LIST_RESERVE(&channel->mux.listeners);
    EACH (port, &channel->crossings->ports)
        if (!add_forward(channel, port, err))
            return false;
    if (!start_carrier(channel, container, err))
        return false;
    const int64_t deadline = clock_ms() + CHANNEL_START_MS;
    while (!channel->is_ready && clock_ms() < deadline && mux_serve(&channel->mux, -1, CHANNEL_START_MS))
        continue;
    if (channel->is_ready)
        return true;
    if (child_finish(&channel->carrier, err))
        return fail(err, "the sandbox did not answer");
    const char *said = str_after(str_trim(buf_text(&channel->carrier.err)), "sagent: ");
    return said && fail(err, "%s", said);
}

static void serve(Channel *channel)
{
    const Crossings *crossings = channel->crossings;
    int hangups = 0;
    while ((channel->forwards.len > 0 || crossings->publishes_all || crossings->ssh_agent) &&
           (!signals_stop() || signals_stop() == SIGHUP)) {
        if (channel->listening.len > 0)
            publish_listening(channel);
        channel->listening.len = 0;
        if (hangups == signals_stop_count() && !mux_serve(&channel->mux, signals_fd(), -1))
            return;
        signals_drain();
        if (hangups != signals_stop_count()) {
            hangups = signals_stop_count();
            drop_removed(channel);
        }
    }
}

/* The parent reads `verdict` to its end: "ok", or what went wrong. */
static _Noreturn void become_channel(Channel *channel, const char *container, int verdict)
{
    Error err = {0};
    verdict = process_leave_parent("sandbox-channel", verdict);
    signals_catch_stop();
    const bool opened = open_channel(channel, container, &err);
    const char *text = opened ? "ok" : strf("%s\n%s", err.cause, err.fix ? err.fix : "");
    if (opened) {
        fd_write(verdict, text, strlen(text));
        close(verdict);
        serve(channel);
    }
    EACH (forward, &channel->forwards) {
        mux_stop_listening(&channel->mux, forward->listener);
        fd_close(&forward->record);
    }
    if (!opened)
        fd_write(verdict, text, strlen(text));
    if (channel->carrier.pid > 0) { /* the guest's end leaves when its input closes */
        child_dismiss(&channel->carrier, CHANNEL_START_MS);
        channel->carrier.is_cleanup = true;
        child_finish(&channel->carrier, NULL);
    }
    _exit(0);
}

bool channel_start(const Run *run, const char *container, const Crossings *crossings, Error *err)
{
    int verdict[2] = {-1, -1};
    const pid_t pid = pipe_open(verdict) ? fork() : -1;
    if (pid == 0) {
        Channel *channel = pool_alloc(sizeof *channel);
        *channel = (Channel){run, crossings, str_eq(container, run_container(run)), .listening = buf_of("")};
        channel->mux =
            (Mux){.is_host = true, .connect = connect_for_guest, .on_note = on_note, .context = channel};
        become_channel(channel, container, verdict[1]);
    }
    Buf said = {0};
    fd_close(&verdict[1]);
    AUTO_FD answer = verdict[0];
    if (pid < 0 || !fd_read(answer, MIB, &said))
        return fail_errno(err, "cannot start a process");
    return str_eq(buf_text(&said), "ok") || fail(err, "%s", said.len ? said.data : "the channel ended at once");
}
