/* Returning before the engine has cleared a dead container away, which is a third of a short run. The output
 * comes through FIFOs and the exit status in a file, so the engine has nothing left to tell. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/sys/child.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "session.h"

enum { CHUNK = 65536, LAST_OUTPUT_MS = 500, PAUSE_MS = 10 };

/* Our streams are shared with other programs, which may have made them non-blocking. */
static bool write_whole(int stream, const char *bytes, size_t len)
{
    for (size_t done = 0; done < len;) {
        const ssize_t written = write(stream, bytes + done, len - done);
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return false;
        if (written < 0)
            poll(&(struct pollfd){.fd = stream, .events = POLLOUT}, 1, -1);
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/* When a reader goes away, so does the FIFO's, and the command learns of it as it would in a pipe. The exit
 * status is the errno of any other failure. */
static _Noreturn void copy_output(const int fifos[2])
{
    static char chunk[CHUNK];
    struct pollfd fds[] = {{.fd = fifos[0], .events = POLLIN}, {.fd = fifos[1], .events = POLLIN}};
    int failure = 0;
    signal(SIGPIPE, SIG_IGN);
    while (fds[0].fd >= 0 || fds[1].fd >= 0) {
        poll(fds, COUNT(fds), -1);
        for (size_t i = 0; i < COUNT(fds); i++) {
            const ssize_t len = fds[i].fd >= 0 ? read(fds[i].fd, chunk, sizeof chunk) : -1;
            const bool is_lost = len > 0 && !write_whole(STDOUT_FILENO + (int)i, chunk, (size_t)len);
            failure = is_lost && i == 0 && errno != EPIPE ? errno : failure;
            if (len == 0 || is_lost)
                fd_close(&fds[i].fd);
        }
    }
    _exit(failure);
}

bool output_open(Session *session, Error *err)
{
    int fifos[2] = {-1, -1};
    Output *output = &session->output;
    if (!session->launch->plan.direct_output)
        return true;
    for (size_t i = 0; i < COUNT(fifos); i++) {
        const char *name = OUTPUT_FILES[i];
        mkfifoat(session->shared, name, 0600);
        user_chown(session->shared, name);
        fifos[i] = openat(session->shared, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        output->writers[i] = openat(session->shared, name, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    }
    output->copier = output->writers[0] >= 0 && output->writers[1] >= 0 ? fork() : -1;
    if (output->copier == 0) {
        int *const parents[] = {&output->writers[0], &output->writers[1], &session->run.lock,
                                &session->reaper.orders};
        EACH_IN_ARRAY (fd, parents)
            fd_close(*fd);
        copy_output(fifos);
    }
    EACH_IN_ARRAY (fifo, fifos)
        fd_close(fifo);
    return output->copier > 0 || fail_errno(err, "cannot make a FIFO in %s", session->run.folder);
}

bool output_finish(Session *session, Error *err)
{
    Output *output = &session->output;
    const int64_t deadline = clock_ms() + LAST_OUTPUT_MS;
    int status = 0;
    EACH_IN_ARRAY (writer, output->writers)
        fd_close(writer);
    for (; output->copier > 0 && waitpid(output->copier, &status, WNOHANG) == 0; signals_sleep(PAUSE_MS))
        if ((signals_stop() || session->run.container_may_remain) && clock_ms() > deadline)
            kill(output->copier, SIGKILL);
    output->copier = 0;
    return !WIFEXITED(status) || WEXITSTATUS(status) == 0 ||
           fail(err, "cannot write the output: %s", strerror(WEXITSTATUS(status)));
}

/* The engine's CLI would go on reading it, and take what is meant for the next command. */
static bool input_may_bring_more(const Plan *plan)
{
    struct stat info;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    return plan->attach_stdin && (fstat(STDIN_FILENO, &info) != 0 || !S_ISCHR(info.st_mode)) &&
           (S_ISREG(info.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR) < info.st_size
                                  : poll(&input, 1, 0) != 1 || input.revents != POLLHUP);
}

bool output_leave_engine(Session *session)
{
    const Launch *launch = session->launch;
    Buf text = {0};
    int64_t status = 0;
    /* A leased network is not free until the container is gone. */
    if (!launch->plan.direct_output || launch->engine.networks == NETWORKS_LEASED || signals_stop() ||
        run_ended_for_safety(&session->run) || input_may_bring_more(&launch->plan) ||
        !file_read_at(session->shared, STATUS_FILE, KIB, &text) ||
        !str_to_number(buf_text(&text), UINT8_MAX, &status))
        return false;
    session->output.tidying = runs_begin_tidying();
    session->output.status = (int)status;
    if (report_debugging())
        report_debug("%lld ms, status %d, not waited for: %s",
                     (long long)(clock_ms() - session->engine.started_ms), (int)status,
                     shell_join(session->engine.argv.items));
    return has_left_engine(session);
}

/* The engine's calls have ended when their streams have. */
void output_await_engine_aside(Session *session)
{
    if (has_left_engine(session) && fork() == 0) {
        const int64_t deadline = clock_ms() + RUN_END_MS;
        char ignored[KIB];
        setsid();
        streams_detach();
        os_name_process("sagent-tidying");
        const Child *const calls[] = {&session->engine,
                                      session->gate_state != GATE_NONE ? &session->gate : NULL};
        EACH_IN_ARRAY (call, calls) {
            struct pollfd end = {.fd = *call ? child_output_fd(*call, STDERR_FILENO) : -1, .events = POLLIN};
            while (end.fd >= 0 && clock_ms() < deadline &&
                   (poll(&end, 1, RUN_END_MS) <= 0 || read(end.fd, ignored, sizeof ignored) != 0))
                continue;
        }
        _exit(0);
    }
    fd_close(&session->output.tidying);
}
