/* What lives for this run alone, in memory: git's configuration, gh's token, ssh's keys. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sagent/file.h"
#include "sagent/os.h"
#include "sagent/path.h"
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
