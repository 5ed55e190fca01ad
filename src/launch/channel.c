/* The host's end of a channel. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "forwards.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/checkpoint/checkpoint.h"
#include "sagent/sys/net.h"
#include "sagent/sys/signals.h"

/* The range that `auto` publishes: no system ports, and none that the kernel hands out at random. */
enum { LOWEST_FOUND = 1024, HIGHEST_FOUND = 32767, MOST_FOUND = 50 };
enum { MOST_RESTARTS = 5, ENDING_MS = 300, SLOW_ENDING_MS = 5000 };

typedef struct {
    Port port;
    int record, listener;
} Forward;

typedef struct {
    const Run *run;
    const char *container;
    const Forwarding *forwarding;
    bool is_listed; /* false for the gate's channel, which `sagent ports` does not show */
    LIST_OF(Forward) forwards;
    Child exec_call;
    Mux mux;
    bool was_full;
    bool is_ready;
    int restarts;
    Buf listening;                   /* the guest's latest list of listening ports */
    bool removed[HIGHEST_FOUND + 1]; /* by the user, so it is not published again */
} Channel;

static bool add_forward(Channel *channel, const Port *port, Error *err)
{
    AUTO_FD listener = port->kind == PORT_OF_HOST ? -1 : socket_listen_alone(port->on_host);
    if (port->kind != PORT_OF_HOST && listener < 0)
        return port_fail_to_listen(port, err);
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
    if (forward->port.kind == PORT_OF_HOST) {
        mux_send_note(&channel->mux, strf(NOTE_DROP "%d", forward->port.inside));
        mux_cut(&channel->mux, forward->port.inside);
    }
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
    const size_t service = (size_t)target - FIRST_SERVICE_TARGET;
    if (target >= FIRST_SERVICE_TARGET && service < channel->forwarding->services.len)
        return service_connect(channel->run, &channel->forwarding->services.items[service], mux, stream);
    EACH (forward, &channel->forwards)
        if (forward->port.kind == PORT_OF_HOST && forward->port.inside == target)
            return socket_connect_loopback(forward->port.on_host);
    return -1;
}

static void on_note(Mux *mux, const char *text)
{
    Channel *channel = mux->context;
    channel->is_ready |= str_eq(text, NOTE_READY);
    if (str_eq(text, MUX_NOTE_FULL) && !channel->was_full)
        notice_add(
            channel->run->record.workspace, NOTICE_VITAL,
            strf("a connection to a forwarded port was refused, because %d were open\nclose some of those",
                 MUX_STREAMS / 2));
    channel->was_full |= str_eq(text, MUX_NOTE_FULL);
    if (channel->forwarding->publishes_all && str_starts(text, NOTE_LISTENING)) {
        channel->listening.len = 0;
        buf_puts(&channel->listening, text);
    }
}

static bool call_guest_end(Channel *channel, Error *err)
{
    StrVec command = {0};
    vec_add(&command, SANDBOX_GUEST, "channel", channel->forwarding->publishes_all ? CHANNEL_WATCH : NULL);
    EACH (service, &channel->forwarding->services)
        vec_push(&command,
                 strf("%td=%s", FIRST_SERVICE_TARGET + (service - channel->forwarding->services.items),
                      service->inside));
    EACH (forward, &channel->forwards)
        vec_add(&command, forward->port.kind == PORT_OF_HOST ? strf("%d", forward->port.inside) : NULL);
    const Engine engine = run_engine(channel->run);
    channel->exec_call = engine_exec_call(&engine, channel->container, command.items);
    channel->exec_call.keeps_input_open = true;
    if (!child_start(&channel->exec_call, err))
        return false;
    channel->mux.input = child_output_fd(&channel->exec_call, STDOUT_FILENO);
    channel->mux.output = child_output_fd(&channel->exec_call, STDIN_FILENO);
    mux_open(&channel->mux);
    return true;
}

static bool start_guest_end(Channel *channel, Error *err)
{
    channel->is_ready = false;
    if (!call_guest_end(channel, err))
        return false;
    const int64_t deadline = clock_ms() + CHANNEL_START_MS;
    while (!channel->is_ready && clock_ms() < deadline && mux_serve(&channel->mux, -1, CHANNEL_START_MS))
        continue;
    if (channel->is_ready)
        return true;
    if (child_finish(&channel->exec_call, err))
        return fail(err, "the sandbox did not answer");
    const char *said = str_after(str_trim(buf_text(&channel->exec_call.err)), "sagent: ");
    return said && fail(err, "%s", said);
}

/* It leaves when its input closes. */
static void stop_guest_end(Channel *channel)
{
    if (channel->exec_call.pid <= 0)
        return;
    child_close_input(&channel->exec_call, CHANNEL_START_MS);
    channel->exec_call.is_cleanup = true;
    child_finish(&channel->exec_call, NULL);
}

/* The guest's end dies with the sandbox, but also when an agent kills whatever holds a port. */
static bool restart_guest_end(Channel *channel)
{
    Error err = {.cause = "its program in the sandbox was ended again and again"};
    if (run_await(channel->run, RUN_STOPPING, ENDING_MS) || signals_stop())
        return false;
    stop_guest_end(channel);
    if (channel->restarts++ < MOST_RESTARTS && start_guest_end(channel, &err))
        return true;
    if (!run_await(channel->run, RUN_STOPPING, SLOW_ENDING_MS) && !signals_stop())
        notice_add(channel->run->record.workspace, NOTICE_VITAL,
                   strf("forwarding stopped during the run: %s", text_escape(err.cause)));
    return false;
}

static bool open_channel(Channel *channel, Error *err)
{
    /* Both grow inside a POOL_SCOPE when something starts to listen. */
    LIST_RESERVE(&channel->forwards);
    LIST_RESERVE(&channel->mux.listeners);
    EACH (port, &channel->forwarding->ports)
        if (!add_forward(channel, port, err))
            return false;
    return start_guest_end(channel, err);
}

/* SIGHUP says that a port has been removed. */
static void serve(Channel *channel)
{
    const Forwarding *forwarding = channel->forwarding;
    for (;;) {
        signals_drain();
        if (signals_take(SIGHUP))
            drop_removed(channel);
        if ((signals_stop() && signals_stop() != SIGHUP) ||
            !(channel->forwards.len > 0 || forwarding->publishes_all || forwarding->services.len > 0))
            return;
        if (channel->listening.len > 0)
            publish_listening(channel);
        channel->listening.len = 0;
        if (!mux_serve(&channel->mux, signals_fd(), -1) && !restart_guest_end(channel))
            return;
    }
}

/* The parent reads `result_pipe` to its end: "ok", or what went wrong. */
static _Noreturn void become_channel(Channel *channel, int result_pipe)
{
    Error err = {0};
    result_pipe = process_leave_parent("sandbox-channel", result_pipe);
    signals_catch_stop();
    const bool opened = open_channel(channel, &err);
    const char *text = opened ? "ok" : error_text(&err);
    if (opened) {
        fd_write(result_pipe, text, strlen(text));
        close(result_pipe);
        serve(channel);
    }
    EACH (forward, &channel->forwards) {
        mux_stop_listening(&channel->mux, forward->listener);
        fd_close(&forward->record);
    }
    if (!opened)
        fd_write(result_pipe, text, strlen(text));
    stop_guest_end(channel);
    _exit(0);
}

bool channel_start(const Run *run, const char *container, const Forwarding *forwarding, Error *err)
{
    int result_pipe[2] = {-1, -1};
    const pid_t pid = pipe_open(result_pipe) ? fork() : -1;
    if (pid == 0) {
        Channel *channel = pool_alloc(sizeof *channel);
        *channel = (Channel){run, container, forwarding, str_eq(container, run->record.container),
                             .listening = buf_of("")};
        channel->mux =
            (Mux){.is_host = true, .connect = connect_for_guest, .on_note = on_note, .context = channel};
        become_channel(channel, result_pipe[1]);
    }
    Buf said = {0};
    fd_close(&result_pipe[1]);
    AUTO_FD answer = result_pipe[0];
    if (pid < 0 || !fd_read(answer, MIB, &said))
        return fail_errno(err, "cannot start a process");
    return str_eq(buf_text(&said), "ok") || fail(err, "%s", said.len ? said.data : "the channel ended at once");
}
