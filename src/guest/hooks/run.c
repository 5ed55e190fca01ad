/* Runs a program that the agent has started and that may be a hook. Only its input tells, so that and its
 * stderr pass through here. Everything reaches the other side as it is, unless a guarding hook fails to start.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hooks.h"
#include "sagent/base/text.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/report.h"

enum { BLOCKS = 2, CHUNK = 65536, INPUT_WAIT_MS = 5000, MOST_SAID = 4 * CHUNK };

typedef struct {
    pid_t pid;
    int input, to_hook, from_hook; /* -1 once closed */
    Buf unsent;
    Buf request; /* the input's first line */
    bool has_request;
    Buf said;
} Hook;

static void read_input(Hook *hook)
{
    char bytes[CHUNK];
    const ssize_t len = read(hook->input, bytes, sizeof bytes);
    if (len < 0 && errno == EAGAIN)
        return;
    if (len <= 0) {
        hook->input = -1;
        hook->has_request = true;
        return;
    }
    buf_add(&hook->unsent, bytes, (size_t)len);
    if (!hook->has_request)
        buf_add(&hook->request, bytes, (size_t)len);
    hook->has_request |= memchr(bytes, '\n', (size_t)len) != NULL;
}

static void send_input(Hook *hook)
{
    const ssize_t len = write(hook->to_hook, hook->unsent.data, hook->unsent.len);
    if (len >= 0)
        buf_drop(&hook->unsent, (size_t)len);
    else if (errno != EAGAIN)
        fd_close(&hook->to_hook);
}

/* False when there is nothing to read. */
static bool pass_on_stderr(Hook *hook)
{
    char bytes[CHUNK];
    const ssize_t len = read(hook->from_hook, bytes, sizeof bytes);
    if (len == 0)
        fd_close(&hook->from_hook);
    if (len <= 0)
        return false;
    if (hook->said.len > MOST_SAID) /* a failure is near the start or the end */
        hook->said.len = MOST_SAID / 2;
    buf_add(&hook->said, bytes, (size_t)len);
    fd_write(STDERR_FILENO, bytes, (size_t)len);
    return true;
}

/* NULL for a program that is no hook. */
static const char *event_of(Hook *hook)
{
    while (!hook->has_request && poll(&(struct pollfd){hook->input, POLLIN, 0}, 1, INPUT_WAIT_MS) > 0)
        read_input(hook);
    return json_string(cJSON_Parse(buf_text(&hook->request)), "hook_event_name", NULL);
}

static bool start(Hook *hook, const char *const *args, const sigset_t *mask)
{
    int in[2], errors[2];
    if (!pipe_open(in) || !pipe_open(errors) || (hook->pid = fork()) < 0)
        return false;
    if (hook->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
        sigprocmask(SIG_SETMASK, mask, NULL);
        dup2(in[0], STDIN_FILENO);
        dup2(errors[1], STDERR_FILENO);
        exec_as(args[0], args + 1);
        _exit(127);
    }
    close(in[0]);
    close(errors[1]);
    fd_set_nonblocking(hook->to_hook = in[1]);
    fd_set_nonblocking(hook->from_hook = errors[0]);
    return true;
}

/* Returns waitpid's status. */
static int relay(Hook *hook, int signals)
{
    for (int status = 0;;) {
        if (hook->input < 0 && hook->unsent.len == 0)
            fd_close(&hook->to_hook);
        struct pollfd fds[] = {{hook->unsent.len ? -1 : hook->input, POLLIN, 0},
                               {hook->unsent.len ? hook->to_hook : -1, POLLOUT, 0},
                               {hook->from_hook, POLLIN, 0},
                               {signals, POLLIN, 0}};
        struct signalfd_siginfo got;
        poll(fds, sizeof fds / sizeof *fds, -1);
        if (fds[0].revents)
            read_input(hook);
        if (fds[1].revents)
            send_input(hook);
        if (fds[2].revents)
            pass_on_stderr(hook);
        if (!fds[3].revents || read(signals, &got, sizeof got) != sizeof got)
            continue;
        if (got.ssi_signo != SIGCHLD && got.ssi_signo != SIGPIPE)
            kill(hook->pid, (int)got.ssi_signo);
        if (waitpid(hook->pid, &status, WNOHANG) == hook->pid)
            return status;
    }
}

/* What the hook has left running in the background keeps its input and its stderr. */
static void finish_streams(Hook *hook)
{
    for (int chunks = 0; chunks < 16 && pass_on_stderr(hook);)
        chunks++;
    if (hook->from_hook < 0 || fork() != 0)
        return;
    close(STDOUT_FILENO);
    sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL);
    fd_write(hook->to_hook, hook->unsent.data, hook->unsent.len);
    fd_close(&hook->to_hook);
    while (hook->from_hook >= 0 && poll(&(struct pollfd){hook->from_hook, POLLIN, 0}, 1, -1) > 0)
        pass_on_stderr(hook);
    _exit(0);
}

/* A request for permission is refused by this answer, and not by a status. */
static const char *denial(const char *event, const char *reason)
{
    Json *answer = json_object(), *output = json_child(answer, "hookSpecificOutput");
    json_set_string(output, "hookEventName", event);
    json_set_string(json_child(output, "decision"), "behavior", "deny");
    json_set_string(json_child(output, "decision"), "message", reason);
    return json_print_compact(answer);
}

/* An agent may go by stdout when there is any, so the reason goes there too. */
static int block(const Json *hooks, const char *event, const char *command, const char *missing)
{
    const char *name = json_string(hooks, "command", "sagent");
    const char *reason =
        strf("%s: blocked, because the %s hook `%s` cannot start: %s is missing or cannot run in the sandbox.\n"
             "On your computer, add its folder with --mount, or install it in `%s shell`; %s.\n",
             name, event, text_excerpt(command), text_excerpt(missing), name, hook_skip_advice(command));
    fd_write(STDERR_FILENO, reason, strlen(reason));
    const char *answer = str_eq(event, "PermissionRequest") ? denial(event, reason) : reason;
    fd_write(STDOUT_FILENO, answer, strlen(answer));
    return BLOCKS;
}

static int end_as(int status)
{
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0);
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL);
        raise(WTERMSIG(status));
    }
    return exit_status_of(status);
}

/* Takes the program's path, and then its arguments from the first. */
int guest_hook(const char *const *args)
{
    if (!args[0] || !args[1])
        return EXIT_USAGE;
    const Json *hooks = json_parse(file_text(HOOKS_FILE));
    const bool is_line = args[2] && args[3] && strings_have(STRINGS("-c", "-lc"), args[2]);
    const char *command = strings_join(!is_line ? args + 1 : args[4] ? args + 4 : args + 3, " ");
    Hook hook = {.input = STDIN_FILENO};
    EACH_JSON (part, json_at(hooks, "skip"))
        if (strstr(command, part->valuestring) && event_of(&hook))
            return 0;
    sigset_t all, before;
    sigfillset(&all);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &all, &before);
    const int signals = signalfd(-1, &all, SFD_CLOEXEC);
    if (signals < 0 || !start(&hook, args, &before)) {
        process_refuse(strf("cannot start %s", command));
        return BLOCKS;
    }
    const int status = relay(&hook, signals);
    finish_streams(&hook);
    const char *missing =
        WIFEXITED(status) ? hook_missing_part(command, WEXITSTATUS(status), buf_text(&hook.said)) : NULL;
    const char *event = missing ? event_of(&hook) : NULL;
    return event && strings_have(json_strings(hooks, "guarding").items, event)
               ? block(hooks, event, command, missing)
               : end_as(status);
}
