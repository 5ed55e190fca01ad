/* What the subcommands of `changes` share. */
#pragma once

#include "common.h"
#include "sagent/copies.h"

typedef struct {
    Launch launch;
    Tree tree;
    const char *subject; /* a run's number or a copy's name, or NULL */
    StrVec given_paths;  /* after -- */
    StrVec paths;        /* those as a manifest calls them, once review_name_paths has run */
    int64_t started_ms;
} Review;

/* Returns 0, or the status to exit with, having said why. */
int review_open(const Invocation *call, Review *review, Store *store);

bool review_name_paths(Review *review, const Tree *tree, Error *err);

/* The run that the subject names, or the latest that may have changed something; NULL for none. */
const Checkpoint *review_find_run(const Review *review, const Checkpoints *all);

/* Returns 0 for a run that has a checkpoint, and names the paths. Otherwise it says what is wrong, and returns
 * the status to exit with. */
int review_check_run(Review *review, const Checkpoints *all, const Checkpoint *run);

/* The workspace, with git's folders where they were when the run was recorded. */
Tree review_tree(const Review *review, const Checkpoint *run);

/* `after` is the present if the run's end was not recorded. */
bool review_load_run(const Review *review, Store *store, const Checkpoint *run, Snapshot *before,
                     Snapshot *after, Error *err);

/* Warns if the record may include changes that the run did not make. */
void warn_of_foreign_changes(const Checkpoint *run);

/* "claude", "undo of 3" */
const char *run_author_text(const Checkpoint *run);

/* "2 added", "none", "has not ended" */
const char *run_outcome_text(const Checkpoint *run);

/* Refuses while a sandbox can write a folder. `called` is how the message calls it. */
bool check_no_writer(const char *folder, const char *called, Error *err);

/* Prints a heading and the first few of the paths; nothing when there are none. */
void list_paths(const char *heading, const StrVec *paths);

/* Marks an undo or an apply as finished. Print the result first: a kill before this leaves it to
 * be run again. */
void review_end(Store *store, Checkpoint *record);

/* After a command that has added to the store. */
void review_tidy(Store *store);

Command changes_show, changes_diff, changes_list, changes_undo, changes_extract, changes_accept, changes_apply,
    changes_discard, changes_restore;
