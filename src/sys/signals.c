#include "sagent/sys/signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

static volatile sig_atomic_t stop_signal, stop_count;
static int wake[2] = {-1, -1};

static void on_signal(int number)
{
    const int code = errno;
    if (number != SIGCHLD) {
        stop_signal = number;
        stop_count = stop_count + 1;
    }
    const ssize_t written = write(wake[1], "", 1);
    (void)written; /* a full pipe is readable already */
    errno = code;
}

static void handle(int number, int flags)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = flags};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

int signals_fd(void)
{
    if (wake[0] < 0 && pipe_open(wake)) {
        fd_set_nonblocking(wake[0]);
        fd_set_nonblocking(wake[1]);
        handle(SIGCHLD, SA_RESTART | SA_NOCLDSTOP);
    }
    return wake[0];
}

void signals_catch_stop(void)
{
    signals_fd();
    handle(SIGINT, 0);
    handle(SIGTERM, 0);
    struct sigaction hangup;
    /* Under nohup it must stay ignored. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        handle(SIGHUP, 0);
    signal(SIGPIPE, SIG_IGN);
}

void signals_catch_quit(void)
{
    signals_fd();
    handle(SIGQUIT, 0);
}

bool signals_take(int number)
{
    if (stop_signal != number)
        return false;
    stop_signal = 0;
    return true;
}

int signals_stop(void)
{
    return stop_signal;
}

int signals_stop_count(void)
{
    return stop_count;
}

void signals_drain(void)
{
    char bytes[64];
    while (read(wake[0], bytes, sizeof bytes) > 0)
        continue;
}

void signals_sleep(int milliseconds)
{
    poll(&(struct pollfd){.fd = signals_fd(), .events = POLLIN}, 1, milliseconds);
    signals_drain();
}

void signals_reset(void)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
    EACH_IN_ARRAY (number, caught) {
        struct sigaction action;
        if (sigaction(*number, NULL, &action) == 0 && action.sa_handler == on_signal)
            signal(*number, SIG_DFL);
    }
    signal(SIGPIPE, SIG_DFL);
    fd_close(&wake[0]);
    fd_close(&wake[1]);
    stop_signal = stop_count = 0;
}
