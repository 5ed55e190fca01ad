/* Dotfile managers link the user's set-up into folders that are also projects. A link that lies in a
 * folder where an agent has ever been able to write may not lead out of that folder, nor to what is hidden
 * there. */
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/places.h"

#define HIDDEN_FOLDER "hidden-1"

static const char *planted_link(const ResolvedPath *path)
{
    EACH (link, &path->links) {
        const char *root = writable_root(path_parent(*link));
        if (root && !path_within(path->physical, root))
            return *link;
    }
    return NULL;
}

void planted_links_find(Facts *facts)
{
    StrVec *links = &facts->planted_links;
    vec_add(links, planted_link(&facts->workspace));
    vec_add(links, planted_link(&facts->drop));
    EACH (extra, &facts->extra_mounts)
        vec_add(links, planted_link(&extra->path));
    EACH (named, &facts->named_paths)
        vec_add(links, planted_link(&named->path));
    EACH (shared, &facts->shared_folders)
        vec_add(links, planted_link(&shared->path));
}

const char *trusted_path(const char *path)
{
    const ResolvedPath resolved = path_resolve(path);
    return planted_link(&resolved) ? NULL : resolved.physical;
}

const char *trusted_text(const char *path)
{
    const char *physical = trusted_path(path);
    Buf content = {0};
    return physical && file_read_physical(physical, 64 * MIB, &content) &&
                   strlen(buf_text(&content)) == content.len
               ? buf_text(&content)
               : NULL;
}

bool hidden_remember(const Facts *facts, Error *err)
{
    const char *workspace = facts->workspace.physical;
    const char *file = place_state(path_join(HIDDEN_FOLDER, hash_short(workspace)));
    StrVec paths = {0};
    EACH (match, &facts->hidden)
        vec_push(&paths, path_join(workspace, match->path));
    EACH (path, &facts->copy_lacks)
        vec_push(&paths, path_join(workspace, *path));
    if (paths.len == 0) {
        unlink(file);
        return true;
    }
    Json *record = json_object();
    json_set_strings(record, "paths", paths.items);
    return file_ensure(file, json_print_compact(record), err);
}

StrVec hidden_everywhere(void)
{
    StrVec paths = {0};
    const char *folder = place_state(HIDDEN_FOLDER);
    const StrVec names = folder_list(folder);
    EACH (name, &names)
        vec_extend(&paths, json_strings(json_parse(file_text(path_join(folder, *name))), "paths").items);
    return paths;
}

bool agent_can_write(const Facts *facts, const char *path)
{
    ResolvedPath resolved = path_resolve(path);
    const char *home = path_resolve(place_home()).physical;
    StrVec wanted = {0}, folders = {0};
    vec_add(&wanted, facts->workspace.physical ? facts->workspace.physical : place_working());
    vec_add(&wanted, facts->drop.physical);
    EACH (extra, &facts->extra_mounts)
        vec_add(&wanted, extra->writable ? extra->path.physical : NULL);
    EACH (named, &facts->named_paths)
        vec_add(&wanted, named->use.option->path == PATH_WORKED_IN ? named->path.physical : NULL);
    EACH (folder, &wanted)
        vec_add(&folders, path_within(home, *folder) ? NULL : *folder);
    vec_push(&resolved.links, resolved.physical);
    EACH (place, &resolved.links)
        if (path_within_any(*place, folders.items) || was_writable(*place))
            return true;
    return false;
}
