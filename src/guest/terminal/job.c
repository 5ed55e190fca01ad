/* Ctrl+Z makes an agent stop itself, and no shell is here to bring it back. This parent does. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../guest.h"
#include "sagent/sys/child.h"
#include "terminal.h"

static volatile sig_atomic_t job;

static void forward(int number)
{
    const int code = errno;
    kill(-job, number);
    errno = code;
}

/* In a group of its own, so that stopping "the whole job" does not stop this parent too. */
static int become_foreground_job(const char *const *command)
{
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    tcsetpgrp(STDIN_FILENO, getpid());
    signal(SIGTTOU, SIG_DFL);
    return process_exec(command);
}

int job_run(const char *const *command)
{
    static const int forwarded[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    job = fork();
    if (job <= 0)
        return job == 0 ? become_foreground_job(command) : process_exec(command);
    setpgid(job, job);
    EACH_IN_ARRAY (number, forwarded)
        signal(*number, forward);
    for (int status = 0;;) {
        if (waitpid(job, &status, WUNTRACED) < 0) {
            if (errno != EINTR)
                return EXIT_REFUSED;
        } else if (WIFSTOPPED(status)) {
            kill(-job, SIGCONT);
        } else {
            return exit_status_of(status);
        }
    }
}
