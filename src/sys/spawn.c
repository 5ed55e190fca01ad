/* Starting and ending a child. Its streams are served in child.c. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"

enum { TERM_GRACE_MS = 500, CANNOT_EXEC = 127 };

Child child_from(const char *const *argv)
{
    Child child = {0};
    vec_extend(&child.argv, argv);
    return child;
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !file_is_folder(path);
}

const char *program_find(const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const StrVec folders = str_split(env_or("PATH", "/usr/local/bin:/usr/bin:/bin"), ":");
    EACH (folder, &folders)
        if (**folder == '/' && is_program(path_join(*folder, name)))
            return path_join(*folder, name);
    return NULL;
}

void exec_program(const char *const *argv)
{
    const char *program = program_find(argv[0]);
    const union {
        const char *const *given;
        char *const *as_execv_wants;
    } args = {.given = argv};
    errno = ENOENT;
    if (program && args.as_execv_wants)
        execv(program, args.as_execv_wants);
}

static _Noreturn void exec_child(const Child *child, const int streams[3])
{
    signals_reset();
    if (child->streams != STREAMS_TERMINAL)
        setsid();
    for (int fd = 0; fd < 3; fd++)
        if (streams[fd] >= 0)
            dup2(streams[fd], fd);
    EACH (entry, &child->env) {
        const char *value = strchr(*entry, '=');
        if (value)
            setenv(str_before(*entry, "="), value + 1, 1);
        else
            unsetenv(*entry);
    }
    if ((child->keep_root || user_drop_root()) && (!child->folder || chdir(child->folder) == 0))
        exec_program(child->argv.items);
    const char *message = strf("cannot run %s: %s\n", child->argv.items[0], strerror(errno));
    fd_write(STDERR_FILENO, message, strlen(message));
    _exit(CANNOT_EXEC);
}

/* Our ends go into the child's `pipes`, and its ends into `streams`. */
static bool open_streams(Child *child, int first, int streams[3], Error *err)
{
    for (int fd = first; fd < 3; fd++) {
        int ends[2];
        const char *file = fd == STDIN_FILENO    ? child->input_file
                           : fd == STDOUT_FILENO ? child->output_file
                                                 : NULL;
        if (file) {
            streams[fd] = file_open(file, fd == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_TRUNC, err);
            if (streams[fd] < 0)
                return false;
        } else if (fd == STDERR_FILENO && child->streams == STREAMS_MERGED) {
            streams[fd] = fcntl(streams[STDOUT_FILENO], F_DUPFD_CLOEXEC, 0);
        } else if (pipe_open(ends)) {
            child->pipes[fd] = ends[fd == STDIN_FILENO ? 1 : 0];
            streams[fd] = ends[fd == STDIN_FILENO ? 0 : 1];
            fd_set_nonblocking(child->pipes[fd]);
        } else {
            return fail_errno(err, "cannot make a pipe");
        }
    }
    if (child->input.len == 0 && !child->keeps_input_open)
        fd_close(&child->pipes[STDIN_FILENO]);
    return true;
}

static bool fork_child(Child *child, const int streams[3], Error *err)
{
    signals_fd(); /* SIGCHLD must be caught before the child can end */
    child->started_ms = child->timed_from_ms = clock_ms();
    child->pid = fork();
    if (child->pid == 0)
        exec_child(child, streams);
    return child->pid > 0 || fail_errno(err, "cannot start %s", child->argv.items[0]);
}

bool child_start(Child *child, Error *err)
{
    int streams[3] = {-1, -1, -1};
    child->pipes[0] = child->pipes[1] = child->pipes[2] = -1;
    const bool captured = child->streams == STREAMS_CAPTURED || child->streams == STREAMS_MERGED;
    const bool started = open_streams(child,
                                      captured              ? 0
                                      : child->pipes_stdout ? STDOUT_FILENO
                                      : child->pipes_stderr ? STDERR_FILENO
                                                            : 3,
                                      streams, err) &&
                         fork_child(child, streams, err);
    for (int fd = 0; fd < 3; fd++) {
        fd_close(&streams[fd]);
        if (!started)
            fd_close(&child->pipes[fd]);
    }
    child->end = started ? CHILD_RUNNING : CHILD_EXITED;
    child->status = started ? 0 : CANNOT_EXEC;
    return started;
}

int exit_status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? EXIT_SIGNAL_BASE + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

bool child_poll(Child *child)
{
    int status = 0;
    if (child->end != CHILD_RUNNING)
        return true;
    if (waitpid(child->pid, &status, WNOHANG) == 0)
        return false;
    child->end = CHILD_EXITED;
    child->status = exit_status_of(status);
    if (report_debugging())
        report_debug("%lld ms, status %d: %s", (long long)(clock_ms() - child->started_ms), child->status,
                     shell_join(child->argv.items));
    return true;
}

static void signal_child(const Child *child, int number)
{
    /* There is no group yet if the child has not reached setsid. */
    if (child->streams == STREAMS_TERMINAL || kill(-child->pid, number) != 0)
        kill(child->pid, number);
}

void child_kill(Child *child)
{
    const int64_t deadline = clock_ms() + TERM_GRACE_MS;
    if (!child_poll(child))
        signal_child(child, SIGTERM);
    while (!child_poll(child)) {
        if (clock_ms() >= deadline)
            signal_child(child, SIGKILL);
        signals_sleep(TERM_GRACE_MS / 10);
    }
}

int process_leave_parent(const char *name, int kept)
{
    const int moved = STDERR_FILENO + 1;
    signals_reset();
    signal(SIGHUP, SIG_DFL); /* even under nohup */
    setsid();
    os_name_process(name);
    streams_detach();
    dup2(kept, moved);
    fcntl(moved, F_SETFD, FD_CLOEXEC);
    fd_close_from(moved + 1);
    return moved;
}
