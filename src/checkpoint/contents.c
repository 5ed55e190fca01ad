/* The contents that a project's folders share, so that its worktrees store each file once. A folder's store has
 * a link to them, which never changes; those links alone tell who shares them. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/places.h"

#define ALL_CONTENTS "contents-1"
#define LINK_PREFIX "../../" ALL_CONTENTS "/"

/* NULL for a store that has no link yet. */
static const char *contents_name(const char *store_folder)
{
    const char *target = link_target_at(AT_FDCWD, path_join(store_folder, CONTENTS_LINK));
    return target ? str_after(target, LINK_PREFIX) : NULL;
}

static const char *contents_folder(const char *name)
{
    return path_join(place_state(ALL_CONTENTS), name);
}

bool contents_link(const Store *store, Error *err)
{
    const char *link = store_path(store, CONTENTS_LINK);
    if (!contents_name(store->folder) && folder_make(store->folder, err) &&
        symlink(strf(LINK_PREFIX "%s", project_folder(store->workspace).project), link) == 0)
        user_chown(AT_FDCWD, link);
    const int code = errno;
    const char *name = contents_name(store->folder);
    errno = code;
    return name ? folder_make(contents_folder(name), err) : fail_errno(err, "cannot create %s", link);
}

/* Each is named after what it holds, so one that is there already is the same. A pack goes before its index. */
static bool move_files(const char *from, const char *to, Error *err)
{
    const StrVec names = folder_list(from);
    if (names.len > 0 && !folder_make(to, err))
        return false;
    for (size_t i = names.len; i-- > 0;)
        if (rename(path_join(from, names.items[i]), path_join(to, names.items[i])) != 0)
            return fail_errno(err, "cannot move the checkpoints in %s", from);
    return true;
}

bool contents_take_over(const Store *store, Error *err)
{
    if (!file_exists(store_path(store, "git")))
        return true;
    const StrVec objects = folder_list(store_path(store, "git/objects"));
    EACH (folder, &objects)
        if (!move_files(strf("%s/git/objects/%s", store->folder, *folder),
                        strf("%s/" GIT_FOLDER "/objects/%s", store->folder, *folder), err))
            return false;
    if (!move_files(store_path(store, "blocks"), store_path(store, BLOCKS_FOLDER), err))
        return false;
    saved_modes_recover(store_path(store, "loans"));
    EACH_STRING (part, STRINGS("latest", "trimmed-size", "lock", "blocks", "git"))
        tree_remove(store_path(store, *part));
    return true;
}

static StrVec folders_leading_to(const char *name)
{
    const char *all = project_stores_folder(STORE_CHECKPOINTS);
    const StrVec keys = folder_list(all);
    StrVec folders = {0};
    EACH (key, &keys)
        vec_add(&folders, str_eq(contents_name(path_join(all, *key)), name) ? path_join(all, *key) : NULL);
    return folders;
}

Stores stores_sharing(const Store *store)
{
    const StrVec folders = folders_leading_to(contents_name(store->folder));
    Stores stores = {0};
    EACH (folder, &folders)
        PUSH(&stores, (Store){store->workspace, *folder, .lock = -1});
    return stores;
}

static int64_t linked_at(const char *store_folder)
{
    struct stat info;
    return lstat(path_join(store_folder, CONTENTS_LINK), &info) == 0 ? file_modified_ns(&info) : 0;
}

int64_t store_contents_size(const ProjectFolder *folder)
{
    const char *own = project_store(folder, STORE_CHECKPOINTS), *name = contents_name(own), *first = NULL;
    const StrVec sharing = name ? folders_leading_to(name) : (StrVec){0};
    EACH (other, &sharing)
        first = first && linked_at(first) <= linked_at(*other) ? first : *other;
    return str_eq(first, own) ? tree_size(contents_folder(name)) : 0;
}

/* A link is made before the contents that it leads to, so new ones are never taken for unused. */
void stores_remove_unused(void)
{
    const StrVec names = folder_list(place_state(ALL_CONTENTS));
    EACH (name, &names)
        if (folders_leading_to(*name).len == 0)
            tree_remove(contents_folder(*name));
}
