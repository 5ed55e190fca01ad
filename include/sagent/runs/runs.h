/* Run folders: one for each running sandbox, under the state folder. A run is alive for as long as
 * its lock is held, so a crash cannot leave one looking alive. */
#pragma once

#include "sagent/plan/plan.h"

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

/* The first is locked while the run lives, and the second while a terminal is attached. */
#define RUN_LOCK_FILE "lock"
#define RUN_ATTACHED_FILE "attached"

/* It appears once the gate's container runs. */
#define RUN_GATE_STARTED_FILE "gate-started"

/* What a run is, out of the agent's reach. src/runs/record.c says under which key each member is stored. */
typedef struct {
    bool is_read; /* false for one that is missing or damaged, whose members are all empty */
    const char *container, *agent, *workspace;
    const char *origin;  /* of the workspace: see ProjectFolder */
    const char *copy;    /* its name, or NULL */
    const char *command; /* the start of what was typed after the agent's name */
    int64_t started, started_ms;
    int64_t pid; /* of the sagent that supervises it */
    bool is_shell, is_probe, detached, is_interactive, keeps_terminal;

    const char *engine, *image;
    bool podman_cli, nested;
    const char *gate; /* its container, or NULL */
    bool gate_has_volume, unrouted;
    StrVec withheld; /* the variables that have a placeholder inside */

    StrVec writable, shared_folders; /* on the host */
    StrVec mount_points;             /* that it made in the workspace */
    StrVec root_helper;              /* the engine's options for one; empty on a rootless engine */
    const Json *confinement;         /* the settings that a joining shell compares */
    StrVec confined, secrets;        /* for its report: lines of text, and names */

    /* Only a report has these. */
    int64_t checkpoint;  /* the run's number in its folder, or 0 */
    int64_t ended_ms;    /* 0 until it has ended */
    const char *ending;  /* how, in words */
    const char *summary; /* of what it changed */
    const char *conversation;
} RunRecord;
RunRecord run_record_read(const char *path);
bool run_record_write(const RunRecord *record, const char *path, Error *err);
#define RUN_RECORD_FILE "run.json"

typedef struct {
    const char *folder;
    RunRecord record;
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

/* Whether a later sandbox runs under its id. It then becomes that one. */
bool run_follow_restart(Run *run);

bool run_is_attached(const Run *run);

/* Notes that the user has asked for its end, and tells whether they have. */
void run_note_stop(const Run *run);
bool run_was_stopped(const Run *run);

/* Sends a signal to the sagent that supervises it. False once the run is stopping. */
bool run_signal(const Run *run, int number);

/* Finishes the guard and the checkpoint, once. Nothing may be running in the sandbox any more. */
void run_finish_protection(Run *run);

/* Calls run_finish_protection, and removes the run's gate, channels and folder. */
void run_close(Run *run);

Runs runs_alive(void);
size_t runs_count_alive(void);

/* Those that can write to a folder, or to a part of it. */
Runs runs_writing(const char *folder);

/* The folders of runs that have died without closing. */
StrVec runs_dead(void);

/* Stops every process of these runs' sandboxes until the hold is released, or this process ends. */
typedef struct {
    LIST_OF(Child) holders; /* each lets go when its input closes */
    int keeper;             /* the same for the process that thaws what the engine has frozen; 0 for none */
    pid_t keeper_pid;
} Hold;
#define AUTO_HOLD __attribute__((cleanup(hold_release))) Hold
bool runs_hold(const Runs *runs, Hold *hold, Error *err);
void hold_release(Hold *hold);

/* Leaves a note that the agent's hooks give it at their next chance. */
void run_tell_agent(const Run *run, const char *text);

/* The run's engine, with only the fields that are needed to call it. */
Engine run_engine(const Run *run);

/* A run may end while the engine still clears its container away. The first gives a descriptor to hold until
 * that is done, and the second waits for all of those, so that no command sees such a container. */
int runs_begin_tidying(void);
void runs_await_tidying(void);

/* Removes what dead runs left behind, containers included. Returns how many there were. */
size_t runs_sweep(void);
