/* Run folders: one for each running sandbox, under the state folder. A run is alive for as long as
 * its lock is held, so a crash cannot leave one looking alive. */
#pragma once

#include "sagent/plan.h"

typedef struct {
    const char *folder;
    Json *record; /* what the sandbox is; out of the agent's reach */
    int lock;
} Run;
typedef LIST_OF(Run) Runs;

/* Creates the folder, takes its lock and writes its record. */
bool run_open(const PlanInput *in, const Plan *plan, Run *run, Error *err);

/* From here on, a shell may join it. */
void run_mark_ready(const Run *run);
bool run_is_ready(const Run *run);
/* Finishes the guard and the checkpoint, and removes all that the run had. Returns a summary of what it
 * changed. */
const char *run_close(Run *run);

Runs runs_alive(void);

/* Enough of the engine that the run uses to call it. */
Engine run_engine(const Run *run);

/* Removes what dead runs left behind, containers included. Returns how many there were. */
size_t runs_sweep(void);
