/* Socket activation. One small process holds the sockets, and starts a service when a client connects
 * and none is running. That also brings a service back after a crash. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "nested.h"
#include "sagent/base/path.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/signals.h"

#define MANAGER_LOCK NESTED_RUN "/manager.lock"
#define STARTED_FOLDER NESTED_RUN "/started" /* the crun wrapper names each new container here */

enum { ACTIVATION_DESCRIPTOR = 3, FAILED_AT_ONCE_MS = 1000 };

typedef struct {
    const char *socket;
    const char *const *command;
    int listener;
    ino_t inode;
    pid_t pid;
    int64_t started_ms;
} Service;

static Service services[] = {
    {NESTED_RUN "/podman.sock", STRINGS("/usr/local/bin/python3", "-I", "/opt/sagent/libexec/docker-api"),
     .listener = -1},
    {"/run/buildkit/buildkitd.sock", STRINGS("/opt/sagent/libexec/buildkit"), .listener = -1},
};

static ino_t inode_of(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 ? info.st_ino : 0;
}

static bool bind_socket(Service *service)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, service->socket, strlen(service->socket));
    AUTO_FD old = service->listener;
    unlink(service->socket);
    service->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool bound = bind(service->listener, (const struct sockaddr *)&address, sizeof address) == 0 &&
                       chmod(service->socket, 0660) == 0 && listen(service->listener, SOMAXCONN) == 0;
    service->inode = inode_of(service->socket);
    return bound;
}

static pid_t spawn(const char *const *command, const char *log, int listener)
{
    const pid_t pid = fork();
    if (pid != 0)
        return pid;
    signals_reset();
    setsid();
    const int output = file_open(log, O_WRONLY | O_TRUNC, NULL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    if (listener >= 0) {
        dup2(dup(listener), ACTIVATION_DESCRIPTOR); /* through a copy, which also clears close-on-exec */
        setenv("LISTEN_FDS", "1", 1);
        setenv("LISTEN_PID", strf("%d", (int)getpid()), 1);
    }
    fd_close_from(ACTIVATION_DESCRIPTOR + (listener >= 0));
    exec_program(command);
    _exit(EXIT_REFUSED);
}

/* Otherwise a service that cannot start would be started for ever, with its client left waiting. */
static void turn_clients_away(const Service *service)
{
    while (poll(&(struct pollfd){.fd = service->listener, .events = POLLIN}, 1, 0) > 0) {
        AUTO_FD client = accept(service->listener, NULL, NULL);
        if (client < 0)
            return;
    }
}

static void reap(void)
{
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        EACH_IN_ARRAY (service, services) {
            if (service->pid != pid)
                continue;
            kill(-pid, SIGKILL); /* Podman runs as two processes, and one may outlive the other */
            service->pid = 0;
            if (WIFEXITED(status) && WEXITSTATUS(status) < EXIT_SIGNAL_BASE &&
                clock_ms() - service->started_ms < FAILED_AT_ONCE_MS)
                turn_clients_away(service);
        }
    }
}

/* Binds a socket again if its file has been deleted or replaced. */
static void rebind_lost_sockets(void)
{
    EACH_IN_ARRAY (service, services) {
        if (inode_of(service->socket) == service->inode)
            continue;
        if (service->pid > 0) /* it listens on the deleted socket */
            kill(-service->pid, SIGKILL);
        bind_socket(service);
    }
}

static void start_health_checks(void)
{
    const StrVec containers = folder_list(STARTED_FOLDER);
    EACH (container, &containers)
        if (unlink(path_join(STARTED_FOLDER, *container)) == 0)
            spawn(STRINGS("/opt/sagent/libexec/health-checks", *container), "/dev/null", -1);
}

/* Not inotify: a user has few of those, and closing one would hold up the sandbox's end. */
static bool wake_on_changes(const char *folder)
{
    const int fd = folder_open(folder);
    return fcntl(fd, F_SETSIG, SIGCHLD) == 0 && /* which wakes us already */
           fcntl(fd, F_NOTIFY, DN_CREATE | DN_DELETE | DN_RENAME | DN_MULTISHOT) == 0;
}

static _Noreturn void manage(void)
{
    const int wake = signals_fd();
    const bool woken =
        wake_on_changes(NESTED_RUN) && wake_on_changes("/run/buildkit") && wake_on_changes(STARTED_FOLDER);
    for (;;) {
        POOL_SCOPE;
        reap();
        rebind_lost_sockets();
        start_health_checks();
        struct pollfd fds[COUNT(services) + 1] = {[COUNT(services)] = {.fd = wake, .events = POLLIN}};
        for (size_t i = 0; i < COUNT(services); i++)
            fds[i] = (struct pollfd){.fd = services[i].pid ? -1 : services[i].listener, .events = POLLIN};
        poll(fds, COUNT(fds), woken ? -1 : 1000);
        signals_drain();
        for (size_t i = 0; i < COUNT(services); i++) {
            if (!fds[i].revents)
                continue;
            services[i].started_ms = clock_ms();
            services[i].pid =
                spawn(services[i].command, strf("%s.log", services[i].socket), services[i].listener);
        }
    }
}

bool services_start(Error *err)
{
    AUTO_FD lock = file_open(MANAGER_LOCK, O_RDWR, err);
    if (lock < 0 || !folder_make(STARTED_FOLDER, err))
        return false;
    if (!lock_try(lock))
        return true;
    EACH_IN_ARRAY (service, services)
        if (!bind_socket(service))
            return fail_errno(err, "cannot listen on %s", service->socket);
    const pid_t pid = daemon_fork();
    if (pid == 0)
        manage();
    return pid > 0 || fail_errno(err, "cannot start the service manager");
}
