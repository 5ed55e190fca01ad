/* What the agent has to do with the image's layers: it cannot change them, but it can suggest packages. */
#include "sagent/hoststate.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/sandbox.h"
#include "session.h"

/* Now, earlier, or as soon as a sandbox is started here. The home folder is left out, as it is for links. */
static bool agent_can_write(const Launch *launch, const char *physical)
{
    const char *home = path_resolve(place_home()).physical;
    StrVec folders = {0};
    vec_add(&folders, place_working());
    EACH (mount, &launch->plan.mounts)
        if (mount->kind == MOUNT_FOLDER && mount->writable)
            vec_push(&folders, mount->source);
    EACH (folder, &folders)
        if (path_within(physical, *folder) && !path_within(home, *folder))
            return true;
    return was_writable(physical);
}

bool check_dockerfile_place(const Launch *launch, Error *err)
{
    const char *path = setting_text(&launch->settings, SET_DOCKERFILE);
    if (!*path)
        return true;
    ResolvedPath resolved = path_resolve(path);
    vec_push(&resolved.links, resolved.physical);
    EACH (place, &resolved.links)
        if (agent_can_write(launch, *place))
            return fail(err,
                        "SAGENT_DOCKERFILE: an agent could change %s, whose lines run as root in a build\n"
                        "name it in the project's .sagent.conf and run `sagent trust`, or keep it outside the "
                        "project",
                        path_shown(*place, place_home()));
    return true;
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
