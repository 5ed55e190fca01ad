/* The files that the host hands over. Most live for this run alone, in memory, as gh's token and ssh's keys do.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sagent/file.h"
#include "sagent/os.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "start.h"

bool private_files_write(const Json *handover, Error *err)
{
    const Json *files = json_at(handover, "files");
    EACH_JSON (file, files) {
        const Buf content = buf_of(file->valuestring);
        if (!file_write(path_join(SANDBOX_PRIVATE, file->string), &content, 0600, err))
            return false;
    }
    return folder_make(SANDBOX_PRIVATE, err);
}

bool home_defaults_write(const Json *handover, Error *err)
{
    EACH_JSON (file, json_at(handover, "home_defaults")) {
        const char *path = path_join(place_home(), file->string);
        if (!file_exists(path) && !is_in_hosts_folder(handover, path) &&
            !file_ensure(path, file->valuestring, err))
            return false;
    }
    return true;
}
