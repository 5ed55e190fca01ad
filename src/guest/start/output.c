/* Giving the host the command's output and exit status directly, so that it need not wait for the engine. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "start.h"

enum { RELEASE_MS = 50 };

bool output_redirect(const Handover *handover, Error *err)
{
    int stream = STDOUT_FILENO;
    EACH_STRING (name, handover->direct_output ? OUTPUT_FILES : NULL) {
        AUTO_FD fifo = open(path_join(SANDBOX_RUN, *name), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
        if (fifo < 0 || fcntl(fifo, F_SETFL, 0) != 0 || dup2(fifo, stream++) < 0)
            return fail_errno(err, "cannot open the host's %s", *name);
        unlink(path_join(SANDBOX_RUN, *name));
    }
    return true;
}

/* Opening /dev/stdout waits for a reader when that is a FIFO, where a pipe would give SIGPIPE. So once the
 * host's reader has gone, this is one for a moment, again and again. Returns how long to wait for the next. */
static int release_writers(struct pollfd streams[static 2])
{
    int timeout = -1;
    for (int i = 0; i < 2; i++) {
        if (streams[i].fd >= 0 && !streams[i].revents)
            continue;
        int reader = open(strf("/proc/self/fd/%d", STDOUT_FILENO + i), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        fd_close(&reader);
        streams[i].fd = -1;
        timeout = RELEASE_MS;
    }
    return timeout;
}

/* Each signal goes on to the command's whole job. Returns whether SIGTERM was among them. */
static bool await_command(pid_t command, int signals, int *status)
{
    struct pollfd fds[] = {{.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}, {.fd = signals, .events = POLLIN}};
    bool was_stopped = false;
    for (bool has_ended = false; !has_ended;) {
        POOL_SCOPE;
        poll(fds, COUNT(fds), release_writers(fds));
        for (struct signalfd_siginfo info; read(signals, &info, sizeof info) == sizeof info;) {
            was_stopped |= info.ssi_signo == SIGTERM;
            if (info.ssi_signo != SIGCHLD)
                kill(-command, (int)info.ssi_signo);
        }
        has_ended = waitpid(command, status, WNOHANG) == command;
    }
    return was_stopped;
}

/* After SIGTERM the engine may be stopping, which the host must hear from the engine itself. */
void status_report_from_parent(void)
{
    sigset_t all, before;
    int status = 0;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    AUTO_FD signals = signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
    const pid_t command = signals >= 0 ? fork() : -1;
    if (command >= 0)
        setpgid(command, command);
    if (command <= 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        return;
    }
    if (await_command(command, signals, &status)) {
        unlink(SANDBOX_RUN "/" STATUS_FILE);
    } else {
        tell_of_limits(); /* a short command can end before the host has begun to watch them */
        file_ensure(SANDBOX_RUN "/" STATUS_FILE, strf("%d", exit_status_of(status)), NULL);
    }
    _exit(exit_status_of(status));
}
