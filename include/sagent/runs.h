/* Run folders: one for each running sandbox, under the state folder. A run is alive for as long as
 * its lock is held, so a crash cannot leave one looking alive. */
#pragma once

#include "sagent/plan.h"

/* A run only moves forward, and may skip states. */
typedef enum {
    RUN_STARTING,  /* the engine makes the container, while the checkpoint is taken */
    RUN_PREPARING, /* the guest has the hand-over, and sets the sandbox up */
    RUN_RUNNING,   /* the agent runs. Only now can a shell or a terminal join, or a port be added */
    RUN_STOPPING,  /* it has been told to end, or sagent was killed */
    RUN_CLOSING,   /* nothing runs in it; the guard and the checkpoint are being finished */
    RUN_OVER,
} RunState;

enum { RUN_END_MS = 60000 /* how long a command waits for a run that is ending */ };

typedef struct {
    const char *folder;
    Json *record; /* what the sandbox is; out of the agent's reach */
    int lock;
    unsigned states_reached;   /* a bit for each state set by this process, in case the disk is full */
    bool container_may_remain; /* the engine hangs, so a later launch must remove the container */
    bool gate_is_gone;         /* the gate's container has ended by itself */
    bool is_abandoned;         /* it died a while ago, and a later command is closing it */
    const char *summary;       /* of what it changed; set by run_finish_protection */
} Run;
typedef LIST_OF(Run) Runs;

/* Creates the folder, takes its lock and writes its record. */
bool run_open(const PlanInput *in, const Plan *plan, Run *run, Error *err);

RunState run_state(const Run *run);
const char *run_state_name(RunState state);
bool run_has_been(const Run *run, RunState state);
void run_advance(Run *run, RunState state);

/* Waits until it is in that state or a later one. False when the time is up, or a signal has come. */
bool run_await(const Run *run, RunState state, int timeout_ms);

/* Sends a signal to the sagent that supervises it. False once the run is stopping. */
bool run_signal(const Run *run, int number);

const char *run_container(const Run *run);

/* Finishes the guard and the checkpoint, once. Nothing may be running in the sandbox any more. */
void run_finish_protection(Run *run);

/* Calls run_finish_protection, and removes the run's gate, channels and folder. */
void run_close(Run *run);

Runs runs_alive(void);
size_t runs_count_alive(void);

/* Those that can write to a folder, or to a part of it. */
Runs runs_writing(const char *folder);

/* The run's engine, with only the fields that are needed to call it. */
Engine run_engine(const Run *run);

/* Removes what dead runs left behind, containers included. Returns how many there were. */
size_t runs_sweep(void);
