/* The agent gets a terminal of its own, and this parent copies between that and the user's. */
#include <errno.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#include "guest.h"
#include "sagent/file.h"
#include "sagent/os.h"
#include "terminal.h"

enum { CHUNK = 65536, HOLD_MS = 20, LAST_CHUNKS = 16 };

typedef struct {
    pid_t agent;
    int master, signals;
    int status; /* -1 while the agent lives */
    Buf typed;  /* waiting for the agent to take it */
    bool has_input;
    AdviceFilter advice;
} Relay;

static void copy_size(const Relay *relay)
{
    struct winsize size;
    if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(relay->master, TIOCSWINSZ, &size);
}

static void check_agent(Relay *relay)
{
    int status = 0;
    if (waitpid(relay->agent, &status, WNOHANG) > 0)
        relay->status = WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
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

static void show(const Buf *output)
{
    fd_write(STDOUT_FILENO, output->data, output->len);
}

static bool pass_output(Relay *relay)
{
    POOL_SCOPE;
    static char chunk[CHUNK];
    const ssize_t len = read(relay->master, chunk, sizeof chunk);
    const Buf passed = advice_filter(&relay->advice, chunk, len > 0 ? (size_t)len : 0);
    show(&passed);
    return len > 0;
}

static void release_output(Relay *relay)
{
    POOL_SCOPE;
    const Buf held = advice_release(&relay->advice);
    show(&held);
}

static void take_input(Relay *relay)
{
    static char chunk[CHUNK];
    const ssize_t len = read(STDIN_FILENO, chunk, sizeof chunk);
    relay->has_input = len > 0 || (len < 0 && errno == EINTR);
    buf_add(&relay->typed, chunk, len > 0 ? (size_t)len : 0);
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
        {.fd = relay->has_input && relay->typed.len < CHUNK ? STDIN_FILENO : -1, .events = POLLIN},
    };
    if (poll(fds, COUNT(fds), relay->advice.held.len ? HOLD_MS : -1) == 0)
        release_output(relay);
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

int terminal_run(const Json *handover, const char *const *command)
{
    struct termios mode;
    struct winsize size = {0};
    sigset_t before;
    int slave = -1;
    Relay relay = {.signals = block_signals(&before), .status = -1, .has_input = true, .typed = buf_of("")};
    relay.advice = advice_filter_for(handover);
    ioctl(STDIN_FILENO, TIOCGWINSZ, &size);
    if (tcgetattr(STDIN_FILENO, &mode) != 0 || openpty(&relay.master, &slave, NULL, &mode, &size) != 0 ||
        (relay.agent = fork()) < 0)
        return process_refuse("cannot give the agent a terminal");
    if (relay.agent == 0) {
        close(relay.master);
        login_tty(slave);
        sigprocmask(SIG_SETMASK, &before, NULL);
        return process_keep_going(command);
    }
    /* The slave stays open here, so that the master reports no hang-up while the agent lives. */
    fd_set_nonblocking(relay.master);
    cfmakeraw(&mode);
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    while (relay.status < 0)
        serve(&relay);
    /* A process that the agent left behind could write for ever. */
    for (int chunks = 0; chunks < LAST_CHUNKS && pass_output(&relay); chunks++)
        continue;
    release_output(&relay);
    return relay.status;
}
