/* The layers that each project last ran on, so that a clean-up keeps them. */
#include <string.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

#define USED_FOLDER "layers-1"

static const char *record_of(const char *folder, const Agent *agent)
{
    return place_state(path_join(USED_FOLDER, hash_short(strf("%s\n%s", agent->name, folder))));
}

/* A record has the tags on its first line. The rest is the folder, whose name may hold anything. */
void layers_note_use(const char *folder, const Agent *agent, const Image *image)
{
    StrVec tags = {0};
    EACH (layer, &image->layers)
        vec_push(&tags, layer->tag);
    if (folder && tags.len > 0)
        file_ensure(record_of(folder, agent), strf("%s\n%s", strings_join(tags.items, " "), folder), NULL);
}

StrVec layers_last_used(const char *folder, const Agent *agent)
{
    return str_split(str_before(file_text(record_of(folder, agent)), "\n"), " ");
}

StrVec layers_sweep_projects(void)
{
    StrVec folders = {0};
    const StrVec names = folder_list(place_state(USED_FOLDER));
    EACH (name, &names) {
        const char *record = place_state(path_join(USED_FOLDER, *name));
        const char *end = strchr(file_text(record), '\n');
        if (end && file_is_folder(end + 1))
            vec_push_once(&folders, end + 1);
        else
            tree_remove(record);
    }
    return folders;
}
