/* Deleting volumes, or the caches in them. */
#include <string.h>

#include "changes.h"
#include "kept.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/secrets/secrets.h"
#include "sagent/sys/places.h"

typedef struct {
    StrVec volumes;
    StrVec homes;   /* projects' home volumes, which lose only their caches */
    StrVec folders; /* on the host */
    Buf described;
} Deletion;

static void list_volumes(const Kept *kept, bool caches_only, Deletion *deletion)
{
    EACH (each, &kept->volumes) {
        const KnownVolume *volume = &each->volume;
        const bool goes = volume->kind.is_cache || !caches_only;
        if (!volume->has_suffix || !(goes || (volume->project && str_eq(volume->kind.name, HOME_VOLUME))))
            continue;
        vec_push(goes ? &deletion->volumes : &deletion->homes, volume->name);
        if (goes)
            buf_printf(&deletion->described, "\n%s: %s", volume->name, volume->kind.holds);
    }
    if (deletion->homes.len > 0)
        buf_printf(&deletion->described, "\nand the npm -g and pip --user packages of %s",
                   text_count(deletion->homes.len, "home folder"));
}

static void list_copies(const KeptFolder *own, Deletion *deletion)
{
    EACH (copy, &own->copies) {
        vec_push(&deletion->folders, copy->folder);
        buf_printf(&deletion->described, "\nand the copy %s of %s, which %s", copy->name,
                   path_shown(own->folder.path, place_home()),
                   copy->retired ? "could still be restored" : "is not applied");
    }
}

static void list_folders(const Kept *kept, Deletion *deletion)
{
    const ResolvedPath private_folders = path_resolve(project_stores_folder(STORE_PRIVATE));
    EACH (project, &kept->projects)
        EACH (own, &project->folders)
            list_copies(own, deletion);
    if (private_folders.exists) {
        vec_push(&deletion->folders, private_folders.physical);
        buf_puts(&deletion->described, "\nand the sandbox's versions of SAGENT_PRIVATE_DIRS");
    }
}

static bool check_unused(const Engine *engine, const Deletion *deletion, Error *err)
{
    StrVec volumes = {0};
    vec_extend(&volumes, deletion->volumes.items);
    vec_extend(&volumes, deletion->homes.items);
    EACH (folder, &deletion->folders)
        if (!check_no_writer(*folder, path_shown(*folder, place_home()), err))
            return fail_within(err, "nothing was deleted");
    return kept_check_unused(engine, &volumes, err);
}

static bool delete_all(const Kept *kept, const Deletion *deletion, Error *err)
{
    Child helper;
    volumes_distrust_all();
    if (!kept_run_helper(kept, &deletion->homes, true, STRINGS("remove-caches"), &helper, err))
        return false;
    const bool removed = engine_remove_volumes(&kept->launch->engine, &deletion->volumes, err);
    EACH (volume, &deletion->volumes)
        if (strstr(*volume, SIGN_IN_VOLUME_END))
            sign_in_forget_volumes();
    if (!removed)
        return fail_within(err, "some volumes were not deleted");
    EACH (folder, &deletion->folders)
        if (!tree_remove(*folder))
            report_warning("could not remove all of %s", *folder);
    return true;
}

static int reset(const Invocation *call, bool caches_only)
{
    Launch launch;
    Kept kept;
    Deletion deletion = {0};
    Error err = {0};
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    if (!kept_find(&launch, KEPT_NAMES, &kept, &err))
        return exit_with(EXIT_REFUSED, &err);
    list_volumes(&kept, caches_only, &deletion);
    if (!caches_only)
        list_folders(&kept, &deletion);
    if (!check_unused(&launch.engine, &deletion, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (deletion.described.len == 0) {
        report_notice("there are no volumes to delete");
        return 0;
    }
    report_notice("this deletes %s:%s", text_count(deletion.volumes.len, "volume"), deletion.described.data);
    if (!report_confirm("Delete them?", &err))
        return exit_with(EXIT_USAGE, &err);
    /* A sandbox may have started while we waited for the answer. */
    if (!check_unused(&launch.engine, &deletion, &err) || !delete_all(&kept, &deletion, &err))
        return exit_with(EXIT_REFUSED, &err);
    printf("deleted %s\n", text_count(deletion.volumes.len, "volume"));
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
