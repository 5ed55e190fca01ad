/* The agent gets a terminal of its own, and this parent copies between that and the user's. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#include "../guest.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "terminal.h"

enum {
    CHUNK = 65536,
    HOLD_MS = 20,
    LAST_CHUNKS = 16,
    REDRAW_WAIT_MS = 2000,
    REDRAW_MS = 40,
    FIRST_ATTACH_MS = 15000,
    DTACH_FLUSH_MS = 100,
    STALLED_MS = 10000
};

typedef struct {
    pid_t agent;
    int input, output; /* the user's terminal, or the one that is kept for them */
    int master, signals;
    int status; /* -1 while the agent lives */
    Buf typed;  /* waiting for the agent to take it */
    bool has_input;
    AdviceFilter advice;
    bool is_kept;
    Screen screen;
    int to_viewer;
    int64_t restore_size_ms; /* when the agent gets its true size back, or 0 */
} Relay;

/* An agent redraws only when its size has changed, so it is given another width until it has drawn. */
static void copy_size(Relay *relay)
{
    struct winsize size, before;
    if (ioctl(relay->input, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 ||
        ioctl(relay->master, TIOCGWINSZ, &before) != 0)
        return;
    const bool is_same = size.ws_col == before.ws_col && size.ws_row == before.ws_row;
    if (relay->is_kept && unlink(REDRAW_FILE) == 0 && is_same)
        relay->restore_size_ms = clock_ms() + REDRAW_WAIT_MS;
    if (relay->restore_size_ms)
        size.ws_col--;
    ioctl(relay->master, TIOCSWINSZ, &size);
}

static void check_agent(Relay *relay)
{
    int status = 0;
    if (waitpid(relay->agent, &status, WNOHANG) > 0)
        relay->status = exit_status_of(status);
}

static void take_signal(Relay *relay)
{
    struct signalfd_siginfo info;
    if (read(relay->signals, &info, sizeof info) != sizeof info)
        return;
    if (info.ssi_signo == SIGCHLD)
        check_agent(relay);
    else if (info.ssi_signo == SIGWINCH)
        copy_size(relay);
    else
        kill(relay->agent, (int)info.ssi_signo);
}

/* A terminal that takes nothing, as behind a dead ssh connection, is detached so that the agent can work on. */
static void write_to_kept_terminal(const Relay *relay, const Buf *output)
{
    for (size_t done = 0; done < output->len;) {
        const ssize_t len = write(relay->output, output->data + done, output->len - done);
        if (len < 0 && errno != EAGAIN && errno != EINTR)
            return;
        done += len > 0 ? (size_t)len : 0;
        if (len < 0 && poll(&(struct pollfd){.fd = relay->output, .events = POLLOUT}, 1, STALLED_MS) == 0)
            dtach_detach_client(NULL);
    }
}

static void show(Relay *relay, const Buf *output)
{
    if (!relay->is_kept) {
        fd_write(relay->output, output->data, output->len);
        return;
    }
    if (output->len > 0 && relay->restore_size_ms > clock_ms() + REDRAW_MS)
        relay->restore_size_ms = clock_ms() + REDRAW_MS;
    write_to_kept_terminal(relay, output);
    const Buf replies = screen_read(&relay->screen, output);
    viewer_show(relay->to_viewer, relay->master, output);
    if (replies.len > 0 && relay->typed.len < CHUNK && !dtach_has_client())
        buf_add(&relay->typed, replies.data, replies.len);
}

static bool pass_output(Relay *relay)
{
    POOL_SCOPE;
    static char chunk[CHUNK];
    const ssize_t len = read(relay->master, chunk, sizeof chunk);
    const Buf passed = advice_filter(&relay->advice, chunk, len > 0 ? (size_t)len : 0);
    Buf *conversation = &relay->advice.conversation;
    if (conversation->len > 0)
        file_write(SANDBOX_RUN "/" CONVERSATION_FILE, conversation, 0600, NULL);
    buf_drop(conversation, conversation->len);
    show(relay, &passed);
    return len > 0;
}

static void release_output(Relay *relay)
{
    POOL_SCOPE;
    const Buf held = advice_release(&relay->advice);
    show(relay, &held);
}

static void read_input(Relay *relay)
{
    static char chunk[CHUNK];
    const ssize_t len = read(relay->input, chunk, sizeof chunk);
    relay->has_input = len > 0 || (len < 0 && (errno == EINTR || errno == EAGAIN));
    buf_add(&relay->typed, chunk, len > 0 ? (size_t)len : 0);
}

static void take_input(Relay *relay)
{
    enum { REST_OF_KEY_MS = 1000 };
    const size_t before = relay->typed.len;
    read_input(relay);
    if (relay->is_kept && keys_begin_detach(relay->typed.data + before) &&
        poll(&(struct pollfd){.fd = relay->input, .events = POLLIN}, 1, REST_OF_KEY_MS) > 0)
        read_input(relay);
    if (relay->is_kept && keys_take_detach(&relay->typed, before))
        dtach_detach_client(NULL);
}

/* Never waits: an agent that is busy drawing does not read a long paste until its output has been taken. */
static void pass_input(Relay *relay)
{
    const ssize_t len = write(relay->master, relay->typed.data, relay->typed.len);
    buf_drop(&relay->typed, len > 0 ? (size_t)len : 0);
}

static void serve(Relay *relay)
{
    struct pollfd fds[] = {
        {.fd = relay->signals, .events = POLLIN},
        {.fd = relay->master, .events = relay->typed.len ? POLLIN | POLLOUT : POLLIN},
        {.fd = relay->has_input && relay->typed.len < CHUNK ? relay->input : -1, .events = POLLIN},
    };
    if (poll(fds, COUNT(fds), relay->advice.held.len || relay->restore_size_ms ? HOLD_MS : -1) == 0)
        release_output(relay);
    if (relay->restore_size_ms && clock_ms() >= relay->restore_size_ms) {
        relay->restore_size_ms = 0;
        copy_size(relay);
    }
    if (fds[1].revents & POLLIN)
        pass_output(relay);
    if (fds[2].revents)
        take_input(relay);
    if (relay->typed.len)
        pass_input(relay);
    if (fds[0].revents)
        take_signal(relay);
}

static int block_signals(sigset_t *before)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGCHLD};
    sigset_t taken;
    sigemptyset(&taken);
    EACH_IN_ARRAY (number, numbers)
        sigaddset(&taken, *number);
    sigprocmask(SIG_BLOCK, &taken, before);
    return signalfd(-1, &taken, SFD_CLOEXEC);
}

/* Waits for the user's terminal, so that the agent's first queries about it get real answers. */
static void await_first_attach(const Relay *relay)
{
    struct winsize size = {0};
    for (const int64_t deadline = clock_ms() + FIRST_ATTACH_MS; size.ws_col == 0 && clock_ms() < deadline;) {
        poll(NULL, 0, 2);
        ioctl(relay->input, TIOCGWINSZ, &size);
    }
    unlink(REDRAW_FILE);
}

/* The slave stays open here, so that the master reports no hang-up while the agent lives. */
static bool start_agent(Relay *relay, const Handover *handover, BeforeAgent *prepare,
                        const char *const *command)
{
    struct termios raw;
    struct winsize size = {0};
    sigset_t before;
    int slave = -1;
    relay->signals = block_signals(&before);
    ioctl(relay->input, TIOCGWINSZ, &size);
    if (size.ws_col == 0 && relay->is_kept)
        size = (struct winsize){.ws_row = 40, .ws_col = 120};
    if (tcgetattr(relay->input, &raw) != 0 || openpty(&relay->master, &slave, NULL, NULL, &size) != 0 ||
        (relay->agent = fork()) < 0)
        return false;
    if (relay->agent == 0) {
        close(relay->master);
        login_tty(slave);
        sigprocmask(SIG_SETMASK, &before, NULL);
        prepare(handover);
        _exit(job_run(command));
    }
    fd_set_nonblocking(relay->master);
    cfmakeraw(&raw);
    return tcsetattr(relay->input, TCSANOW, &raw) == 0;
}

int terminal_run(const Handover *handover, BeforeAgent *prepare, const char *const *command)
{
    Relay relay = {.input = STDIN_FILENO,
                   .output = STDOUT_FILENO,
                   .status = -1,
                   .typed = buf_of(""),
                   .has_input = true,
                   .advice = advice_filter_for(handover),
                   .is_kept = handover->keeps_terminal,
                   .screen.sequence = buf_of("")};
    pid_t viewer = -1;
    relay.to_viewer = relay.is_kept ? viewer_start(&viewer) : -1;
    if (relay.is_kept)
        relay.input = relay.output = open(KEPT_TERMINAL, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (relay.is_kept && handover->awaits_terminal)
        await_first_attach(&relay);
    if (!start_agent(&relay, handover, prepare, command))
        return process_refuse("cannot give the agent a terminal");
    while (relay.status < 0)
        serve(&relay);
    /* A process that the agent left behind could write for ever. */
    for (int chunks = 0; chunks < LAST_CHUNKS && pass_output(&relay); chunks++)
        continue;
    release_output(&relay);
    fd_close(&relay.to_viewer);
    if (viewer > 0)
        waitpid(viewer, NULL, 0);
    if (relay.is_kept && dtach_has_client()) /* dtach ends with the sandbox */
        poll(NULL, 0, DTACH_FLUSH_MS);
    return relay.status;
}
