/* SAGENT_SETUP: the project's command, which runs before the agent until it has succeeded once. */
#include <fcntl.h>
#include <unistd.h>

#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/report.h"
#include "start.h"

/* In a volume that `reset-caches` deletes, along with much of what such a command installs. */
#define DONE_FOLDER SANDBOX_HOME "/.local/state/sagent/setup-1"

bool project_set_up(const Handover *handover, Error *err)
{
    const char *command = handover->project_setup;
    if (!*command)
        return true;
    const char *done = path_join(DONE_FOLDER, hash_short(handover->project_folder));
    if (str_eq(file_text(done), hash_short(command)))
        return true;
    AUTO_FD lock = file_open(strf("%s.lock", done), O_RDWR, err);
    if (lock < 0)
        return false;
    if (!lock_try(lock)) {
        report_notice("waiting for SAGENT_SETUP in another sandbox of this project");
        lock_wait(lock);
    }
    if (str_eq(file_text(done), hash_short(command)))
        return true;
    unlink(done); /* half of this command may undo the last one's work */
    report_notice("running SAGENT_SETUP: %s", text_excerpt(command));
    const int status = process_run_aside(STRINGS("bash", "-c", command));
    return status == 0 ? file_ensure(done, hash_short(command), err)
                       : fail(err, "it ended with status %d\nit runs again at the next launch", status);
}
