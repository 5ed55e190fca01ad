/* An agent can install itself into a volume. That copy is used only while it is newer than the image's. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "start.h"

enum { START_TIMEOUT_MS = 15000 };

static const char *version_in(const char *text)
{
    const char *version = str_before(text + strcspn(text, DIGITS), " \n");
    return strchr(version, '.') ? version : NULL;
}

static const char *version_of(const char *program)
{
    Child child = child_of(program, "--version");
    child.timeout_ms = START_TIMEOUT_MS;
    return child_run(&child, NULL) ? version_in(buf_text(&child.out)) : NULL;
}

const char *image_version_of(const char *program)
{
    const StrVec lines = str_split(file_text("/opt/sagent/versions"), "\n");
    EACH (line, &lines)
        if (str_starts(*line, strf("%s ", program)))
            return *line + strlen(program) + 1;
    return "";
}

bool agent_choose(const Handover *handover, Error *err)
{
    const char *name = handover->agent, *chosen = NULL;
    const char *newest = name ? version_in(image_version_of(name)) : NULL;
    const StrVec folders = str_split(env_or("PATH", ""), ":");
    EACH (folder, &folders) {
        struct stat info;
        if (!newest || !path_within(path_resolve(*folder).physical, place_home()) ||
            is_in_hosts_folder(handover, path_join(*folder, name)) ||
            lstat(path_join(*folder, name), &info) != 0)
            continue;
        const char *copy = path_join(*folder, name), *version = version_of(copy);
        if (!version) {
            report_warning("passing over %s, which does not start\nremove it with `%s shell -c 'rm %s'`", copy,
                           report_name(), copy);
        } else if (version_compare(version, newest) > 0) {
            newest = version;
            chosen = copy;
        }
    }
    return !chosen || (folder_make(PRIVATE_BIN, err) && (symlink(chosen, path_join(PRIVATE_BIN, name)) == 0 ||
                                                         fail_errno(err, "cannot link %s", chosen)));
}
