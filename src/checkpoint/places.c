/* Where a store keeps things. */

#include "internal.h"
#include "sagent/base/path.h"

const char *store_folder(const char *workspace)
{
    return project_store_at(workspace, STORE_CHECKPOINTS);
}

const char *store_path(const Store *store, const char *part)
{
    return path_join(store->folder, part);
}

const char *store_scratch(const Store *store)
{
    const char *scratch = store_path(store, SCRATCH_FOLDER);
    tree_remove(scratch);
    folder_make(scratch, NULL);
    return path_resolve(scratch).physical;
}

const char *store_staging_name(const Store *store)
{
    return strf(".sagent-staged-%s.tmp", path_name(store->folder));
}

void store_forget_stamps(Store *store)
{
    tree_remove(store_path(store, LATEST_FOLDER));
    store->latest_of = NULL;
}
