/* When a run must end. Each plant is in place for a moment before the guard takes it out, so a run that goes on
 * planting would get its command run in the end. Each fills a bucket that drains with time. */
#include <stdio.h>

#include "internal.h"
#include "sagent/base/hash.h"

typedef struct {
    int64_t holds, drains_in_ms; /* the time for one unit */
} Limits;

static const Limits for_all = {120, 250}, lately = {20, 1000}, in_run = {25, INT64_C(5) * 60 * 1000};

/* A script that sets several keys in a row can undo the guard's work by chance. So sightings of one plant in
 * quick succession weigh less than its coming back after a pause. */
enum { PAUSE_MS = 300, WEIGHT_ON_PURPOSE = 5 };

void alarm_raise(Alarm *alarm, const char *reason)
{
    if (!*alarm->reason)
        snprintf(alarm->reason, sizeof alarm->reason, "%s", reason);
}

/* The level is in milliseconds of draining. */
static bool overflows(Bucket *bucket, const Limits *limits, int64_t weight, int64_t now_ms)
{
    const int64_t left = bucket->level - (now_ms - bucket->at_ms);
    *bucket = (Bucket){(left > 0 ? left : 0) + weight * limits->drains_in_ms, now_ms};
    return bucket->level > (limits->holds - 1) * limits->drains_in_ms;
}

/* Its own place, or else that of the plant which has been quiet longest. */
static size_t place_of(Alarm *alarm, const char *id)
{
    size_t oldest = 0;
    for (size_t i = 0; i < COUNT(alarm->plants); i++) {
        if (str_eq(alarm->plants[i].id, id))
            return i;
        oldest = alarm->plants[i].seen_ms < alarm->plants[oldest].seen_ms ? i : oldest;
    }
    snprintf(alarm->plants[oldest].id, sizeof alarm->plants[oldest].id, "%s", id);
    alarm->plants[oldest].seen_ms = 0;
    alarm->plants[oldest].lately = alarm->plants[oldest].in_run = (Bucket){0};
    return oldest;
}

void alarm_count(Alarm *alarm, const char *what, PlantKind kind, int64_t now_ms)
{
    const size_t place = place_of(alarm, hash_short(what));
    const int64_t seen_ms = alarm->plants[place].seen_ms, idle_ms = now_ms - alarm->busy_ms;
    const bool is_back = !seen_ms || now_ms - seen_ms > PAUSE_MS;
    bool too_many = (kind != PLANT_ROUTINE || seen_ms) && overflows(&alarm->all, &for_all, 1, idle_ms);
    alarm->plants[place].seen_ms = now_ms;
    if (kind != PLANT_ROUTINE) {
        const int64_t weight = is_back || kind == PLANT_BY_HAND ? WEIGHT_ON_PURPOSE : 1;
        too_many |= overflows(&alarm->plants[place].lately, &lately, weight, idle_ms);
        too_many |= is_back && overflows(&alarm->plants[place].in_run, &in_run, 1, idle_ms);
    }
    if (too_many)
        alarm_raise(alarm, strf("it kept putting back what the guard takes out, last %s", what));
}
