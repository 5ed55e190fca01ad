/* What takes up disk space. */
#include "sagent/volumes.h"
#include "common.h"
#include "sagent/copies.h"
#include "sagent/file.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/sandbox.h"
#include "sagent/text.h"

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

/* A container measures them: their files may be in a VM, or belong to other users. */
static StrVec measure(const Engine *engine, const char *image, const StrVec *volumes)
{
    Helper helper = {.image = image,
                     .command = STRINGS("du", "--block-size=1", "--max-depth=1", HELPER_VOLUMES),
                     .root_with = STRINGS("DAC_OVERRIDE")};
    EACH (volume, volumes)
        PUSH(&helper.volumes, (HelperVolume){*volume, path_join(HELPER_VOLUMES, *volume), .writable = false});
    Child du;
    engine_run_helper(engine, &helper, &du, NULL); /* it also fails when a file vanishes as it counts */
    return str_split(buf_text(&du.out), "\n");
}

static int64_t size_in(const StrVec *lines, const char *volume)
{
    int64_t bytes = 0;
    EACH (line, lines)
        if (str_ends(*line, strf("/%s", volume)) && str_to_number(str_before(*line, "\t"), INT64_MAX, &bytes))
            return bytes;
    return -1;
}

static void add_folders(Listing *listing)
{
    const StrVec workspaces = stored_workspaces();
    EACH (workspace, &workspaces) {
        const char *shown = path_shown(*workspace, place_home());
        const Copies copies = copies_of(*workspace);
        add(listing, "folders", shown, tree_size(store_folder(*workspace)), "checkpoints");
        EACH (copy, &copies)
            add(listing, "folders", shown, tree_size(copy->folder),
                strf("the copy %s%s", copy->name, copy->retired ? ", kept for a week" : ""));
    }
    if (file_exists(place_state(PRIVATE_FOLDER)))
        add(listing, "folders", "SAGENT_PRIVATE_DIRS", tree_size(place_state(PRIVATE_FOLDER)),
            "private folders of all projects");
}

int command_volumes(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    StoredImages images = {0};
    StrVec volumes = {0}, sizes = {0};
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    if (!launch_find_image(&launch, &err) || !engine_images(&launch.engine, IMAGE_REPOSITORY, &images, &err) ||
        !list_our_volumes(&launch, &volumes, &err))
        return exit_with(EXIT_REFUSED, &err);

    Listing listing = {.json = json_object()};
    EACH_STRING (group, STRINGS("images", "volumes", "folders"))
        json_set(listing.json, *group, json_array());
    table_row(&listing.table, "NAME", "SIZE", "HOLDS");
    EACH (image, &images)
        add(&listing, "images", image->tag, image->size,
            str_eq(image->tag, launch.image.tag) ? "the image for this folder"
                                                 : "another image; layers may be shared");
    if (volumes.len > 0 && images.len > 0)
        sizes =
            measure(&launch.engine, launch.image.present ? launch.image.tag : images.items[0].tag, &volumes);
    EACH (volume, &volumes)
        add(&listing, "volumes", *volume, size_in(&sizes, *volume),
            volume_kind_of(*volume, setting_text(&launch.settings, SET_VOLUME_SUFFIX))->holds);
    add_folders(&listing);
    if (has_flag(call, "--json"))
        return print_json(listing.json);
    table_print(&listing.table, TABLE_HEADED);
    return 0;
}
