/* Turning events into checks. Each watch is set before the look that it guards, so nothing falls in between. */
#include "live.h"

#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"

enum {
    WRITER_PAUSE_MS = 5,     /* between looks at a file that someone has open for writing */
    SHORTEST_PAUSE_MS = 100, /* between the timer's rounds */
    PAUSE_PER_ROUND = 20     /* times its duration, so that a large tree costs little */
};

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
    AUTO_SAVED_MODES(modes);
    const int64_t started_ms = clock_ms();
    enqueue_what_is_timed(guard, started_ms);
    const QueueName queue = map_next_turn(&guard->map);
    if (queue == NOT_QUEUED)
        return pause_until_timed(guard, clock_ms());
    for (Spot *spot = NULL; (spot = map_take(&guard->map, queue));) {
        if (spot->kind == SPOT_FOLDER)
            look_at_folder(guard, spot, queue, &modes);
        else
            check_unit(guard, spot, &modes);
        if (clock_ms() != started_ms)
            break;
    }
    guard->alarm.busy_ms += clock_ms() - started_ms;
    if (queue == QUEUE_ROUNDS) {
        guard->round_ms += clock_ms() - started_ms;
        guard->next_round_ms = clock_ms() + SHORTEST_PAUSE_MS + guard->round_ms * PAUSE_PER_ROUND;
    }
    return 0;
}

void guard_check_known(Guard *guard)
{
    POOL_SCOPE;
    AUTO_SAVED_MODES(modes);
    for (Spot *unit = TAILQ_FIRST(&guard->map.units), *next = NULL; unit; unit = next) {
        next = TAILQ_NEXT(unit, in_all);
        check_unit(guard, unit, &modes);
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
