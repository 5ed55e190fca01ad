/* A folder can have several paths with no link on them: in another case, or through a second mount. The
 * refusals compare paths as text, so the file system is asked here which of the mounted ones are such. */
#include <fcntl.h>

#include "sagent/base/path.h"
#include "session.h"

static void compare(Facts *facts, const char *mounted, const char *guarded)
{
    for (const char *above = guarded; !str_eq(above, "/"); above = path_parent(above)) {
        for (const char *path = mounted; !str_eq(path, "/"); path = path_parent(path)) {
            if (file_is_same_at(AT_FDCWD, path, above)) {
                if (!str_eq(path, above))
                    vec_add(&facts->other_names, path, above);
                return;
            }
        }
    }
    /* A second mount of the root folder, as macOS has of its data volume. */
    if (file_is_same_at(AT_FDCWD, strf("%s%s", mounted, guarded), guarded))
        vec_add(&facts->other_names, mounted, "/");
}

void other_names_find(Facts *facts)
{
    StrVec mounted = {0}, guarded = {0};
    vec_add(&mounted, facts->workspace.physical, facts->drop.physical);
    EACH (extra, &facts->extra_mounts)
        vec_push(&mounted, extra->path.physical);
    EACH (named, &facts->named_paths)
        vec_add(&mounted, named->path.physical);
    vec_add(&guarded, facts->state_folder, facts->cache_folder, facts->config_folder,
            facts->settings_file.physical, facts->home);
    vec_extend(&guarded, facts->engine_sockets.items);
    EACH (path, &mounted)
        EACH (place, &guarded)
            compare(facts, *path, *place);
}
