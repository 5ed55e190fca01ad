/* Mounts within a mounted folder. Where one is missing, the host's files show through it with no error: what
 * was hidden can be read, and what was read-only can be written. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "start.h"

#define MOUNT_TABLE "/proc/self/mountinfo"

/* A VM's file sharing has been seen to drop them about a second after the start. */
enum { WATCHED_MS = 5000, LONGEST_PAUSE_MS = 250, MOUNT_POINT_FIELD = 4 };

static bool is_listed(const char *path)
{
    POOL_SCOPE;
    Buf escaped = {0};
    for (const char *c = path; *c; c++)
        buf_printf(&escaped, strchr(" \t\n\\", *c) ? "\\%03o" : "%c", *c);
    const StrVec lines = str_split(file_text(MOUNT_TABLE), "\n");
    EACH (line, &lines) {
        const StrVec fields = str_split(*line, " ");
        if (fields.len > MOUNT_POINT_FIELD && str_eq(fields.items[MOUNT_POINT_FIELD], buf_text(&escaped)))
            return true;
    }
    return false;
}

/* The table also lists a mount that a later one covers, so it is asked only where the kernel does not tell. */
static bool is_mounted(const char *path)
{
    struct statx info;
    if (statx(AT_FDCWD, path, 0, 0, &info) == 0 && (info.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT))
        return info.stx_attributes & STATX_ATTR_MOUNT_ROOT;
    return is_listed(path);
}

static const Json *first_missing(const Json *mounts)
{
    EACH_JSON (mount, mounts)
        if (!is_mounted(mount->string))
            return mount;
    return NULL;
}

/* The sandbox ends with `agent`, which is tini's one child. */
static _Noreturn void watch(const Json *mounts, pid_t agent)
{
    struct pollfd table = {.fd = open(MOUNT_TABLE, O_RDONLY | O_CLOEXEC), .events = POLLPRI};
    const int64_t deadline = clock_ms() + WATCHED_MS;
    const Json *lost = NULL;
    while (!(lost = first_missing(mounts)) && clock_ms() < deadline)
        poll(&table, 1, LONGEST_PAUSE_MS);
    if (lost) {
        const Buf target = buf_of(lost->string);
        file_write(SANDBOX_RUN "/" LOST_MOUNT_FILE, &target, 0600, NULL);
        kill(agent, SIGKILL);
    }
    _exit(0);
}

bool mounts_verify(const Handover *handover, Error *err)
{
    const Json *mounts = handover->inner_mounts, *missing = first_missing(mounts);
    if (missing)
        return fail(
            err, "the engine has left out the mount on %s (%s), so the agent was not started\n" LOST_MOUNT_FIX,
            text_escape(missing->string), missing->valuestring);
    if (!json_first(mounts) || !handover->in_vm)
        return true;
    const pid_t agent = getpid(), watcher = daemon_fork();
    if (watcher == 0)
        watch(mounts, agent);
    return watcher > 0 || fail_errno(err, "cannot start a process");
}
