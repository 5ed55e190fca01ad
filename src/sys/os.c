#include "sagent/sys/os.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
extern char **environ;
#else
#include <bsd/stdlib.h>
#include <malloc.h>
#include <sys/prctl.h>
#endif

bool os_is_macos(void)
{
#ifdef __APPLE__
    return true;
#else
    return false;
#endif
}

Processor os_processor(void)
{
#ifdef __aarch64__
    return (Processor){"arm64", 183};
#else
    return (Processor){"x64", 62};
#endif
}

const char *os_hostname(void)
{
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    return strf("%s", name);
}

const char *os_own_program(void)
{
#ifdef __APPLE__
    uint32_t size = 0;
    _NSGetExecutablePath(NULL, &size);
    char *path = pool_alloc(size + 1);
    _NSGetExecutablePath(path, &size);
    return path;
#else
    return "/proc/self/exe";
#endif
}

void os_name_process(const char *name)
{
#ifdef __APPLE__
    (void)name;
#else
    prctl(PR_SET_NAME, name);
#endif
}

void os_return_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static int64_t hard_limit(const struct rlimit *limit)
{
    return limit->rlim_max >= (rlim_t)INT64_MAX ? -1 : (int64_t)limit->rlim_max;
}

int64_t os_most_open_files(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? hard_limit(&limit) : -1;
}

int64_t os_most_processes(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NPROC, &limit) == 0 ? hard_limit(&limit) : -1;
}

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t clock_now(void)
{
    return (int64_t)time(NULL);
}

int64_t clock_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t os_cpu_count(void)
{
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? count : 1;
}

const char *random_hex(size_t digits)
{
    char *text = pool_alloc(digits + 1);
    arc4random_buf(text, digits);
    for (size_t i = 0; i < digits; i++)
        text[i] = HEX_DIGITS[text[i] & 0xf];
    return text;
}

const char *env_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

const char *const *env_all(void)
{
    return (const char *const *)environ;
}

const char *env_lookup(const char *const *env, const char *name)
{
    EACH_STRING (entry, env) {
        const char *rest = str_after(*entry, name);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

void os_raise_open_files(void)
{
    enum { WANTED = 4096 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= WANTED)
        return;
    limit.rlim_cur = limit.rlim_max < WANTED ? limit.rlim_max : WANTED;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool process_is_alive(pid_t process)
{
    return process > 0 && (kill(process, 0) == 0 || errno == EPERM);
}
