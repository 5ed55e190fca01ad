/* Connecting a channel's stream to a service. The editor and each MCP server get a process for each stream. */
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "forwards.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/checkpoint/checkpoint.h"
#include "sagent/desktop/desktop.h"
#include "sagent/sys/net.h"
#include "sagent/sys/signals.h"

enum { MOST_AT_ONCE = 16, KEPT_COMPLAINTS = 4096 };

static void keep_last_complaints(Child *server)
{
    if (server->err.len > KEPT_COMPLAINTS)
        buf_drop(&server->err, server->err.len - KEPT_COMPLAINTS);
}

/* It ends with its stream. Its folder is an empty one, where no package runner finds anything of the agent's.
 */
static void run_server(const Run *run, const HostServer *wanted, int stream)
{
    Child server = {wanted->argv,
                    wanted->env,
                    wanted->folder ? wanted->folder : path_join(run->folder, "servers"),
                    STREAMS_SHARED,
                    .pipes_stderr = true,
                    .on_output = keep_last_complaints};
    Error err = {0};
    dup2(stream, STDIN_FILENO);
    dup2(stream, STDOUT_FILENO);
    struct pollfd fds[] = {
        {.fd = stream, .events = POLLHUP}, {.fd = signals_fd(), .events = POLLIN}, {.events = POLLIN}};
    const bool has_started = (wanted->folder || folder_make(server.folder, &err)) && child_start(&server, &err);
    for (; has_started && !child_poll(&server); child_collect(&server)) {
        fds[2].fd = child_output_fd(&server, STDERR_FILENO);
        poll(fds, COUNT(fds), -1);
        signals_drain();
        if (fds[0].revents) {
            child_kill(&server);
            return;
        }
    }
    if (!has_started || !child_finish(&server, &err))
        notice_add(
            run->record.workspace, NOTICE_ROUTINE,
            strf("the MCP server %s failed on this computer: %s", text_excerpt(wanted->name), err.cause));
}

static size_t streams_to(const Mux *mux, int target)
{
    size_t count = 0;
    for (size_t i = 0; i < mux->streams_used; i++)
        count += mux->streams[i].in_use && mux->streams[i].target == target;
    return count;
}

int service_connect(const Run *run, const HostService *service, const Mux *mux, MuxStream *stream)
{
    int ends[2];
    if (service->ssh_agent) {
        stream->inspect = ssh_agent_inspect;
        return socket_connect_unix(service->ssh_agent);
    }
    if (streams_to(mux, stream->target) > MOST_AT_ONCE || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return -1;
    const pid_t middle = fork();
    if (middle == 0 && fork() == 0) { /* twice, so that nobody has to wait for it */
        const int own_end = process_leave_parent("sagent-service", ends[1]);
        signals_catch_stop();
        if (service->server)
            run_server(run, service->server, own_end);
        else
            editor_serve(service->editor, own_end);
    }
    if (middle == 0)
        _exit(0);
    if (middle > 0)
        waitpid(middle, NULL, 0);
    close(ends[1]);
    fd_set_nonblocking(ends[0]);
    return ends[0];
}
