/* Dotfile managers link the user's set-up into folders that are also projects. A link that lies in a
 * folder where an agent has ever been able to write may not lead out of that folder. */
#include <string.h>

#include "internal.h"
#include "sagent/hash.h"
#include "sagent/path.h"
#include "sagent/places.h"

static const char *mark_of(const char *folder)
{
    return place_state(path_join("writable-1", hash_short(folder)));
}

void writable_remember(const char *folder)
{
    const Buf path = buf_of(folder);
    if (!file_exists(mark_of(folder)))
        file_write(mark_of(folder), &path, 0600, NULL);
}

const char *writable_root(const char *physical)
{
    const char *root = NULL;
    for (const char *folder = physical; !str_eq(folder, path_parent(folder)); folder = path_parent(folder))
        if (file_exists(mark_of(folder)))
            root = folder;
    return root;
}

bool was_writable(const char *physical)
{
    return writable_root(physical) != NULL;
}

const char *trusted_path(const char *path)
{
    const ResolvedPath resolved = path_resolve(path);
    EACH (link, &resolved.links) {
        const char *root = writable_root(path_parent(*link));
        if (root && !path_within(resolved.physical, root))
            return NULL;
    }
    return resolved.physical;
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
