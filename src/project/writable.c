/* The paths at which an agent has ever been able to write. */
#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

const char *writable_mark(const char *folder)
{
    return place_state(path_join("writable-1", hash_short(folder)));
}

void writable_remember(const char *folder)
{
    const Buf path = buf_of(folder);
    if (!file_exists(writable_mark(folder)))
        file_write(writable_mark(folder), &path, 0600, NULL);
}

const char *writable_root(const char *path)
{
    const char *root = NULL;
    for (const char *folder = path; !str_eq(folder, path_parent(folder)); folder = path_parent(folder))
        if (file_exists(writable_mark(folder)))
            root = folder;
    return root;
}

bool was_writable(const char *path)
{
    return writable_root(path) != NULL;
}
