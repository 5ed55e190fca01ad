/* Finding and measuring what is kept. */
#include "kept.h"

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"

bool kept_run_helper(const Kept *kept, const StrVec *volumes, bool writable, const char *const *command,
                     Child *ended, Error *err)
{
    StrVec argv = {0};
    vec_push(&argv, HELPER_PROGRAM);
    vec_extend(&argv, command);
    Helper helper = {
        .image = kept->image, .command = argv.items, .root_with = STRINGS("DAC_OVERRIDE", "FOWNER")};
    EACH (volume, volumes)
        PUSH(&helper.volumes, (HelperVolume){*volume, path_join(HELPER_VOLUMES, *volume), writable});
    *ended = (Child){0};
    return volumes->len == 0 ||
           ((kept->image || fail(err, "this needs the image, which is not built\nrun `sagent build` first")) &&
            engine_run_helper(&kept->launch->engine, &helper, ended, err));
}

/* A line of the helper's. */
typedef struct {
    const char *what, *volume, *folder, *value;
} Finding;
typedef LIST_OF(Finding) Findings;

static Findings measure(const Kept *kept)
{
    StrVec names = {0};
    Findings findings = {0};
    Child helper;
    EACH (each, &kept->volumes)
        vec_push(&names, each->volume.name);
    kept_run_helper(kept, &names, false, STRINGS("measure"), &helper, NULL);
    const StrVec lines = str_split(buf_text(&helper.out), "\n");
    EACH (line, &lines) {
        const StrVec words = str_split(*line, " ");
        if (words.len == 4)
            PUSH(&findings, (Finding){words.items[0], words.items[1], words.items[2], words.items[3]});
    }
    return findings;
}

static int64_t size_in(const Finding *finding)
{
    int64_t bytes = 0;
    return str_to_number(finding->value, INT64_MAX / 1024, &bytes) ? bytes : 0;
}

/* An agent names the folders in its volumes, so a store counts only in a volume that the folder has used. */
static const SizedVolume *volume_used_by(const Kept *kept, const char *name, const ProjectFolder *folder)
{
    EACH (each, &kept->volumes)
        if (str_eq(each->volume.name, name) &&
            (each->volume.project
                 ? str_eq(each->volume.project, folder->project)
                 : !each->volume.folder || str_eq(each->volume.folder, project_folder_key(folder))))
            return each;
    return NULL;
}

static void add_nested(const Kept *kept, const Findings *findings, KeptFolder *own)
{
    const char *key = project_folder_key(&own->folder);
    EACH (finding, findings) {
        const SizedVolume *in =
            str_eq(finding->folder, key) ? volume_used_by(kept, finding->volume, &own->folder) : NULL;
        if (in && str_eq(finding->what, "nested")) {
            vec_push_once(&own->nested_volumes, finding->value);
        } else if (in && !in->volume.folder) {
            vec_push_once(&own->store_volumes, finding->volume);
            own->size += size_in(finding);
            own->in_home += in->volume.project ? size_in(finding) : 0;
        }
    }
}

static KeptFolder describe_folder(const Kept *kept, const ProjectFolder *folder, const Findings *findings,
                                  KeptDetail detail)
{
    KeptFolder own = {*folder, project_folder_exists(folder), .copies = copies_of_folder(folder)};
    const StrVec stores = detail == KEPT_MEASURED ? project_stores(folder) : (StrVec){0};
    const char *key = project_folder_key(folder);
    EACH (store, &stores)
        own.size += tree_size(*store);
    own.size += stores.len > 0 ? store_contents_size(folder) : 0;
    EACH (each, &kept->volumes) {
        if (str_eq(each->volume.folder, key)) {
            PUSH(&own.volumes, *each);
            own.size += each->size > 0 ? each->size : 0;
        }
    }
    add_nested(kept, findings, &own);
    return own;
}

static KeptProject *project_with_id(Kept *kept, const char *id)
{
    EACH (project, &kept->projects)
        if (str_eq(project->id, id))
            return project;
    KeptProject project = {.id = id};
    EACH (each, &kept->volumes)
        if (str_eq(each->volume.project, id))
            PUSH(&project.volumes, *each);
    PUSH(&kept->projects, project);
    return &kept->projects.items[kept->projects.len - 1];
}

static bool has_folder(const ProjectFolders *folders, const char *project)
{
    EACH (folder, folders)
        if (str_eq(folder->project, project))
            return true;
    return false;
}

bool kept_find(Launch *launch, KeptDetail detail, Kept *kept, Error *err)
{
    StrVec names = {0};
    *kept = (Kept){.launch = launch};
    if (!engine_volumes(&launch->engine, &names, err))
        return false;
    const KnownVolumes known = volumes_known(&names, setting_text(&launch->settings, SET_VOLUME_SUFFIX));
    const ProjectFolders folders = project_folders();
    EACH (volume, &known)
        if (volume->has_suffix || has_folder(&folders, volume->project))
            PUSH(&kept->volumes, (SizedVolume){*volume, -1});
    if (kept->volumes.len > 0 && launch_find_image(launch, &(Error){0}) && launch->image.has_shared)
        kept->image = launch->image.shared_tag;
    const Findings findings = detail == KEPT_MEASURED ? measure(kept) : (Findings){0};
    EACH (finding, &findings)
        EACH (each, &kept->volumes)
            if (str_eq(finding->what, "volume") && str_eq(finding->volume, each->volume.name))
                each->size = size_in(finding);
    EACH (folder, &folders) {
        KeptProject *project = project_with_id(kept, folder->project);
        PUSH(&project->folders, describe_folder(kept, folder, &findings, detail));
    }
    return true;
}

int64_t kept_project_size(const KeptProject *project)
{
    int64_t size = 0;
    EACH (own, &project->folders)
        size += own->size - own->in_home;
    EACH (each, &project->volumes)
        size += each->size > 0 ? each->size : 0;
    return size;
}
