/* A run is a series of steps. Each holds only what it changed, so a state is the run's first checkpoint with
 * the steps up to there. */
#pragma once

#include "sagent/checkpoint/rewrite.h"

/* A plain undo spares only the first kind. */
typedef enum {
    STEP_BY_OTHER,
    STEP_BY_AGENT,
    STEP_BY_BOTH, /* the agent's work, which cannot be told from what others did meanwhile */
    STEP_BY_UNDO, /* of a part of the same run */
} StepAuthor;
const char *step_author_name(StepAuthor by);

typedef struct {
    int64_t number; /* 0 for one that only refreshed git's index, which is not listed */
    int64_t first;  /* of those that thinning has merged into it; otherwise its own number */
    int64_t time_ms;
    StepAuthor by;
    const char *command;        /* the sandbox's own word for it; "" for none */
    const char *name;           /* of one that was made by hand, or NULL */
    const char *before, *after; /* the ids of the entries that it replaced, and of those that it made */
    int64_t bytes;              /* that it added to the store */
    Changes changes;
} Step;
typedef LIST_OF(Step) Steps;

/* Records what has changed since the run's last step. `step` says by whom, and gets its number if there was a
 * change or it has a name. Afterwards `store->has_grown` tells that older steps were thinned, and the store can
 * be trimmed. */
bool step_take(Store *store, const Checkpoint *run, Step *step, Error *err);

/* Gives the steps so far to someone else. */
void steps_disown(const Store *store, int64_t run);

/* The folders that the last step found, as paths on the disk. */
StrVec step_folders(const Store *store, const Checkpoint *run);

/* The recorded steps, without their changes. */
Steps steps_list(const Store *store, int64_t run);

/* With their changes. Whatever else leads from `before` to `after` comes last, as the run's record attributes
 * it. */
bool steps_load(Store *store, const Checkpoint *run, const Manifest *before, const Manifest *after,
                Steps *steps, Error *err);

/* The tree after the first `count` of them. */
Manifest steps_state(const Manifest *before, const Steps *steps, size_t count);

/* Plans to take back the agent's steps among `first` to `end`, or all of those if `of_anyone`, and to keep
 * every other change. `in.before` is the run's. */
bool undo_prepare_steps(Store *store, const Tree *tree, UndoInput in, const Steps *steps, size_t first,
                        size_t end, bool of_anyone, Undo *undo, Error *err);
