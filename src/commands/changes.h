/* What the subcommands of `changes` share. */
#pragma once

#include "common.h"
#include "sagent/checkpoint.h"

typedef struct {
    Launch launch;
    const char *workspace;
    const char *subject; /* a run's number or a copy's name, or NULL */
    StrVec paths;        /* after --, relative to the workspace */
} Review;

/* Returns 0, or the status to exit with, having said why. */
int review_open(const Invocation *call, Review *review, Store *store);

/* The run that the subject names, or the latest that changed something. `after` is the present if it has not
 * ended. */
bool review_load_run(const Review *review, const Store *store, Checkpoint *run, Snapshot *before,
                     Snapshot *after, Error *err);

/* Refuses while a sandbox can write the workspace or, given its name, a copy. */
bool check_no_writer(const char *workspace, const char *copy, Error *err);

/* Prints a heading and the first few of the paths; nothing when there are none. */
void list_paths(const char *heading, const StrVec *paths);

Command changes_undo, changes_accept, changes_apply, changes_discard;
