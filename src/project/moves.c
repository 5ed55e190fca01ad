/* Following folders that the user has moved. */
#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"

const char *project_path_now(const ProjectFolder *folder, const char *path)
{
    for (size_t i = 0; path && i + 1 < folder->moves.len && !path_within(path, folder->path); i += 2)
        path = path_rebase(path, folder->moves.items[i], folder->moves.items[i + 1]);
    return path;
}

/* A folder that goes back and forth adds nothing. */
static void add_move(ProjectFolder *folder, const char *from, const char *to)
{
    StrVec moves = {0};
    for (size_t i = 0; i + 1 < folder->moves.len; i += 2)
        if (!str_eq(folder->moves.items[i], from) || !str_eq(folder->moves.items[i + 1], to))
            vec_add(&moves, folder->moves.items[i], folder->moves.items[i + 1]);
    vec_add(&moves, from, to);
    folder->moves = moves;
}

/* The project's other folders have stored paths in this one: that of its git folder, for example. */
static void move(ProjectFolders *all, ProjectFolder *folder, const char *to)
{
    const char *from = folder->path;
    if (was_writable(from))
        writable_remember(to);
    folder->path = to;
    EACH (other, all) {
        if (str_eq(other->project, folder->project)) {
            add_move(other, from, to);
            record_write(other, NULL);
        }
    }
}

/* Whatever was renamed may lie above the folder, and so have taken others along. */
static const char *place_after_same_move(const ProjectFolder *other, const char *from, const char *to)
{
    for (;; from = path_parent(from), to = path_parent(to)) {
        if (path_within(other->path, from) && folder_is_at(other, path_rebase(other->path, from, to)))
            return path_rebase(other->path, from, to);
        if (!str_eq(path_name(from), path_name(to)) || str_eq(from, to))
            return NULL;
    }
}

void moves_note(ProjectFolder *folder, const char *path)
{
    ProjectFolders all = records_all();
    const char *from = folder->path;
    EACH (each, &all) {
        const bool is_this = str_eq(each->identity, folder->identity);
        const char *to = is_this                       ? path
                         : project_folder_exists(each) ? NULL
                                                       : place_after_same_move(each, from, path);
        if (to)
            move(&all, each, to);
    }
    EACH (each, &all)
        if (str_eq(each->identity, folder->identity))
            *folder = *each;
}

void moves_look_for(ProjectFolder *folder)
{
    const char *parent = path_parent(folder->path);
    const StrVec names = folder_list(parent);
    EACH (name, &names) {
        if (folder_is_at(folder, path_join(parent, *name))) {
            moves_note(folder, path_join(parent, *name));
            return;
        }
    }
}
