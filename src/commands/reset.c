/* Deleting volumes. */
#include "changes.h"
#include "sagent/copies.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/text.h"
#include "sagent/volumes.h"

static bool list_volumes(const Launch *launch, bool caches_only, StrVec *volumes, Error *err)
{
    StrVec names = {0};
    if (!list_our_volumes(launch, &names, err))
        return false;
    EACH (name, &names) {
        const VolumeKind *kind = volume_kind_of(*name, setting_text(&launch->settings, SET_VOLUME_SUFFIX));
        if (kind->is_cache || !caches_only)
            vec_push(volumes, *name);
    }
    return true;
}

/* Checked before anything goes, so that a set is never left half deleted. */
static bool check_unused(const Engine *engine, const StrVec *volumes, Error *err)
{
    Buf held = {0};
    EACH (volume, volumes) {
        StrVec holders = {0};
        if (!engine_volume_holders(engine, *volume, &holders, err))
            return false;
        if (holders.len > 0)
            buf_printf(&held, "%s is held by %s\n", *volume, strings_join(holders.items, ", "));
    }
    return held.len == 0 ||
           fail(
               err,
               "nothing was deleted: a running sandbox uses these volumes\n%send those sandboxes, then try again",
               held.data);
}

typedef struct {
    const char *path, *holds;
} FolderToDelete;
typedef LIST_OF(FolderToDelete) FoldersToDelete;

static void list_folders(FoldersToDelete *folders)
{
    const StrVec workspaces = stored_workspaces();
    EACH (workspace, &workspaces) {
        const Copies copies = copies_of(*workspace);
        EACH (copy, &copies)
            PUSH(folders, (FolderToDelete){copy->folder,
                                           strf("the copy %s of %s, which %s", copy->name,
                                                path_shown(*workspace, place_home()),
                                                copy->retired ? "could still be restored" : "is not applied")});
    }
    if (file_exists(place_state(PRIVATE_FOLDER)))
        PUSH(folders, (FolderToDelete){path_resolve(place_state(PRIVATE_FOLDER)).physical,
                                       "the sandbox's versions of SAGENT_PRIVATE_DIRS"});
}

static bool check_folders_unused(const FoldersToDelete *folders, Error *err)
{
    EACH (folder, folders)
        if (!check_no_writer(folder->path, "this folder", err))
            return fail_within(err, "nothing was deleted: %s", folder->holds);
    return true;
}

static bool confirm(const Launch *launch, const StrVec *volumes, const FoldersToDelete *folders, Error *err)
{
    Buf list = {0};
    EACH (volume, volumes)
        buf_printf(&list, "\n%s: %s", *volume,
                   volume_kind_of(*volume, setting_text(&launch->settings, SET_VOLUME_SUFFIX))->holds);
    EACH (folder, folders)
        buf_printf(&list, "\nand %s", folder->holds);
    report_notice("this deletes %s:%s", text_count(volumes->len, "volume"), buf_text(&list));
    return report_confirm("Delete them?", err);
}

static int reset(const Invocation *call, bool caches_only)
{
    Launch launch;
    Error err = {0};
    StrVec volumes = {0};
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    FoldersToDelete folders = {0};
    if (!caches_only)
        list_folders(&folders);
    if (!list_volumes(&launch, caches_only, &volumes, &err) || !check_unused(&launch.engine, &volumes, &err) ||
        !check_folders_unused(&folders, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (volumes.len + folders.len == 0) {
        report_notice("there are no volumes to delete");
        return 0;
    }
    if (!confirm(&launch, &volumes, &folders, &err))
        return exit_with(EXIT_USAGE, &err);
    /* A sandbox may have started while we waited for the answer. */
    if (!check_unused(&launch.engine, &volumes, &err) || !check_folders_unused(&folders, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (!engine_remove_volumes(&launch.engine, &volumes, &err)) {
        error_prefix(&err, "some volumes were not deleted");
        return exit_with(EXIT_REFUSED, &err);
    }
    EACH (folder, &folders)
        if (!tree_remove(folder->path))
            report_warning("could not remove all of %s", folder->path);
    printf("deleted %s\n", text_count(volumes.len, "volume"));
    return 0;
}

int command_reset(const Invocation *call)
{
    return reset(call, false);
}

int command_reset_caches(const Invocation *call)
{
    return reset(call, true);
}
