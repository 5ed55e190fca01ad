/* What the subcommands of `changes` share. */
#pragma once

#include "common.h"
#include "sagent/checkpoint/steps.h"
#include "sagent/copies/copies.h"
#include "sagent/runs/journal.h"

typedef struct {
    Launch launch;
    Tree tree;
    const char *subject; /* a run's number or a copy's name, or NULL */
    StrVec given_paths;  /* after -- */
    StrVec paths;        /* those as a manifest calls them, once review_name_paths has run */
    const char *part;    /* "--step N" or "--since N", or NULL */
    bool wants_steps;    /* so an undo or an apply is meant only if it is named */
    int64_t started_ms;
} Review;

/* The N of its `part`. */
const char *review_part_value(const Review *review);

/* Returns 0, or the status to exit with, having said why. */
int review_open(const Invocation *call, Review *review, Store *store);

bool review_name_paths(Review *review, const Tree *tree, Error *err);

/* The run that the subject names, or the latest that may have changed something; NULL for none. */
const Checkpoint *review_find_run(const Review *review, const Store *store, const Checkpoints *all);

/* Returns 0 for a run that has a checkpoint, and names the paths. Otherwise it says what is wrong, and returns
 * the status to exit with. */
int review_check_run(Review *review, const Checkpoints *all, const Checkpoint *run);

/* The workspace, with git's folders where they were when the run was recorded. */
Tree review_tree(const Review *review, const Checkpoint *run);

/* `after` is the present if the run's end was not recorded. */
bool review_load_run(const Review *review, Store *store, const Checkpoint *run, Snapshot *before,
                     Snapshot *after, Error *err);

/* A run's steps, and those of them that the review's `part` means: from `first` up to `end`. */
typedef struct {
    Steps steps;
    size_t first, end;
} Selection;
bool review_select_steps(const Review *review, Store *store, const Checkpoint *run, const Manifest *before,
                         const Manifest *after, Selection *selection, Error *err);

/* Whether the part is one step alone; and the name that it goes back to, or NULL. */
bool review_is_of_one_step(const Review *review);
const char *review_saved_name(const Review *review);

/* 0 for a sandbox that has no steps in this store. */
int64_t live_run_number(const Store *store, const Run *live);

/* Makes a step of a run that has steps in this store. Without a command, it is for what has changed so far, as
 * the run's own doing or not. */
bool take_step(Store *store, const Run *live, Step *step, Error *err);

/* "3", or "3-6" for several that were merged. */
const char *step_number_text(const Step *step);

/* The paths that a person would recognise among the changes. */
StrVec changed_paths(const Changes *changes);
const char *shown_name(const Changes *changes, const Change *change);
const Entry *shown_entry(const Change *change);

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

Command changes_show, changes_diff, changes_steps, changes_save, changes_list, changes_undo, changes_extract,
    changes_accept, changes_apply, changes_discard, changes_restore;
