/* Turning events into checks. Each watch is set before the look that it guards, so nothing falls in between. */
#include "live.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sagent/path.h"
#include "sagent/text.h"

enum {
    WRITER_PAUSE_MS = 5,     /* between looks at a file that someone has open for writing */
    SHORTEST_PAUSE_MS = 100, /* between the timer's rounds */
    PAUSE_PER_ROUND = 20,    /* times its duration, so that a large tree costs little */
    CLOCK_TICK_NS = 20 * 1000 * 1000
};

struct Guard {
    const Baseline *baseline;
    Map map;
    Alarm alarm;
    bool has_pointers;
    int64_t most_descriptors;
    bool has_writers, has_unwatched;
    int64_t next_writers_ms, next_round_ms, round_ms; /* the last is the time spent on the current round */
};

static bool is_at_top(const Guard *guard, const char *path)
{
    return strings_have(guard->baseline->roots.items, path) ||
           strings_have(guard->baseline->roots.items, path_parent(path));
}

static void enqueue_unit(Guard *guard, Spot *unit)
{
    if (unit)
        map_enqueue(&guard->map, unit, is_at_top(guard, unit->path) ? QUEUE_TOP_REPOSITORIES : QUEUE_UNITS);
}

static Spot *named_unit(Guard *guard)
{
    return map_add(&guard->map, UNIT_NAMED, guard->baseline->workspace);
}

/* git also obeys the folder whose `worktrees` holds this one. */
static void add_repository(Guard *guard, const char *path, bool is_named)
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

static void note_writers(Guard *guard, Spot *file)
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
static bool is_gone(const Spot *unit, Loans *loans)
{
    const char *path = unit->kind == UNIT_POINTER ? path_parent(unit->path) : unit->path;
    AUTO_FD folder = folder_borrow(loans, path, X_OK);
    if (folder < 0)
        return errno_is_absence();
    return unit->kind == UNIT_POINTER ? !has_git_pointer(folder)
                                      : unit->kind == UNIT_REPOSITORY && !looks_like_git_folder(folder);
}

static void check_unit(Guard *guard, Spot *unit, Loans *loans)
{
    if (unit->kind != UNIT_NAMED && !unit->is_named && is_gone(unit, loans)) {
        map_drop_unit(&guard->map, unit);
        return;
    }
    const Check check = {guard->baseline, &guard->alarm, unit->written_in_place};
    Items items = {0};
    unit->written_in_place = false;
    if (unit->kind == UNIT_REPOSITORY)
        add_repository_items(&items, unit->path, loans);
    else if (unit->kind == UNIT_HOOKS)
        add_unasked_hooks(&items, unit->path);
    else if (unit->kind == UNIT_NAMED)
        add_named_items(&items, guard->baseline, loans);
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

/* Whether git looks for something that it obeys in a folder of this name, within a git folder. */
static bool may_be_part_of_git(const char *name)
{
    return strings_have(STRINGS("hooks", "objects", "info", "rebase-merge", "sequencer"), str_lower(name)) ||
           !text_is_ascii(name);
}

static Spot *repository_around(const Guard *guard, const char *folder)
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
static void enqueue_units_behind(Guard *guard, const char *path)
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

static void enqueue_listing(Guard *guard, Spot *folder, QueueName queue)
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

static void look_at_folder(Guard *guard, Spot *spot, QueueName queue, Loans *loans)
{
    if (spot->id < 0 && is_unchanged(spot)) {
        guard->has_unwatched = true;
        return;
    }
    const bool lists = spot->needs_listing || spot->id < 0;
    AUTO_FD folder = folder_borrow(loans, spot->path, R_OK);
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

/* The repositories' own folders come first, ahead of the walk through the rest. */
static void enqueue_everything(Guard *guard)
{
    Spot *spot = NULL;
    EACH (root, &guard->baseline->roots)
        enqueue_listing(guard, map_add(&guard->map, SPOT_FOLDER, *root), QUEUE_ROUNDS);
    TAILQ_FOREACH (spot, &guard->map.folders, in_all)
        enqueue_listing(guard, spot, QUEUE_ROUNDS);
    TAILQ_FOREACH (spot, &guard->map.units, in_all) {
        enqueue_unit(guard, spot);
        EACH_STRING (part, spot->kind == UNIT_REPOSITORY ? STRINGS("", "hooks") : NULL) {
            Spot *folder = map_add(&guard->map, SPOT_FOLDER, path_tidy(path_join(spot->path, *part)));
            map_watch(&guard->map, folder);
            enqueue_listing(guard, folder, QUEUE_ROUNDS);
        }
    }
}

Guard *guard_begin(const Baseline *baseline, int watch)
{
    Guard *guard = pool_alloc(sizeof *guard);
    POOL_SCOPE;
    guard->baseline = baseline;
    guard->most_descriptors = sysconf(_SC_OPEN_MAX) / 2;
    map_start(&guard->map, watch);
    named_unit(guard);
    EACH (folder, &baseline->git_folders) {
        add_repository(guard, *folder, true);
        if (is_at_top(guard, *folder))
            check_prepare(baseline, *folder);
    }
    enqueue_everything(guard);
    return guard;
}

static void hear_of_file(Guard *guard, Spot *file, const WatchEvent *event)
{
    if (event->what == WATCH_OPENED) {
        note_writers(guard, file);
        return;
    }
    file->unit->written_in_place |= event->what == WATCH_WRITTEN;
    enqueue_unit(guard, file->unit);
    if (event->what == WATCH_ENDED || !file_exists(file->path))
        map_drop(&guard->map, file);
}

static void hear_of_folder(Guard *guard, Spot *folder, const WatchEvent *event)
{
    const char *entry = event->name ? path_join(folder->path, event->name) : NULL;
    if (event->what == WATCH_ENDED)
        map_unwatch(&guard->map, folder); /* another may be at its path by now */
    if (event->what == WATCH_NEW_FOLDER)
        enqueue_listing(guard, map_add(&guard->map, SPOT_FOLDER, entry), QUEUE_CHANGED_FOLDERS);
    if (entry)
        enqueue_units_behind(guard, entry);
    folder->needs_listing |= !entry;
    enqueue_unit(guard, repository_around(guard, folder->path));
    map_enqueue(&guard->map, folder, QUEUE_CHANGED_FOLDERS);
}

void guard_hear(Guard *guard, const WatchEvent *event)
{
    POOL_SCOPE;
    Spot *spot = map_find_id(&guard->map, event->id);
    if (event->what == WATCH_EVENTS_LOST)
        enqueue_everything(guard);
    else if (spot)
        (spot->kind == SPOT_FILE ? hear_of_file : hear_of_folder)(guard, spot, event);
}

static void enqueue_files_with(Guard *guard, Writers writers)
{
    Spot *file = NULL;
    TAILQ_FOREACH (file, &guard->map.files, in_all)
        if (file->has_writers == writers || (file->id < 0 && writers == WRITERS_UNKNOWN))
            map_enqueue(&guard->map, file->unit, writers == WRITERS_SOME ? QUEUE_UNITS : QUEUE_ROUNDS);
}

static void enqueue_what_is_timed(Guard *guard, int64_t now_ms)
{
    Spot *folder = NULL;
    if (guard->has_writers && now_ms >= guard->next_writers_ms) {
        guard->has_writers = false;
        guard->next_writers_ms = now_ms + WRITER_PAUSE_MS;
        enqueue_files_with(guard, WRITERS_SOME);
    }
    if (!(guard->has_unwatched || guard->map.lost_a_watch) || now_ms < guard->next_round_ms ||
        !TAILQ_EMPTY(&guard->map.queues[QUEUE_ROUNDS]))
        return;
    guard->has_unwatched = guard->map.lost_a_watch = false;
    guard->round_ms = 0;
    enqueue_files_with(guard, WRITERS_UNKNOWN);
    TAILQ_FOREACH (folder, &guard->map.folders, in_all)
        if (folder->id < 0)
            map_enqueue(&guard->map, folder, QUEUE_ROUNDS);
}

static int pause_until_timed(const Guard *guard, int64_t now_ms)
{
    const bool has_round = guard->has_unwatched || guard->map.lost_a_watch;
    const int64_t due_ms = guard->has_writers ? guard->next_writers_ms : guard->next_round_ms;
    return !guard->has_writers && !has_round ? -1 : due_ms > now_ms ? (int)(due_ms - now_ms) : 0;
}

/* It stops at the next tick of the clock, so that the caller can hear of anything more urgent. */
int guard_work(Guard *guard)
{
    POOL_SCOPE;
    AUTO_LOANS(loans);
    loans.journal = loans_journal(guard->baseline);
    const int64_t started_ms = clock_ms();
    enqueue_what_is_timed(guard, started_ms);
    const QueueName queue = map_next_turn(&guard->map);
    if (queue == NOT_QUEUED)
        return pause_until_timed(guard, clock_ms());
    for (Spot *spot = NULL; (spot = map_take(&guard->map, queue));) {
        if (spot->kind == SPOT_FOLDER)
            look_at_folder(guard, spot, queue, &loans);
        else
            check_unit(guard, spot, &loans);
        if (clock_ms() != started_ms)
            break;
    }
    if (queue == QUEUE_ROUNDS) {
        guard->round_ms += clock_ms() - started_ms;
        guard->next_round_ms = clock_ms() + SHORTEST_PAUSE_MS + guard->round_ms * PAUSE_PER_ROUND;
    }
    return 0;
}

void guard_check_known(Guard *guard)
{
    POOL_SCOPE;
    AUTO_LOANS(loans);
    for (Spot *unit = TAILQ_FIRST(&guard->map.units), *next = NULL; unit; unit = next) {
        next = TAILQ_NEXT(unit, in_all);
        check_unit(guard, unit, &loans);
    }
}

const char *guard_alarm(const Guard *guard)
{
    return *guard->alarm.reason ? guard->alarm.reason : NULL;
}

size_t guard_findings(const Guard *guard)
{
    return guard->alarm.findings;
}
