/* Serving a child's streams until it ends, within its deadline and its output limit. */
#include "sagent/sys/child.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/signals.h"

static void write_input(Child *child)
{
    int *fd = &child->pipes[STDIN_FILENO];
    if (*fd < 0)
        return;
    const ssize_t sent =
        write(*fd, child->input.data + child->input_sent, child->input.len - child->input_sent);
    child->input_sent += sent > 0 ? (size_t)sent : 0;
    if (child->input_sent == child->input.len || (sent < 0 && errno != EAGAIN && errno != EINTR))
        fd_close(fd);
}

/* Returns whether anything was read. */
static bool collect(Child *child, int stream)
{
    char chunk[64 * KIB];
    int *fd = &child->pipes[stream];
    const ssize_t got = *fd >= 0 ? read(*fd, chunk, sizeof chunk) : 0;
    if (got == 0)
        fd_close(fd);
    if (got <= 0)
        return false;
    buf_add(stream == STDOUT_FILENO ? &child->out : &child->err, chunk, (size_t)got);
    if (child->on_output)
        child->on_output(child);
    return true;
}

int child_output_fd(const Child *child, int stream)
{
    return child->pipes[stream];
}

void child_collect(Child *child)
{
    collect(child, STDOUT_FILENO);
    collect(child, STDERR_FILENO);
}

void child_send(const Child *child, const char *bytes, size_t len)
{
    struct pollfd input = {.fd = child->pipes[STDIN_FILENO], .events = POLLOUT};
    for (size_t done = 0; done < len;) {
        const ssize_t sent = write(input.fd, bytes + done, len - done);
        if (sent < 0 && errno != EAGAIN)
            return;
        done += sent > 0 ? (size_t)sent : 0;
        if (done < len && poll(&input, 1, -1) < 0 && signals_stop() && !child->is_cleanup)
            return;
    }
}

void child_close_input(Child *child, int timeout_ms)
{
    fd_close(&child->pipes[STDIN_FILENO]);
    child->timed_from_ms = clock_ms();
    child->timeout_ms = timeout_ms;
}

static void wait_for_activity(const Child *child, int timeout_ms)
{
    struct pollfd fds[] = {
        {.fd = child->pipes[STDIN_FILENO], .events = POLLOUT},
        {.fd = child->pipes[STDOUT_FILENO], .events = POLLIN},
        {.fd = child->pipes[STDERR_FILENO], .events = POLLIN},
        {.fd = signals_fd(), .events = POLLIN},
    };
    poll(fds, COUNT(fds), timeout_ms);
    signals_drain();
}

/* Waits for the child's exit, not for its pipes to close: a daemon that it started may keep those open. */
static ChildEnd wait_for_end(Child *child)
{
    for (;;) {
        const bool exited = child_poll(child);
        const int64_t left_ms = child->timed_from_ms + child->timeout_ms - clock_ms();
        write_input(child);
        const bool got_out = collect(child, STDOUT_FILENO), got_err = collect(child, STDERR_FILENO);
        if (child->out.len + child->err.len > (child->output_limit ? child->output_limit : 16 * MIB))
            return CHILD_FLOODED;
        if (exited && !got_out && !got_err)
            return CHILD_EXITED;
        if (!exited && signals_stop() && !child->is_cleanup)
            return CHILD_INTERRUPTED;
        if (!got_out && !got_err && child->timeout_ms && left_ms <= 0)
            return CHILD_TIMED_OUT;
        if (!got_out && !got_err)
            wait_for_activity(child, child->timeout_ms ? (int)left_ms : -1);
    }
}

/* Warnings come first, so the last line is the likeliest to hold the reason. */
static const char *last_error_line(const Child *child)
{
    const StrVec lines = str_split(buf_text(child->err.len ? &child->err : &child->out), "\r\n");
    for (size_t i = lines.len; i-- > 0;) {
        const char *line = str_trim(lines.items[i]);
        if (*line && !str_starts(line, "Run '") && !str_starts(line, "See '")) /* pointers to --help */
            return strf("%.400s", text_escape(line));
    }
    return strf("exit status %d", child->status);
}

bool child_finish(Child *child, Error *err)
{
    const ChildEnd end = wait_for_end(child);
    child_kill(child);
    child->end = end;
    EACH_IN_ARRAY (fd, child->pipes)
        fd_close(fd);
    const char *name = path_name(child->argv.items[0]);
    switch (end) {
    case CHILD_TIMED_OUT:
        return fail(err, "%s did not answer within %g s", name, child->timeout_ms / 1000.0);
    case CHILD_FLOODED:
        return fail(err, "%s printed far more than expected", name);
    case CHILD_INTERRUPTED:
        return fail(err, "interrupted");
    default:
        return child->status == 0 || fail(err, "%s: %s", name, last_error_line(child));
    }
}

bool child_run(Child *child, Error *err)
{
    return child_start(child, err) && child_finish(child, err);
}
