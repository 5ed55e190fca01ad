/* The guard during a run. It watches every folder for new entries, and each file that git obeys for any change,
 * so that its work follows what has changed. What it cannot watch, it looks at on a timer.
 *
 * These come and go for as long as the run lasts, so they are not in the pool. */
#pragma once

#include <sys/queue.h>

#include "internal.h"

/* In order of urgency. */
typedef enum {
    QUEUE_TOP_REPOSITORIES,
    QUEUE_UNITS,
    QUEUE_CHANGED_FOLDERS,
    QUEUE_ROUNDS, /* the first walk, and the rounds of the timer */
    QUEUE_COUNT,
    NOT_QUEUED = QUEUE_COUNT
} QueueName;

/* A unit is what is checked together: a git folder, a `.git` that leads to one, a folder of hooks in a work
 * tree, or all that the baseline names.
 */
typedef enum { SPOT_FOLDER, SPOT_FILE, UNIT_REPOSITORY, UNIT_POINTER, UNIT_HOOKS, UNIT_NAMED } SpotKind;

typedef struct Spot Spot;
struct Spot {
    SpotKind kind;
    char *path;
    int id; /* in the watch, or -1 */
    ino_t inode;
    QueueName queue;
    TAILQ_ENTRY(Spot) in_queue, in_all;

    /* A folder. */
    bool needs_listing;
    int64_t changed_ns; /* when it was last listed; 0 if that must be done again */

    /* A file. */
    Spot *unit;
    int writers; /* see writers_open */
    Writers has_writers;

    /* A unit. */
    bool written_in_place;
    bool is_named; /* by the baseline or by a pointer, so it counts whatever it looks like */
    char *target;  /* of a pointer */
};
TAILQ_HEAD(Spots, Spot);

typedef struct {
    int watch;
    void *by_path, *by_id; /* trees of <search.h> */
    struct Spots folders, files, units, queues[QUEUE_COUNT];
    size_t watched_folders, most_watched;
    bool lost_a_watch; /* a spot has given its own to another */
    bool top_had_turn;
    QueueName turn;
} Map;

void map_start(Map *map, int watch);
Spot *map_find(const Map *map, SpotKind kind, const char *path);
Spot *map_find_id(const Map *map, int id);

/* The one that is there, or a new one. */
Spot *map_add(Map *map, SpotKind kind, const char *path);
void map_drop(Map *map, Spot *spot);
void map_drop_unit(Map *map, Spot *unit); /* with its files */

/* Watches what is at its path now. Its `id` tells whether that worked. */
void map_watch(Map *map, Spot *spot);
void map_unwatch(Map *map, Spot *spot);

/* It keeps its place if it is in a more urgent queue. */
void map_enqueue(Map *map, Spot *spot, QueueName queue);

/* The queue to serve next, or NOT_QUEUED if all are empty; and the first spot in a queue, or NULL. */
QueueName map_next_turn(Map *map);
Spot *map_take(Map *map, QueueName queue);

char *text_kept(const char *text);

struct Guard {
    const Baseline *baseline;
    Map map;
    Alarm alarm;
    bool has_pointers;
    int64_t most_descriptors;
    bool has_writers, has_unwatched;
    int64_t next_writers_ms, next_round_ms, round_ms; /* the last is the time spent on the current round */
};

bool is_at_top(const Guard *guard, const char *path);
void enqueue_unit(Guard *guard, Spot *unit);
Spot *named_unit(Guard *guard);
void add_repository(Guard *guard, const char *path, bool is_named);
void note_writers(Guard *guard, Spot *file);
void check_unit(Guard *guard, Spot *unit, SavedModes *modes);

Spot *repository_around(const Guard *guard, const char *folder);
void enqueue_units_behind(Guard *guard, const char *path);
void enqueue_listing(Guard *guard, Spot *folder, QueueName queue);
void look_at_folder(Guard *guard, Spot *spot, QueueName queue, SavedModes *modes);
