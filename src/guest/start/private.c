/* The files that the host hands over. Most live for this run alone, in memory, as gh's token and ssh's keys do.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sagent/file.h"
#include "sagent/hash.h"
#include "sagent/os.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "start.h"

#define WRITTEN_DEFAULTS SANDBOX_HOME "/.local/state/sagent/defaults-1"

bool private_files_write(const Json *handover, Error *err)
{
    const Json *files = json_at(handover, "files");
    EACH_JSON (file, files) {
        const Buf content = buf_of(file->valuestring);
        if (!file_write(path_join(SANDBOX_PRIVATE, file->string), &content, 0600, err))
            return false;
    }
    return file_ensure(STARTING_PATH_FILE, env_or("PATH", "/usr/bin"), err);
}

/* A file that was changed inside is the project's own from then on. */
bool home_defaults_write(const Json *handover, Error *err)
{
    EACH_JSON (file, json_at(handover, "home_defaults")) {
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
bool editor_announce(const Json *handover, Error *err)
{
    const char *name = json_string(handover, "editor.file", NULL),
               *text = json_string(handover, "editor.text", NULL);
    if (name && !text && json_true(handover, "alone"))
        unlink(config_path(handover, name));
    return !name || !text || file_ensure(config_path(handover, name), text, err);
}
