/* Holding the sandbox still where the engine cannot freeze it. This runs as root, which here may signal a
 * process only by taking on its user. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../guest.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

enum { GIVE_UP_MS = 20000 };

typedef struct {
    pid_t pid;
    uid_t user;
} Process;
typedef LIST_OF(Process) Processes;

static const char *field(const char *status, const char *name)
{
    const char *line = strstr(status, strf("\n%s:\t", name));
    return line ? str_before(line + strlen(name) + strlen("\n:\t"), "\t \n") : "";
}

static void send_signal(const Process *process, int number)
{
    if (seteuid(process->user) == 0)
        kill(process->pid, number);
    if (seteuid(0) != 0)
        _exit(EXIT_REFUSED);
}

/* Returns how many were still running. The first process takes no signal, and only waits for its children. */
static size_t stop_all(Processes *stopped)
{
    POOL_SCOPE;
    size_t running = 0;
    const StrVec names = folder_list("/proc");
    EACH (name, &names) {
        int64_t pid = 0, user = 0;
        if (!str_to_number(*name, INT32_MAX, &pid) || pid == 1 || pid == getpid())
            continue;
        const char *status = file_text(strf("/proc/%s/status", *name)), *state = field(status, "State");
        if (strchr("TtZX", *state) || !str_to_number(field(status, "Uid"), UINT32_MAX, &user))
            continue;
        const Process process = {(pid_t)pid, (uid_t)user};
        bool is_known = false;
        EACH (earlier, stopped)
            is_known |= earlier->pid == process.pid;
        if (!is_known)
            PUSH(stopped, process);
        send_signal(&process, SIGSTOP);
        running += !is_known || *state != 'D'; /* such as the parent of a stopped vfork */
    }
    return running;
}

static int by_age(const void *a, const void *b)
{
    return ((const Process *)b)->pid - ((const Process *)a)->pid;
}

int guest_hold(const char *const *args)
{
    Processes stopped = {0};
    Buf input = {0};
    (void)args;
    LIST_RESERVE(&stopped);
    signal(SIGPIPE, SIG_IGN);
    const int64_t deadline = clock_ms() + GIVE_UP_MS;
    while (stop_all(&stopped) > 0 && clock_ms() < deadline)
        poll(NULL, 0, 1);
    if (clock_ms() < deadline && fd_write(STDOUT_FILENO, HELD_WORD "\n", sizeof HELD_WORD))
        fd_read(STDIN_FILENO, KIB, &input);
    /* Children first, so that no shell takes a job for suspended. */
    qsort(stopped.items, stopped.len, sizeof(Process), by_age);
    EACH (process, &stopped)
        send_signal(process, SIGCONT);
    return 0;
}
