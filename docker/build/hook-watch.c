/* Loaded into the agent and the programs that it starts itself, through LD_PRELOAD. One of those that may be a
 * hook is started again under `sagent-guest hook`. No agent offers a way to see how all of its hooks end, and
 * their text cannot be changed: it is the project's, or what the user's approval is remembered by. */
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest/hooks/watch.h"
#include "sagent/base/sandbox.h"

static bool in_agent;
static const char *mark;

/* Replaces this process with the three words of `first`, and `argv` after those. It may run after vfork, so it
 * allocates nothing. */
static void exec_after(const char *const *first, char *const *argv, char *const *env)
{
    size_t count = 0;
    while (argv[count])
        count++;
    const char *all[3 + count + 1];
    memcpy(all, first, 3 * sizeof *all);
    memcpy(all + 3, argv, (count + 1) * sizeof *all);
    syscall(SYS_execve, all[0], all, env);
}

/* bash has its own getenv and unsetenv, which are of no use before it has started. */
static char *value_in(char *const *env, const char *name)
{
    for (; name && env && *env; env++)
        if (strncmp(*env, name, strlen(name)) == 0 && (*env)[strlen(name)] == '=')
            return *env + strlen(name) + 1;
    return NULL;
}

static void unset(const char *name)
{
    char **kept = environ;
    for (char **entry = environ; *entry; entry++)
        if (!value_in((char *const[]){*entry, NULL}, name))
            *kept++ = *entry;
    *kept = NULL;
}

static bool has_pipes(void)
{
    struct stat info;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &info) != 0 || !(S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode)))
            return false;
    return true;
}

/* An agent may start itself again, as Gemini CLI does. */
static bool is_agent(void)
{
    const char *pid = value_in(environ, WATCH_AGENT_VARIABLE);
    char path[sizeof "/proc/2147483647/exe"];
    struct stat own, parent;
    snprintf(path, sizeof path, "/proc/%d/exe", getppid());
    return (pid && strtol(pid, NULL, 10) == getpid()) ||
           (stat("/proc/self/exe", &own) == 0 && stat(path, &parent) == 0 && own.st_dev == parent.st_dev &&
            own.st_ino == parent.st_ino);
}

/* What the agent's programs start in turn runs without this library. */
static void leave_environment(void)
{
    char *list = value_in(environ, "LD_PRELOAD");
    if (list && strcmp(list, WATCH_LIBRARY) == 0)
        unset("LD_PRELOAD");
    else if (list && strncmp(list, WATCH_LIBRARY ":", sizeof WATCH_LIBRARY) == 0)
        memmove(list, list + sizeof WATCH_LIBRARY, strlen(list + sizeof WATCH_LIBRARY) + 1);
    unset(WATCH_AGENT_VARIABLE);
    unset(WATCH_MARK_VARIABLE);
}

__attribute__((constructor)) static void start(int argc, char **argv)
{
    if (!value_in(environ, WATCH_AGENT_VARIABLE))
        return;
    mark = value_in(environ, WATCH_MARK_VARIABLE);
    in_agent = is_agent();
    if (in_agent)
        return;
    const bool is_shell_line = argc == 3 && (strcmp(argv[1], "-c") == 0 || strcmp(argv[1], "-lc") == 0);
    const bool is_ours = is_shell_line && strncmp(argv[2], ACTIVITY_HOOK " ", sizeof ACTIVITY_HOOK) == 0;
    const bool may_be_hook =
        !is_ours && (mark ? value_in(environ, mark) != NULL : is_shell_line) && has_pipes();
    char program[PATH_MAX] = {0};
    leave_environment();
    if (may_be_hook && readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        exec_after((const char *const[]){SANDBOX_GUEST, "hook", program}, argv, environ);
}

/* A hook that the agent starts with no shell, and that is missing, would never load this library. */
int execve(const char *path, char *const argv[], char *const envp[])
{
    syscall(SYS_execve, path, argv, envp);
    const int code = errno;
    if (in_agent && value_in(envp, mark) && has_pipes())
        exec_after((const char *const[]){"/bin/sh", "-c", "exec \"$0\" \"$@\""}, argv, envp);
    errno = code;
    return -1;
}
