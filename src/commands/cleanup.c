/* Removing leftovers. Nothing is forced, so the engine itself protects whatever is in use. */
#include "kept.h"
#include "sagent/base/text.h"
#include "sagent/runs/runs.h"
#include "sagent/sys/places.h"

/* While what a project's settings call for cannot be built, the layers that it last ran on stay. */
static void add_project_tags(const Invocation *call, const Engine *engine, const char *folder,
                             const Agent *agent, StrVec *tags)
{
    Settings settings;
    Image image = {0};
    Error ignored = {0};
    const bool loaded = settings_load(agent, folder, &call->overrides, &settings, &ignored);
    if (loaded)
        vec_extend(tags, image_tags(&settings, agent, user_current()).items);
    const StrVec last = layers_last_used(folder, agent);
    if (last.len > 0 && (!loaded || !image_find(&settings, agent, user_current(), engine, &image, &ignored) ||
                         (image.has_shared && !image.present)))
        vec_extend(tags, last.items);
}

/* Every image that the settings call for: here, and for each agent, project section and project with layers. */
static StrVec tags_in_use(const Invocation *call, const Engine *engine)
{
    StrVec tags = {0}, folders = layers_sweep_projects();
    const Agents agents = agents_all(settings_agents_folder());
    vec_extend(&folders, settings_projects().items);
    vec_add(&folders, "/", place_working());
    EACH (folder, &folders)
        EACH (agent, &agents)
            add_project_tags(call, engine, *folder, agent, &tags);
    return tags;
}

static bool remove_old_images(const Engine *engine, const StrVec *keep, size_t *removed, Error *err)
{
    const char *owner = strf("%u", (unsigned)user_current().uid);
    EACH_STRING (repository, STRINGS(IMAGE_REPOSITORY, TOOLS_REPOSITORY)) {
        StoredImages images = {0};
        if (!engine_images(engine, *repository, &images, err))
            return false;
        EACH (image, &images) {
            /* Users who share a daemon each have their own images. */
            if (str_eq(image->owner, owner) &&
                !strings_have(keep->items, str_replace(image->tag, *repository, IMAGE_REPOSITORY)))
                *removed += engine_remove_image(engine, image->tag) && str_eq(*repository, IMAGE_REPOSITORY);
        }
    }
    return engine_prune_images(engine, owner, err);
}

static void compact_stores(const ProjectFolders *folders)
{
    stores_remove_unused();
    EACH (folder, folders) {
        POOL_SCOPE;
        AUTO_STORE store = {0};
        Error err = {0};
        if (project_folder_exists(folder) && file_exists(project_store(folder, STORE_CHECKPOINTS)) &&
            !(store_open(folder->path, &store, &err) && copies_trim_store(&store, TRIM_NOW, &err)))
            report_problem(strf("the checkpoints of %s stay as they are", folder->path), &err);
    }
}

static bool any_is_gone(const ProjectFolders *folders)
{
    EACH (folder, folders)
        if (!project_folder_exists(folder))
            return true;
    return false;
}

/* It may be all that is left of such a folder, so it goes only with a yes. A no is not a failure. */
static bool offer_what_is_left(Launch *launch, Error *err)
{
    Kept kept;
    if (!kept_find(launch, KEPT_MEASURED, &kept, err))
        return false;
    EACH (project, &kept.projects)
        EACH (own, &project->folders)
            own->is_chosen = !own->exists;
    report_notice("these folders are gone, moved or not mounted, and this is kept for them:\n%s",
                  strings_join(kept_describe_chosen(&kept).items, "\n"));
    if (report_confirm("Delete it?", NULL))
        return kept_remove_chosen(&kept, err);
    report_notice("it stays; `sagent projects remove ID` deletes one folder's");
    return true;
}

int command_cleanup(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    if (!launch_describe_image(&launch, &err))
        return exit_with(EXIT_USAGE, &err);
    AUTO_FD lock = image_lock(&err); /* a build's unfinished images look like leftovers */
    if (lock < 0)
        return exit_with(EXIT_REFUSED, &err);
    const StrVec keep = tags_in_use(call, &launch.engine);
    const int64_t before = engine_disk_use(&launch.engine) + tree_size(place_state(""));
    const size_t runs = runs_sweep();
    const ProjectFolders folders = project_folders();
    compact_stores(&folders);
    size_t containers = 0, images = 0;
    if (!engine_remove_stopped(&launch.engine, &containers, &err) ||
        !remove_old_images(&launch.engine, &keep, &images, &err))
        return exit_with(EXIT_REFUSED, &err);
    const int64_t freed = before - engine_disk_use(&launch.engine) - tree_size(place_state(""));
    printf("removed %s, %s and %s; freed %s\n", text_count(images, "old image"),
           text_count(containers, "stopped container"), text_count(runs, "stale run folder"),
           text_bytes(freed > 0 ? freed : 0));
    fflush(stdout);
    fd_close(&lock); /* other launches may build while the question waits */
    return !any_is_gone(&folders) || offer_what_is_left(&launch, &err) ? 0 : exit_with(EXIT_REFUSED, &err);
}
