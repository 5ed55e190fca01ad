/* The folders, files and units that the guard knows of, by path and by their number in the watch. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "live.h"

/* The process ends, and with it the run. */
static void *needed(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

char *text_kept(const char *text)
{
    return needed(strdup(text));
}

static int by_path(const void *a, const void *b)
{
    const Spot *first = a, *second = b;
    return first->kind != second->kind ? (int)first->kind - (int)second->kind
                                       : strcmp(first->path, second->path);
}

static int by_id(const void *a, const void *b)
{
    return ((const Spot *)a)->id - ((const Spot *)b)->id;
}

static Spot *found(void *node)
{
    return node ? *(Spot **)node : NULL;
}

static struct Spots *list_for(Map *map, SpotKind kind)
{
    return kind == SPOT_FOLDER ? &map->folders : kind == SPOT_FILE ? &map->files : &map->units;
}

void map_start(Map *map, int watch)
{
    *map = (Map){.watch = watch, .most_watched = watch_share()};
    TAILQ_INIT(&map->folders);
    TAILQ_INIT(&map->files);
    TAILQ_INIT(&map->units);
    EACH_IN_ARRAY (queue, map->queues)
        TAILQ_INIT(queue);
}

Spot *map_find(const Map *map, SpotKind kind, const char *path)
{
    return found(tfind(&(Spot){kind, .path = str_copy(path, strlen(path))}, &map->by_path, by_path));
}

Spot *map_find_id(const Map *map, int id)
{
    return found(tfind(&(Spot){.id = id}, &map->by_id, by_id));
}

Spot *map_add(Map *map, SpotKind kind, const char *path)
{
    Spot *spot = map_find(map, kind, path);
    if (spot)
        return spot;
    spot = needed(malloc(sizeof *spot));
    *spot = (Spot){kind, text_kept(path), .id = -1, .queue = NOT_QUEUED, .writers = -1};
    needed(tsearch(spot, &map->by_path, by_path));
    TAILQ_INSERT_TAIL(list_for(map, kind), spot, in_all);
    return spot;
}

static void forget_id(Map *map, Spot *spot)
{
    tdelete(spot, &map->by_id, by_id);
    map->watched_folders -= spot->kind == SPOT_FOLDER;
    spot->id = -1;
}

void map_unwatch(Map *map, Spot *spot)
{
    if (spot->id < 0)
        return;
    watch_remove(map->watch, spot->id);
    forget_id(map, spot);
}

void map_drop(Map *map, Spot *spot)
{
    map_unwatch(map, spot);
    if (spot->queue != NOT_QUEUED)
        TAILQ_REMOVE(&map->queues[spot->queue], spot, in_queue);
    TAILQ_REMOVE(list_for(map, spot->kind), spot, in_all);
    tdelete(spot, &map->by_path, by_path);
    fd_close(&spot->writers);
    free(spot->path);
    free(spot->target);
    free(spot);
}

void map_watch(Map *map, Spot *spot)
{
    const int id = (spot->kind == SPOT_FOLDER ? watch_add_folder : watch_add_file)(map->watch, spot->path);
    if (id == spot->id)
        return;
    map_unwatch(map, spot);
    /* Another has it if it was renamed, or has two names. That one is looked at again, and then goes or is
     * timed. */
    Spot *other = id >= 0 ? map_find_id(map, id) : NULL;
    if (other) {
        forget_id(map, other);
        other->changed_ns = 0;
        map->lost_a_watch = true;
    }
    spot->id = id;
    map->watched_folders += id >= 0 && spot->kind == SPOT_FOLDER;
    if (id >= 0)
        needed(tsearch(spot, &map->by_id, by_id));
}

void map_enqueue(Map *map, Spot *spot, QueueName queue)
{
    if (spot->queue <= queue)
        return;
    if (spot->queue != NOT_QUEUED)
        TAILQ_REMOVE(&map->queues[spot->queue], spot, in_queue);
    spot->queue = queue;
    TAILQ_INSERT_TAIL(&map->queues[queue], spot, in_queue);
}

/* The top repositories have every other turn, and the rest share the others, so no flood can starve any. */
QueueName map_next_turn(Map *map)
{
    map->top_had_turn = !map->top_had_turn && !TAILQ_EMPTY(&map->queues[QUEUE_TOP_REPOSITORIES]);
    for (int tries = 1; !map->top_had_turn && tries < QUEUE_COUNT; tries++) {
        map->turn = (QueueName)(map->turn % (QUEUE_COUNT - 1) + 1);
        if (!TAILQ_EMPTY(&map->queues[map->turn]))
            return map->turn;
    }
    return TAILQ_EMPTY(&map->queues[QUEUE_TOP_REPOSITORIES]) ? NOT_QUEUED : QUEUE_TOP_REPOSITORIES;
}

Spot *map_take(Map *map, QueueName queue)
{
    Spot *spot = TAILQ_FIRST(&map->queues[queue]);
    if (spot) {
        TAILQ_REMOVE(&map->queues[queue], spot, in_queue);
        spot->queue = NOT_QUEUED;
    }
    return spot;
}

void map_drop_unit(Map *map, Spot *unit)
{
    for (Spot *file = TAILQ_FIRST(&map->files), *next = NULL; file; file = next) {
        next = TAILQ_NEXT(file, in_all);
        if (file->unit == unit)
            map_drop(map, file);
    }
    map_drop(map, unit);
}
