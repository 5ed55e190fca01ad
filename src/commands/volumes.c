/* What takes up disk space. */
#include "kept.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/runs/logs.h"
#include "sagent/sys/places.h"

typedef struct {
    Json *json;
    Table table;
} Listing;

static void add(Listing *listing, const char *group, const char *name, int64_t bytes, const char *holds)
{
    Json *entry = json_append_object(json_member(listing->json, group));
    json_set_string(entry, "name", name);
    json_set(entry, "size", bytes >= 0 ? cJSON_CreateNumber((double)bytes) : cJSON_CreateNull());
    json_set_string(entry, "holds", holds);
    table_row(&listing->table, name, bytes >= 0 ? text_bytes(bytes) : "?", holds);
}

static void add_folder(Listing *listing, const KeptFolder *own)
{
    const char *shown = path_shown(own->folder.path, place_home());
    const char *checkpoints = project_store(&own->folder, STORE_CHECKPOINTS);
    if (file_exists(checkpoints))
        add(listing, "folders", shown, tree_size(checkpoints) + store_contents_size(&own->folder),
            "checkpoints");
    EACH (copy, &own->copies)
        add(listing, "folders", shown, tree_size(copy->folder),
            strf("the copy %s%s", copy->name, copy->retired ? ", kept for a week" : ""));
}

static void add_kept(Listing *listing, const Kept *kept)
{
    const char *private_folders = project_stores_folder(STORE_PRIVATE);
    EACH (each, &kept->volumes)
        if (each->volume.has_suffix)
            add(listing, "volumes", each->volume.name, each->size, each->volume.kind.holds);
    EACH (project, &kept->projects)
        EACH (own, &project->folders)
            add_folder(listing, own);
    if (folder_has_entries(place_state(LOGS_FOLDER)))
        add(listing, "folders", "logs", tree_size(place_state(LOGS_FOLDER)), "the output of detached runs");
    if (folder_has_entries(place_state(REPORTS_FOLDER)))
        add(listing, "folders", "reports", tree_size(place_state(REPORTS_FOLDER)), "what each run did");
    if (file_exists(private_folders))
        add(listing, "folders", "SAGENT_PRIVATE_DIRS", tree_size(private_folders),
            "private folders of all projects");
}

int command_volumes(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    StoredImages images = {0};
    Kept kept;
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    if (!launch_find_image(&launch, &err) || !engine_images(&launch.engine, IMAGE_REPOSITORY, &images, &err) ||
        !kept_find(&launch, KEPT_MEASURED, &kept, &err))
        return exit_with(EXIT_REFUSED, &err);

    Listing listing = {.json = json_object()};
    EACH_STRING (group, STRINGS("images", "volumes", "folders"))
        json_set(listing.json, *group, json_array());
    table_row(&listing.table, "NAME", "SIZE", "HOLDS");
    EACH (image, &images)
        add(&listing, "images", image->tag, image->size,
            str_eq(image->tag, launch.image.tag) ? "the image for this folder"
                                                 : "another image; layers may be shared");
    add_kept(&listing, &kept);
    if (has_flag(call, "--json"))
        return print_json(listing.json);
    table_print(&listing.table, TABLE_HEADED);
    return 0;
}
