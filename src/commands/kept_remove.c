/* Removing what is kept for some folders. The record goes last, so an interrupted removal can be made again. */
#include "changes.h"
#include "kept.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/launch/detached.h"
#include "sagent/sys/places.h"

#define NOT_MEASURED "which may hold nested volumes; sagent can look once the image is built"

bool kept_check_unused(const Engine *engine, const StrVec *volumes, Error *err)
{
    StrVec holders = {0};
    return volumes->len == 0 ||
           (engine_volume_holders(engine, volumes, &holders, err) &&
            (holders.len == 0 ||
             fail(err, "nothing was deleted: the volumes are held by %s\nend those sandboxes, then try again",
                  strings_join(holders.items, ", "))));
}

static bool goes_whole(const KeptProject *project)
{
    EACH (own, &project->folders)
        if (!own->is_chosen)
            return false;
    return true;
}

static void describe_folder(const KeptFolder *own, StrVec *lines)
{
    vec_push(lines, strf("%s (%s): %s", path_shown(own->folder.path, place_home()),
                         project_folder_key(&own->folder), text_bytes(own->size)));
    EACH (copy, &own->copies)
        if (!copy->retired)
            vec_push(lines, strf("  with the copy %s, which is not applied", copy->name));
    EACH (each, &own->volumes)
        if (each->size < 0)
            vec_push(lines, strf("  with %s: %s, " NOT_MEASURED, each->volume.name, each->volume.kind.holds));
    EACH (volume, &own->nested_volumes)
        vec_push(lines, strf("  with the nested volume %s", text_excerpt(*volume)));
}

StrVec kept_describe_chosen(const Kept *kept)
{
    StrVec lines = {0};
    EACH (project, &kept->projects) {
        EACH (own, &project->folders)
            if (own->is_chosen)
                describe_folder(own, &lines);
        EACH (each, &project->volumes)
            if (goes_whole(project))
                vec_push(&lines, strf("  and %s: %s, %s", each->volume.name, each->volume.kind.holds,
                                      each->size >= 0 ? text_bytes(each->size) : NOT_MEASURED));
    }
    return lines;
}

typedef struct {
    StrVec volumes;          /* to delete */
    StrVec holders, folders; /* volumes that stay, and the keys of the nested stores to delete in them */
} Removal;

static void add_names(StrVec *names, const SizedVolumes *volumes)
{
    EACH (each, volumes)
        vec_push(names, each->volume.name);
}

static bool plan_removal(const KeptProject *project, Removal *removal, Error *err)
{
    if (goes_whole(project))
        add_names(&removal->volumes, &project->volumes);
    EACH (own, &project->folders) {
        if (!own->is_chosen)
            continue;
        const char *copies = path_resolve(project_store(&own->folder, STORE_COPIES)).physical;
        if (!check_no_writer(copies, "one of its copies", err) ||
            (own->exists && !check_no_writer(own->folder.path, "that folder", err)))
            return fail_within(err, "nothing was deleted for %s", path_shown(own->folder.path, place_home()));
        add_names(&removal->volumes, &own->volumes);
        vec_push(&removal->folders, project_folder_key(&own->folder));
        EACH (volume, &own->store_volumes)
            if (!strings_have(removal->volumes.items, *volume))
                vec_push_once(&removal->holders, *volume);
    }
    return true;
}

/* The folders that stay share their checkpoints' contents with those that have gone. */
static bool drop_unneeded_contents(const KeptProject *project, Error *err)
{
    const KeptFolder *staying = NULL;
    bool any_has_gone = false;
    AUTO_STORE store = {0};
    EACH (own, &project->folders) {
        any_has_gone |= own->is_chosen;
        if (!own->is_chosen && own->exists && file_exists(project_store(&own->folder, STORE_CHECKPOINTS)))
            staying = own;
    }
    if (any_has_gone)
        stores_remove_unused();
    return !any_has_gone || !staying ||
           (store_open(staying->folder.path, &store, err) && copies_trim_store(&store, TRIM_NOW, err));
}

static bool forget_chosen(const KeptProject *project, const Logs *logs, const Runs *reported, Error *err)
{
    if (goes_whole(project))
        conversations_forget(project->id);
    EACH (own, &project->folders) {
        EACH (log, logs)
            if (own->is_chosen && log_is_of(log, &own->folder) && log_is_complete(log))
                tree_remove(log->folder);
        EACH (run, reported)
            if (own->is_chosen && str_eq(run->record.origin, own->folder.origin))
                run_report_remove(run);
        if (own->is_chosen && !project_forget(&own->folder, err))
            return false;
    }
    return drop_unneeded_contents(project, err);
}

bool kept_remove_chosen(const Kept *kept, Error *err)
{
    const Engine *engine = &kept->launch->engine;
    Removal removal = {0};
    Child helper;
    vec_push(&removal.folders, "remove-stores");
    EACH (project, &kept->projects)
        if (!plan_removal(project, &removal, err))
            return false;
    if (!kept_check_unused(engine, &removal.volumes, err) ||
        !kept_run_helper(kept, &removal.holders, true, removal.folders.items, &helper, err))
        return false;
    volumes_distrust_all();
    if (!engine_remove_volumes(engine, &removal.volumes, err))
        return false;
    const Logs logs = logs_all();
    const Runs reported = runs_reported();
    EACH (project, &kept->projects)
        if (!forget_chosen(project, &logs, &reported, err))
            return false;
    return true;
}
