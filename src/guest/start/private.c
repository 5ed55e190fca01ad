/* The files that the host hands over. Most live for this run alone, in memory, as gh's token and ssh's keys do.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "start.h"

#define WRITTEN_DEFAULTS SANDBOX_HOME "/.local/state/sagent/defaults-1"

bool private_files_write(const Handover *handover, Error *err)
{
    const Json *files = handover->files;
    EACH_JSON (file, files) {
        const Buf content = buf_of(file->valuestring);
        if (!file_write(path_join(SANDBOX_PRIVATE, file->string), &content, 0600, err))
            return false;
    }
    return file_ensure(STARTING_PATH_FILE, env_or("PATH", "/usr/bin"), err);
}

/* A file that was changed inside is the project's own from then on. */
bool home_defaults_write(const Handover *handover, Error *err)
{
    EACH_JSON (file, handover->home_defaults) {
        const char *path = path_join(place_home(), file->string), *wanted = file->valuestring;
        const char *last_written = path_join(WRITTEN_DEFAULTS, hash_short(file->string));
        if (str_eq(file_text(path), wanted) || is_in_hosts_folder(handover, path) ||
            (file_exists(path) && !str_eq(file_text(path), file_text(last_written))))
            continue;
        if (!*wanted)
            unlink(path);
        else if (!file_ensure(path, wanted, err) || !file_ensure(last_written, wanted, err))
            return false;
    }
    return true;
}

/* Another sandbox of this project may still need the file. */
bool editor_announce(const Handover *handover, Error *err)
{
    const char *name = handover->editor_file, *text = handover->editor_text;
    if (name && !text && handover->alone)
        unlink(config_path(handover, name));
    return !name || !text || file_ensure(config_path(handover, name), text, err);
}
