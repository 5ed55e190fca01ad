/* Looking through one folder while the run lasts, for new folders to watch and new units to check. */
#include "live.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"

enum { CLOCK_TICK_NS = 20 * 1000 * 1000 };

/* Whether git looks for something that it obeys in a folder of this name, within a git folder. */
static bool may_be_part_of_git(const char *name)
{
    return strings_have(STRINGS("hooks", "objects", "info", "rebase-merge", "sequencer"), str_lower(name)) ||
           !text_is_ascii(name);
}

Spot *repository_around(const Guard *guard, const char *folder)
{
    for (int up = 0; up <= 2; up++, folder = path_parent(folder)) {
        Spot *unit = map_find(&guard->map, UNIT_REPOSITORY, folder);
        if (unit || !may_be_part_of_git(path_name(folder)))
            return unit;
    }
    return NULL;
}

static bool any_within(const StrVec *paths, const char *path)
{
    EACH (each, paths)
        if (path_within(*each, path) || str_eq(*each, path_parent(path)))
            return true;
    return false;
}

/* A new entry may be one of the things that git obeys by way of a path, or lie on the way to one. */
void enqueue_units_behind(Guard *guard, const char *path)
{
    const Baseline *baseline = guard->baseline;
    if (any_within(&baseline->includes, path) || any_within(&baseline->hook_folders, path) ||
        any_within(&baseline->named, path))
        enqueue_unit(guard, named_unit(guard));
    for (Spot *unit = guard->has_pointers ? TAILQ_FIRST(&guard->map.units) : NULL; unit;
         unit = TAILQ_NEXT(unit, in_all))
        if (unit->target && path_within(unit->target, path))
            enqueue_unit(guard, unit);
}

void enqueue_listing(Guard *guard, Spot *folder, QueueName queue)
{
    folder->needs_listing = true;
    map_enqueue(&guard->map, folder, queue);
}

static void lose_sight(Guard *guard, const char *path, const char *why)
{
    if (!strings_have(guard->baseline->unlisted.items, path))
        alarm_raise(&guard->alarm, strf("the guard cannot look through %s: %s", text_excerpt(path), why));
}

static size_t depth_of(const Guard *guard, const char *path)
{
    size_t depth = 0;
    for (; !strings_have(guard->baseline->roots.items, path) && !str_eq(path, "/"); path = path_parent(path))
        depth++;
    return depth;
}

static void list_folder(Guard *guard, Spot *spot, int folder, QueueName queue)
{
    AUTO_FD readable = folder_open_at(folder, ".");
    const FolderEntries entries = readable >= 0 ? folder_entries(readable) : (FolderEntries){0};
    if (errno != 0 && may_hide_something(spot->path))
        lose_sight(guard, spot->path, strerror(errno));
    EACH (entry, &entries) {
        struct stat info;
        const char *path = entry->is_folder ? path_join(spot->path, entry->name) : NULL;
        Spot *inner = path ? map_add(&guard->map, SPOT_FOLDER, path) : NULL;
        if (inner && (!inner->inode || fstatat(readable, entry->name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
                      info.st_ino != inner->inode))
            enqueue_listing(guard, inner, queue);
    }
    enqueue_units_behind(guard, spot->path);
}

/* Past the run's share of watches, only the folders that git reads get one. */
static void watch_folder(Guard *guard, Spot *spot, int folder)
{
    struct stat info = {0};
    if (spot->id >= 0 || guard->map.watched_folders < guard->map.most_watched ||
        repository_around(guard, spot->path))
        map_watch(&guard->map, spot);
    guard->has_unwatched |= spot->id < 0;
    fstat(folder, &info);
    spot->inode = info.st_ino;
    /* Another change within the same tick of the clock would leave its time as it is. */
    spot->changed_ns =
        clock_now_ms() * 1000000 - file_changed_ns(&info) > CLOCK_TICK_NS ? file_changed_ns(&info) : 0;
    spot->needs_listing = false;
}

static bool is_unchanged(const Spot *folder)
{
    struct stat info;
    return !folder->needs_listing && lstat(folder->path, &info) == 0 &&
           file_changed_ns(&info) == folder->changed_ns;
}

void look_at_folder(Guard *guard, Spot *spot, QueueName queue, SavedModes *modes)
{
    if (spot->id < 0 && is_unchanged(spot)) {
        guard->has_unwatched = true;
        return;
    }
    const bool lists = spot->needs_listing || spot->id < 0;
    AUTO_FD folder = folder_force_open(modes, spot->path, R_OK);
    if (folder < 0 && !errno_is_absence())
        lose_sight(guard, spot->path, strerror(errno));
    if (folder < 0) {
        map_drop(&guard->map, spot);
        return;
    }
    if (lists && depth_of(guard, spot->path) >= DEEPEST_FOLDER) {
        lose_sight(guard, spot->path, "it is nested too deeply");
        return;
    }
    if (lists)
        watch_folder(guard, spot, folder);
    if (faccessat(folder, ".", R_OK | X_OK, 0) !=
        0) { /* another user's; no event would tell when it opens up */
        map_unwatch(&guard->map, spot);
        guard->has_unwatched = true;
    }
    if (looks_like_git_folder(folder))
        add_repository(guard, spot->path, false);
    enqueue_unit(guard, repository_around(guard, spot->path));
    if (is_hooks_folder(guard->baseline, spot->path))
        enqueue_unit(guard, map_add(&guard->map, UNIT_HOOKS, spot->path));
    if (has_git_pointer(folder)) {
        guard->has_pointers = true;
        enqueue_unit(guard, map_add(&guard->map, UNIT_POINTER, path_join(spot->path, ".git")));
    }
    if (lists)
        list_folder(guard, spot, folder, queue);
}
