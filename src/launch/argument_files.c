/* Files that the agent's arguments name outside the mounts: taken in before the run, or brought
 * out after it. */
#include <fcntl.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/plan/run_folder.h"
#include "sagent/sys/report.h"
#include "session.h"

/* Opened plainly, since it may be a pipe or /dev/stdout. */
static int open_on_host(const CarriedFile *file)
{
    const int flags = file->is_result ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY;
    return open(file->on_host,
                flags | O_CLOEXEC | (path_within_any(file->on_host, STRINGS("/dev", "/proc")) ? 0 : O_NOFOLLOW),
                0666);
}

static bool take_in(const Session *session, const CarriedFile *file, Error *err)
{
    const char *folder = strf("%s/" RUN_SHARED "/%s", session->run.folder, file->folder);
    if (file->is_result)
        return folder_make(folder, err);
    Buf content = {0};
    AUTO_FD source = path_is_stream(file->on_host) ? -1 : open_on_host(file);
    const bool was_read = path_is_stream(file->on_host)
                              ? stream_read(file->on_host, &content)
                              : source >= 0 && fd_read(source, LARGEST_CARRIED_FILE, &content);
    return (was_read || fail_errno(err, "cannot read %s", text_escape(file->on_host))) &&
           file_write(path_join(folder, file->name), &content, 0600, err);
}

bool carried_take_in(const Session *session, Error *err)
{
    EACH (file, &session->launch->plan.carried)
        if (!take_in(session, file, err))
            return false;
    return true;
}

bool carried_bring_out(const Session *session, Error *err)
{
    EACH (file, &session->launch->plan.carried) {
        Buf content = {0};
        AUTO_FD folder = file->is_result ? folder_open_at(session->shared, file->folder) : -1;
        if (folder < 0 || faccessat(folder, file->name, F_OK, 0) != 0) /* the agent wrote none */
            continue;
        AUTO_FD target =
            file_read_at(folder, file->name, LARGEST_CARRIED_FILE, &content) ? open_on_host(file) : -1;
        if (target < 0 || !fd_write(target, content.data, content.len))
            return fail_errno(err, "cannot write the agent's result to %s", text_escape(file->on_host));
    }
    return true;
}
