/* The state that a command starts in. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process.h"
#include "sagent/sys/child.h"
#include "sagent/sys/fd.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"

/* Podman hands the added capabilities to an ordinary user as ambient ones, and with SETUID that
 * user is root. Emptying the three sets empties the ambient one; sudo needs only the bounding set. */
static bool drop_capabilities(Error *err)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return getuid() == 0 || syscall(SYS_capset, &header, none) == 0 ||
           fail_errno(err, "cannot drop capabilities");
}

bool process_prepare(Error *err)
{
    variables_restore_prefixed();
    return drop_capabilities(err);
}

pid_t daemon_fork(void)
{
    const pid_t middle = fork();
    if (middle > 0)
        waitpid(middle, NULL, 0);
    if (middle != 0)
        return middle;
    if (fork() != 0) /* twice, so that it is tini's child and not the agent's */
        _exit(0);
    signals_reset();
    setsid();
    streams_detach();
    return 0;
}

bool daemon_start(const char *const *argv, Error *err)
{
    return daemon_start_on(-1, argv, err);
}

bool daemon_start_on(int fd, const char *const *argv, Error *err)
{
    if (!program_find(argv[0]))
        return fail(err, "the image has no %s", argv[0]);
    const pid_t pid = daemon_fork();
    if (pid != 0)
        return pid > 0 || fail_errno(err, "cannot start %s", argv[0]);
    if (fd >= 0) {
        dup2(fd, STDIN_FILENO);
        dup2(fd, STDOUT_FILENO);
    }
    exec_program(argv);
    _exit(EXIT_REFUSED);
}

int process_exec(const char *const *command)
{
    if (!command[0])
        return EXIT_USAGE;
    environment_apply();
    exec_program(command);
    const int code = errno;
    report_notice("cannot run %s: %s", command[0], strerror(code));
    return code == ENOENT ? 127 : 126;
}

int process_run_aside(const char *const *command)
{
    const pid_t pid = fork();
    if (pid == 0) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        _exit(process_exec(command));
    }
    int status = 0;
    if (pid < 0 || waitpid(pid, &status, 0) < 0)
        return EXIT_REFUSED;
    return exit_status_of(status);
}

int process_refuse(const char *what)
{
    report_notice("%s: %s", what, strerror(errno));
    return EXIT_REFUSED;
}
