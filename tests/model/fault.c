/* Preloaded into sagent and the git that it starts, this counts their writes and spoils one of them.
 *
 *   FAULT_COUNTER  an empty file, in which the count ends up
 *   FAULT_AT       the number of the write, from 1
 *   FAULT          kill: sagent gets SIGKILL just before it
 *                  term: it gets SIGTERM
 *                  full: that write and all later ones get ENOSPC
 *                  raced: the first one in FAULT_UNDER finds its file gone, and the file is back at once
 *                  busy: nothing fails, but at each one the file FAULT_UNDER grows, if it is there
 *                  stop: it gets SIGSTOP just after it first changes a mode in FAULT_UNDER
 *   FAULT_UNDER    only this folder's disk is full, and it still takes names and empty files
 */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int32_t count, sagent;
} Shared;
static Shared *shared;

typedef enum { NEEDS_NOTHING, NEEDS_A_NAME, NEEDS_BLOCKS } Need;

__attribute__((constructor)) static void start(void)
{
    const char *counter = getenv("FAULT_COUNTER"), *name = program_invocation_short_name;
    const bool is_sagent = strcmp(name, "sagent") == 0 || strcmp(name, "sclaude") == 0;
    const int fd = counter && (is_sagent || strcmp(name, "git") == 0) ? open(counter, O_RDWR) : -1;
    if (fd < 0 || ftruncate(fd, sizeof *shared) != 0)
        return;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (is_sagent)
        shared->sagent = getpid();
}

static bool lies_under(int fd, const char *name, const char *folder)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, fd == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/%d", fd);
    return (name[0] == '/' || readlink(link, path, sizeof path - 1) > 0) &&
           strncmp(name[0] == '/' ? name : path, folder, strlen(folder)) == 0;
}

static bool is_spoilt(Need need, int fd, const char *name)
{
    const char *fault = getenv("FAULT"), *at = getenv("FAULT_AT"), *under = getenv("FAULT_UNDER");
    const int32_t count = shared ? __atomic_add_fetch(&shared->count, 1, __ATOMIC_SEQ_CST) : 0;
    if (!shared || !fault || !at || count < atoi(at))
        return false;
    if (strcmp(fault, "busy") == 0) {
        struct stat info;
        return stat(under, &info) == 0 && truncate(under, info.st_size + 1) != 0;
    }
    if (strcmp(fault, "raced") == 0) {
        static int races;
        const bool fails = lies_under(fd, name, under) && races++ == 0 && utimensat(fd, name, NULL, 0) == 0;
        errno = ENOENT;
        return fails;
    }
    if (strcmp(fault, "full") != 0) {
        if (count == atoi(at))
            kill(shared->sagent, strcmp(fault, "kill") == 0 ? SIGKILL : SIGTERM);
        return false;
    }
    const bool fails = under ? need == NEEDS_BLOCKS && lies_under(fd, name, under) : need != NEEDS_NOTHING;
    errno = ENOSPC;
    return fails;
}

#define SPOIL(type, function, parameters, arguments, ...) \
    type function parameters                              \
    {                                                     \
        type(*real) parameters = NULL;                    \
        *(void **)&real = dlsym(RTLD_NEXT, #function);    \
        return (__VA_ARGS__) ? -1 : real arguments;       \
    }

static bool is_content(int fd)
{
    struct stat info;
    return fd > STDERR_FILENO && fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
}

// clang-format off
SPOIL(ssize_t, write, (int fd, const void *bytes, size_t len), (fd, bytes, len),
      is_content(fd) && is_spoilt(NEEDS_BLOCKS, fd, ""))
SPOIL(int, mkdir, (const char *path, mode_t mode), (path, mode),
      access(path, F_OK) != 0 && is_spoilt(NEEDS_BLOCKS, AT_FDCWD, path))
SPOIL(int, mkdirat, (int fd, const char *name, mode_t mode), (fd, name, mode),
      faccessat(fd, name, F_OK, 0) != 0 && is_spoilt(NEEDS_BLOCKS, fd, name))
SPOIL(int, symlinkat, (const char *target, int fd, const char *name), (target, fd, name),
      is_spoilt(NEEDS_A_NAME, fd, name))
SPOIL(int, link, (const char *from, const char *to), (from, to), is_spoilt(NEEDS_A_NAME, AT_FDCWD, to))
SPOIL(int, rename, (const char *from, const char *to), (from, to), is_spoilt(NEEDS_NOTHING, AT_FDCWD, to))
SPOIL(int, renameat, (int from_fd, const char *from, int fd, const char *to), (from_fd, from, fd, to),
      is_spoilt(NEEDS_NOTHING, fd, to))
SPOIL(int, unlinkat, (int fd, const char *name, int flags), (fd, name, flags),
      faccessat(fd, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0 && is_spoilt(NEEDS_NOTHING, fd, name))
SPOIL(int, unlink, (const char *path), (path), access(path, F_OK) == 0 && is_spoilt(NEEDS_NOTHING, AT_FDCWD, path))
SPOIL(int, fchmod, (int fd, mode_t mode), (fd, mode), is_spoilt(NEEDS_NOTHING, fd, ""))
// clang-format on

int fchmodat(int fd, const char *name, mode_t mode, int flags)
{
    static int stops;
    int (*real)(int, const char *, mode_t, int) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "fchmodat");
    const char *fault = getenv("FAULT");
    const int result = is_spoilt(NEEDS_NOTHING, fd, name) ? -1 : real(fd, name, mode, flags);
    if (shared && fault && strcmp(fault, "stop") == 0 && lies_under(fd, name, getenv("FAULT_UNDER")) &&
        stops++ == 0)
        raise(SIGSTOP);
    return result;
}
