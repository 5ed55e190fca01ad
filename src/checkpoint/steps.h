/* What taking steps and reading them share. */
#pragma once

#include "internal.h"
#include "sagent/checkpoint/steps.h"

/* A run's list of steps has a line of JSON for each. Its state is the manifest after the last, with stamps. */
const char *steps_path(const Store *store, int64_t run);
const char *steps_state_path(const Store *store, int64_t run);
const char *step_line(const Step *step);
bool steps_save(const Store *store, int64_t run, const Steps *steps, Error *err);

/* Whose these would be as one step. */
StepAuthor steps_author(const Step *steps, size_t count);

/* Fills in the changes of each. */
bool steps_read_changes(Store *store, Steps *steps, Error *err);

/* Stores its changes, and fills in `before` and `after`. */
bool step_store_changes(Store *store, Step *step, Error *err);

/* The changes of several steps as one. */
Changes steps_combined(const Step *steps, size_t count);

/* Transcripts and the drop folder change all the time, so only a run's checkpoints look at them. */
bool path_is_in_steps(const char *path);
