/* Learning from the kernel that a container's processes are all gone, long before its engine says so.
 * A lock on a shared folder names one of them in our own numbering. Its parent is the namespace's first
 * process, whose end the kernel reports only after it has ended all the others. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

void pidns_announce(int folder)
{
    fcntl(folder, F_SETLK, &(struct flock){.l_type = F_RDLCK});
}

#ifndef SYS_pidfd_open

int pidns_watch(int folder, pid_t *first)
{
    (void)folder;
    *first = 0;
    return -1;
}

bool pidns_kill(pid_t first)
{
    (void)first;
    return false;
}

#else

static pid_t lock_holder(int folder)
{
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl(folder, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

/* The text is safe to search: a process can choose only its name in it, in which newlines are escaped. */
static const char *status_field(int64_t pid, const char *name)
{
    const char *label = strf("\n%s:\t", name);
    const char *line = strstr(file_text(strf("/proc/%lld/status", (long long)pid)), label);
    return line ? str_before(line + strlen(label), "\n") : "";
}

static bool is_first(int64_t pid)
{
    return str_eq(status_field(pid, "NSpid"), strf("%lld\t1", (long long)pid));
}

int pidns_watch(int folder, pid_t *first)
{
    const pid_t member = lock_holder(folder);
    int64_t parent = 0;
    *first = 0;
    if (member <= 0 || !str_to_number(status_field(member, "PPid"), INT32_MAX, &parent))
        return -1;
    AUTO_FD watch = (int)syscall(SYS_pidfd_open, (pid_t)parent, 0);
    /* The parent must be pid 1 exactly one namespace below ours, or one made inside the sandbox could pass for
     * it. If the lock is still held afterwards, neither pid has been reused. */
    if (watch < 0 || !is_first(parent) || lock_holder(folder) != member)
        return -1;
    *first = (pid_t)parent;
    return fd_take(&watch);
}

bool pidns_kill(pid_t first)
{
    enum { DYING_MS = 5000 };
    AUTO_FD process = first > 0 ? (int)syscall(SYS_pidfd_open, first, 0) : -1;
    return process >= 0 && is_first(first) && syscall(SYS_pidfd_send_signal, process, SIGKILL, NULL, 0) == 0 &&
           poll(&(struct pollfd){.fd = process, .events = POLLIN}, 1, DYING_MS) > 0;
}

#endif
