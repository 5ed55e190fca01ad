/* What the agent has to do with the image's layers: it cannot change them, but it can suggest packages. */
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/sys/places.h"
#include "session.h"

bool check_dockerfile_place(const Launch *launch, Error *err)
{
    const char *path = setting_text(&launch->settings, SET_DOCKERFILE);
    return !*path || !agent_can_write(&launch->facts, path) ||
           fail(err,
                "SAGENT_DOCKERFILE: an agent could change %s, whose lines run as root in a build\n"
                "name it in the project's .sagent.conf and run `sagent trust`, or keep it outside the project",
                path_shown(path, place_home()));
}

/* The user may paste these into a shell, so only what Debian allows in a name gets through. */
StrVec packages_installed(const Session *session)
{
    StrVec names = {0};
    Buf content = {0};
    file_read_at(session->shared, PACKAGES_FILE, 16 * KIB, &content);
    const StrVec lines = str_split(buf_text(&content), "\n");
    EACH (line, &lines)
        if (str_only(*line, LETTERS DIGITS "+-.:") && **line != '-')
            vec_push_once(&names, *line);
    return names;
}
