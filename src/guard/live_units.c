/* Checking one unit while the run lasts, and watching the files that it is made of. */
#include "live.h"

#include <stdlib.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"

bool is_at_top(const Guard *guard, const char *path)
{
    return strings_have(guard->baseline->roots.items, path) ||
           strings_have(guard->baseline->roots.items, path_parent(path));
}

void enqueue_unit(Guard *guard, Spot *unit)
{
    if (unit)
        map_enqueue(&guard->map, unit, is_at_top(guard, unit->path) ? QUEUE_TOP_REPOSITORIES : QUEUE_UNITS);
}

Spot *named_unit(Guard *guard)
{
    return map_add(&guard->map, UNIT_NAMED, guard->baseline->workspace);
}

/* git also obeys the folder whose `worktrees` holds this one. */
void add_repository(Guard *guard, const char *path, bool is_named)
{
    if (!is_in_roots(guard->baseline, path))
        return;
    const bool is_new = !map_find(&guard->map, UNIT_REPOSITORY, path);
    Spot *unit = map_add(&guard->map, UNIT_REPOSITORY, path);
    unit->is_named |= is_named;
    if (is_new)
        enqueue_unit(guard, unit);
    if (is_new && str_eq(path_name(path_parent(path)), "worktrees"))
        add_repository(guard, path_parent(path_parent(path)), true);
}

void note_writers(Guard *guard, Spot *file)
{
    file->has_writers = file->id >= 0 ? writers_of(file->writers) : WRITERS_UNKNOWN;
    guard->has_writers |= file->has_writers == WRITERS_SOME;
    guard->has_unwatched |= file->has_writers == WRITERS_UNKNOWN;
}

/* The file itself is watched, since it may also have a name in another folder. */
static void watch_file(Guard *guard, const char *path, Spot *unit)
{
    struct stat info;
    const bool is_file = lstat(path, &info) == 0 && S_ISREG(info.st_mode);
    Spot *file = is_file ? map_add(&guard->map, SPOT_FILE, path) : map_find(&guard->map, SPOT_FILE, path);
    if (!is_file) {
        if (file)
            map_drop(&guard->map, file);
        return;
    }
    file->unit = unit;
    if (file->inode != info.st_ino || file->id < 0) {
        file->inode = info.st_ino;
        map_watch(&guard->map, file);
        fd_close(&file->writers);
        file->writers = writers_open(path);
        if (file->writers > guard->most_descriptors) /* the checks need the rest */
            fd_close(&file->writers);
    }
    note_writers(guard, file);
}

/* It is found again if it comes back. */
static bool is_gone(const Spot *unit, SavedModes *modes)
{
    const char *path = unit->kind == UNIT_POINTER ? path_parent(unit->path) : unit->path;
    AUTO_FD folder = folder_force_open(modes, path, X_OK);
    if (folder < 0)
        return errno_is_absence();
    return unit->kind == UNIT_POINTER ? !has_git_pointer(folder)
                                      : unit->kind == UNIT_REPOSITORY && !looks_like_git_folder(folder);
}

void check_unit(Guard *guard, Spot *unit, SavedModes *modes)
{
    if (unit->kind != UNIT_NAMED && !unit->is_named && is_gone(unit, modes)) {
        map_drop_unit(&guard->map, unit);
        return;
    }
    const Check check = {guard->baseline, &guard->alarm, unit->written_in_place};
    Items items = {0};
    unit->written_in_place = false;
    if (unit->kind == UNIT_REPOSITORY)
        add_repository_items(&items, unit->path, modes);
    else if (unit->kind == UNIT_HOOKS)
        add_unasked_hooks(&items, unit->path);
    else if (unit->kind == UNIT_NAMED)
        add_named_items(&items, guard->baseline, modes);
    else
        PUSH(&items, (Item){unit->path, ITEM_POINTER});
    EACH (item, &items) {
        watch_file(guard, item->path, unit);
        check_item(&check, item);
    }
    if (unit->kind == UNIT_POINTER) {
        free(unit->target);
        unit->target = text_kept(pointer_target(unit->path));
        if (!str_eq(unit->target, unit->path))
            add_repository(guard, unit->target, true);
    }
    if (unit->kind == UNIT_REPOSITORY && is_at_top(guard, unit->path))
        share_removed_settings(guard->baseline); /* another sandbox's guard may have been the faster one */
}
