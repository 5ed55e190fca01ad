/* How often a container has run into its limits. */
#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

static const struct {
    const char *controller, *file, *file_in_v1, *key;
} counters[] = {
    [LIMIT_OF_MEMORY] = {"memory", "memory.events", "memory.oom_control", "oom_kill"},
    [LIMIT_OF_TASKS] = {"pids", "pids.events", "pids.events", "max"},
};

int limit_counter_open(pid_t process, LimitKind kind)
{
    if (kind == LIMIT_OF_TMP)
        return folder_open(strf("/proc/%d/root/tmp", (int)process));
    const StrVec lines = str_split(file_text(strf("/proc/%d/cgroup", (int)process)), "\n");
    const char *controller = counters[kind].controller, *mark = strf(":%s:", controller), *path = NULL;
    EACH (line, &lines) {
        if (strstr(*line, mark))
            path = strf("%s%s/%s", controller, strstr(*line, mark) + strlen(mark), counters[kind].file_in_v1);
        else if (!path && str_starts(*line, "0::"))
            path = strf("%s/%s", *line + strlen("0::"), counters[kind].file);
    }
    return path ? open(strf("/sys/fs/cgroup/%s", path), O_RDONLY | O_CLOEXEC) : -1;
}

int64_t limit_counter_read(int counter, LimitKind kind)
{
    POOL_SCOPE;
    struct statvfs disk;
    if (kind == LIMIT_OF_TMP)
        return fstatvfs(counter, &disk) != 0 ? -1 : disk.f_bavail == 0;
    char text[512] = "\n";
    const char *key = strf("\n%s ", counters[kind].key);
    const char *line = pread(counter, text + 1, sizeof text - 2, 0) > 0 ? strstr(text, key) : NULL;
    int64_t count = -1;
    return line && str_to_number(str_before(line + strlen(key), "\n"), INT64_MAX, &count) ? count : -1;
}
