/* Run folders: one for each running sandbox, under the state folder. A run is alive for as long as
 * its lock is held, so a crash cannot leave one looking alive. */
#pragma once

#include "sagent/plan.h"

typedef struct {
    const char *folder;
    Json *record; /* what the sandbox is; out of the agent's reach */
    int lock;
    bool unfinished;     /* the engine hangs, so a later launch must remove the container */
    bool gate_is_gone;   /* its container, that is */
    bool is_abandoned;   /* it died a while ago, and a later command is closing it */
    const char *summary; /* of what it changed, once it is settled */
} Run;
typedef LIST_OF(Run) Runs;

/* Creates the folder, takes its lock and writes its record. */
bool run_open(const PlanInput *in, const Plan *plan, Run *run, Error *err);

/* From here on, a shell may join it. */
void run_mark_ready(const Run *run);
bool run_is_ready(const Run *run);

/* Finishes the guard and the checkpoint, once. Nothing may be running in the sandbox any more. */
void run_settle(Run *run);

/* Settles it, and removes all that it had. */
void run_close(Run *run);

Runs runs_alive(void);
size_t runs_count_alive(void);

/* Those that can write to a folder, or to a part of it. */
Runs runs_writing(const char *folder);

/* Enough of the engine that the run uses to call it. */
Engine run_engine(const Run *run);

/* Removes what dead runs left behind, containers included. Returns how many there were. */
size_t runs_sweep(void);
