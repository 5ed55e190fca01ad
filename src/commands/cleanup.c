/* Removing leftovers. Nothing is forced, so the engine itself protects whatever is in use. */
#include "common.h"
#include "sagent/copies.h"
#include "sagent/places.h"
#include "sagent/runs.h"
#include "sagent/text.h"

/* The hash of every image that the settings call for: here, and for each agent and project section. */
static StrVec hashes_in_use(const Invocation *call)
{
    StrVec hashes = {0}, folders = settings_projects();
    vec_add(&folders, "/", place_working());
    EACH (folder, &folders) {
        EACH_IN_ARRAY (agent, agents) {
            Settings settings;
            Error ignored = {0};
            if (settings_load(agent, *folder, &call->overrides, &settings, &ignored))
                vec_extend(&hashes, image_hashes(&settings, user_current()).items);
        }
    }
    return hashes;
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
                !strings_have(keep->items, str_after(image->tag, strf("%s:", *repository))))
                *removed += engine_remove_image(engine, image->tag) && str_eq(*repository, IMAGE_REPOSITORY);
        }
    }
    return engine_prune_images(engine, owner, err);
}

/* A workspace that is gone keeps its checkpoints: they may be all that is left of it. */
static void compact_stores(void)
{
    const StrVec workspaces = stored_workspaces();
    EACH (workspace, &workspaces) {
        POOL_SCOPE;
        AUTO_STORE store = {0};
        Error err = {0};
        if (!store_open(*workspace, &store, &err) || !copies_trim_store(&store, TRIM_NOW, &err))
            report_problem(strf("the checkpoints of %s stay as they are", *workspace), &err);
    }
}

int command_cleanup(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    if (!image_describe(&launch.settings, user_current(), &launch.image, &err))
        return exit_with(EXIT_USAGE, &err);
    AUTO_FD lock = image_lock(&err); /* a build's unfinished images look like leftovers */
    if (lock < 0)
        return exit_with(EXIT_REFUSED, &err);
    const StrVec keep = hashes_in_use(call);
    const int64_t before = engine_disk_use(&launch.engine) + tree_size(place_state(""));
    const size_t runs = runs_sweep();
    compact_stores();
    size_t containers = 0, images = 0;
    if (!engine_remove_stopped(&launch.engine, &containers, &err) ||
        !remove_old_images(&launch.engine, &keep, &images, &err))
        return exit_with(EXIT_REFUSED, &err);
    const int64_t freed = before - engine_disk_use(&launch.engine) - tree_size(place_state(""));
    printf("removed %s, %s and %s; freed %s\n", text_count(images, "old image"),
           text_count(containers, "stopped container"), text_count(runs, "stale run folder"),
           text_bytes(freed > 0 ? freed : 0));
    return 0;
}
