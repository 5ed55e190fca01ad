/* Where a folder's state is kept. The number in each name is the version of that store's layout. */
#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/json.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

static const struct {
    const char *folder, *ending;
    bool by_whole_hash; /* whoever wrote a repository picks the names of its folders, and so could pick a short
                           one */
} stores[STORE_KIND_COUNT] = {
    [STORE_CHECKPOINTS] = {"checkpoints-1", "", false},
    [STORE_COPIES] = {"copies-1", "", false},
    [STORE_APPROVAL] = {"trusted-1", "", true},
    [STORE_PRIVATE] = {"private-1", "", false},
    [STORE_NETWORK_LOG] = {"network-1", ".log", false},
    [STORE_OLDER_NETWORK_LOG] = {"network-1", ".old.log", false},
    [STORE_PINNED_NODE] = {"node-1", "", false},
    [STORE_LANGUAGE] = {"language-1", "", false},
};

const char *project_folder_key(const ProjectFolder *folder)
{
    return hash_short(folder->origin);
}

const char *project_stores_folder(StoreKind kind)
{
    return place_state(stores[kind].folder);
}

const char *project_store(const ProjectFolder *folder, StoreKind kind)
{
    const Buf origin = buf_of(folder->origin);
    return strf("%s/%s%s", project_stores_folder(kind),
                stores[kind].by_whole_hash ? hash_bytes(origin.data, origin.len) : project_folder_key(folder),
                stores[kind].ending);
}

StrVec project_stores(const ProjectFolder *folder)
{
    StrVec found = {0};
    for (StoreKind kind = 0; kind < STORE_KIND_COUNT; kind++)
        if (kind != STORE_PRIVATE && file_exists(project_store(folder, kind)))
            vec_push(&found, project_store(folder, kind));
    const StrVec sets = folder_list(project_stores_folder(STORE_PRIVATE));
    EACH (set, &sets)
        if (str_starts(*set, project_folder_key(folder)))
            vec_push(&found, path_join(project_stores_folder(STORE_PRIVATE), *set));
    return found;
}

bool project_forget(const ProjectFolder *folder, Error *err)
{
    const StrVec paths = project_stores(folder);
    EACH (path, &paths)
        if (!tree_remove(*path))
            return fail_errno(err, "cannot remove all of %s", text_escape(*path));
    return record_remove(folder->identity) || fail_errno(err, "cannot remove a record in %s", place_state(""));
}

/* A store that was put back from a backup is younger than its contents, and then its times tell nothing. */
static bool may_be_from(const char *store, int64_t folder_born_ns)
{
    struct stat info;
    return stat(store, &info) == 0 &&
           (file_modified_ns(&info) >= folder_born_ns || file_born_ns(store) > file_modified_ns(&info));
}

static bool is_claimed(const ProjectFolders *all, const char *origin)
{
    EACH (folder, all)
        if (str_eq(folder->origin, origin))
            return true;
    return false;
}

bool stores_are_named_by(const char *path)
{
    const ProjectFolder by_path = {.origin = path};
    const int64_t born_ns = file_born_ns(path);
    bool is_own = may_be_from(writable_mark(path), born_ns) ||
                  may_be_from(path_join(project_store(&by_path, STORE_CHECKPOINTS), "runs"), born_ns);
    for (StoreKind kind = 0; kind < STORE_KIND_COUNT && !is_own; kind++)
        is_own = may_be_from(project_store(&by_path, kind), born_ns);
    const ProjectFolders all = is_own ? records_all() : (ProjectFolders){0};
    return is_own && !is_claimed(&all, path);
}

static const char *path_stored_in(StoreKind kind, const char *store)
{
    return kind == STORE_CHECKPOINTS
               ? file_text(path_join(store, "workspace"))
               : json_string(json_parse(file_text(path_join(store, "approved.json"))), "folder", "");
}

StrVec stores_named_by_path(void)
{
    static const StoreKind with_paths[] = {STORE_CHECKPOINTS, STORE_APPROVAL};
    const ProjectFolders all = records_all();
    StrVec paths = {0};
    EACH_IN_ARRAY (kind, with_paths) {
        const StrVec names = folder_list(project_stores_folder(*kind));
        EACH (name, &names) {
            const char *store = path_join(project_stores_folder(*kind), *name),
                       *path = path_stored_in(*kind, store);
            if (str_eq(project_store(&(ProjectFolder){.origin = path}, *kind), store) &&
                !is_claimed(&all, path))
                vec_push_once(&paths, path);
        }
    }
    return paths;
}
