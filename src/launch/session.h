/* One sandbox, from the moment that its run folder exists until it is gone. */
#pragma once

#include "sagent/checkpoint/steps.h"
#include "sagent/guard/guard.h"
#include "sagent/launch/detached.h"
#include "sagent/launch/launch.h"
#include "sagent/plan/broker.h"
#include "sagent/runs/journal.h"
#include "sagent/runs/runs.h"
#include "sagent/secrets/secrets.h"
#include "sagent/sys/spool.h"

enum { TOKEN_DIGITS = 16 };

/* The connections that the gate refused. Fixed in size, because the agent decides how many there are. */
typedef struct {
    size_t count;
    char hosts[120];
    bool more;
} Refusals;

/* The pipes to and from the reaper; see reaper.c. */
typedef struct {
    int orders, wakeups;
} Reaper;

/* Why a run ends. How far it has got is its RunState. */
typedef enum {
    ENDS_BY_ITSELF,
    ENDS_REFUSED, /* the guest has given up, and said why */
    ENDS_HUNG,    /* the engine never started it, and has stopped answering */
    ENDS_BY_FORCE /* it ignored a stop signal, and was removed */
} Ending;

/* Lets a few events through at once, and then one in a while. */
typedef struct {
    int64_t debt_ms, at_ms;
} Rate;

/* When the next step is taken. The agent's hooks ask for one; without them, a step follows when changes settle.
 */
typedef struct {
    int64_t checkpoint;        /* the run's number; 0 if it has no steps */
    int64_t ended_ms, took_ms; /* of the last look at the files */
    Rate rate;
    bool has_failed;
    bool is_continued;    /* its first steps are from before a restart */
    int watch;            /* tells of changes, or -1 */
    int64_t due_ms;       /* when to see if they have settled, or 0 */
    int64_t unsettled_ms; /* since when they have not */
    bool is_behind;       /* some of the agent's work is in no step yet */
} Stepper;

/* What the sandbox says that it is doing. Its texts outlive the request that brought them. */
typedef struct {
    ActivityKind kind;
    int64_t since_ms;
    bool has_hooks, is_asking;
    Buf calls;   /* a line for each that has begun and not ended */
    Buf command; /* the latest of them */
    Buf doing;
} Doings;

/* See output.c. */
typedef struct {
    int writers[2]; /* keep the FIFOs from ending before the sandbox has opened them */
    pid_t copier;
    int tidying; /* see runs_begin_tidying; -1 unless the engine has been left to it */
    int status;
} Output;

typedef struct {
    const Launch *launch;
    Run run;
    Output output;
    Child engine;        /* its CLI, attached to the sandbox */
    int shared, spool;   /* opened before the agent runs, so that it cannot swap them for links */
    int exit_watch;      /* readable once all the sandbox's processes are dead, or -1 */
    pid_t first_process; /* of the sandbox, when that is known too */
    bool is_guarded;
    int create_lock;      /* see engine_lock_creation */
    int64_t start_checks; /* how often the engine has been given more time to start it */
    Ending ending;
    NetworkSeat seat, gate_seat;
    Child gate;
    Buf *gate_input; /* kept, in case it must be started again */
    int gate_starts;
    bool gate_has_started, gate_has_ended; /* by its own word */
    enum { GATE_NONE, GATE_OPEN, GATE_DISMISSED } gate_state;
    const char *gate_failure; /* why it did not start, if the guest has not waited to say so */
    Refusals refusals;
    Buf hosts; /* a line for each that the journal has */
    Stepper stepper;
    Doings doings;
    Rate notifications, refusal_notifications, said_notifications,
        links; /* so that no kind crowds out another */
    int limit_counters[LIMIT_KIND_COUNT];
    bool limits_reached[LIMIT_KIND_COUNT];
    Reaper reaper;
    int slow_requests; /* see requests.c */
    char held_stderr[2000];
} Session;

/* Adds to the facts, after every path that is to be mounted or carried has been found. */
void other_names_find(Facts *facts);

RunRecord run_describe(const PlanInput *in, const Plan *plan);

/* Writes what the guest needs into the run folder. */
bool handover_write(const Session *session, Error *err);

/* The guest's first act is to take the hand-over. */
bool sandbox_has_started(const Session *session);

/* The agent's id for its conversation, or NULL. */
const char *conversation_id(const Session *session);

/* Serves the sandbox's requests and our signals until the engine's CLI ends. */
void supervise(Session *session);
void serve_requests(Session *session);

/* Whether less than `burst_ms` has been used ahead of the clock. A use is added to `debt_ms`. */
bool rate_allows(Rate *rate, int64_t burst_ms);

void activity_begin(Session *session);

/* Serves VERB_ACTIVITY, and answers it as soon as the agent may go on. */
void activity_hear(Session *session, const SpoolRequest *request);

/* Records what has changed, unless the sandbox asks too often. */
void stepper_take(Session *session, StepAuthor by, const char *command);
void stepper_disown(const Session *session); /* the steps so far were not the agent's */
void stepper_start_settling(Session *session);
void stepper_stop_settling(Session *session);

/* Takes a step if changes have settled. Returns the milliseconds until it is to be called again, or -1; and the
 * descriptor to wait on meanwhile. */
int stepper_serve(Session *session, int *watch);

/* Three may reach the desktop at once, and then one every few seconds. */
bool desktop_take_turn(Rate *rate);

/* Serves VERB_LINK. */
void link_hear(Session *session, const SpoolRequest *request);

/* A notification in sagent's own words, or in the sandbox's. */
void notify_user(Session *session, const char *what, const char *text);
void notify_of_refusal(Session *session, const char *target);
bool notify_for_sandbox(Session *session, const char *message, Error *err);
void notify_of_end(Session *session, bool has_failed);

/* Notes in the journal the limits that the sandbox has run into, where the kernel tells. */
void limits_watch(Session *session);
void limits_check(Session *session);
void limit_report(Session *session, LimitKind kind);

/* False when the launch is lent no sign-in. */
bool launch_owners(const Launch *launch, Owners *owners);

/* Forks the lender, which lives until the descriptor is closed. -1 when there is nothing to lend. */
int lender_start(const Launch *launch);

/* These do nothing without the plan's `direct_output`. The second returns once all of it is written. */
bool output_open(Session *session, Error *err);
bool output_finish(Session *session, Error *err);

/* Once every process is dead: whether the run can end without the engine. If so, call the second last of all.
 */
bool output_leave_engine(Session *session);
void output_await_engine_aside(Session *session);

static inline bool has_left_engine(const Session *session)
{
    return session->output.tidying >= 0;
}

/* Routes the CLI's stderr through us, and lets out what was held back. */
void stderr_relay_attach(Session *session);
void stderr_relay_release(Session *session);

/* Whether the agent must wait for it. Otherwise only the first connection does. */
bool gate_is_needed_first(const Plan *plan);

/* These do nothing for a plan with no gate. */
bool gate_start(Session *session, Error *err);
void gate_configure(const Session *session, const HostState *host);
void gate_serve(Session *session);
void gate_dismiss(Session *session);
void gate_stop(Session *session);

/* The first starts the guard and takes the checkpoint, before the agent can write. The second finishes both
 * once nothing runs in the sandbox any more, and returns a summary of the changes. */
bool protect_begin(Session *session, Error *err);
const char *protect_finish(const Run *run);

/* The state of the guard during a run. It lives in the reaper's process. */
typedef struct {
    const Run *run;
    int watch;         /* see watch_open */
    int orders;        /* the pipe from sagent */
    int baseline_lock; /* held during each check */
    Baseline baseline;
    Guard *guard; /* NULL while there is nothing to guard */
    pid_t first_process;
    int64_t next_kill_ms;
} Watcher;
void watcher_start(Watcher *watcher);

/* Makes some of the checks that are due. Returns the milliseconds until the next, or -1 if none is waiting. */
int watcher_serve(Watcher *watcher);

/* Kills the sandbox at once, because a protection has stopped working; and tells why that was done, or NULL.
 * `first_process` is from pidns_watch, or 0. */
void run_end_for_safety(const Run *run, pid_t first_process, const char *why);
const char *run_ended_for_safety(const Run *run);

/* The run's MOUNT_BESIDE folder. beside_tidy removes the mount points in it, and returns the names
 * of the rest. */
const char *beside_folder(const Run *run);
bool beside_open(const Plan *plan, Error *err);
StrVec beside_tidy(const Run *run);
void beside_report(const Run *run, const StrVec *left);

/* Moving what the agent's new worktrees have left in the volumes to the host. Prepare before the run, and move
 * after it. */
bool worktrees_prepare(const Launch *launch, Error *err);
void worktrees_move_transcripts(const Run *run);
void worktrees_move_from_home(const Run *run);

/* Checking for set-id files and edited hard links. The options are kept from before the run, for the check
 * after it. `recorded` is the closing snapshot of the workspace, or NULL. */
StrVec traces_helper_options(const PlanInput *in, const Plan *plan);
void traces_check(const Run *run, const Manifest *recorded);

/* Says once where links among these files, and the project's lists of packages, lead out of the sandbox. */
void outside_links_report(const Launch *launch, const Manifest *files);

/* Drops the checkpoint of a run that the engine would not start. */
void protect_drop_checkpoint(const Session *session);

/* The first gives the volumes to the agent's user, makes the mount points in them, and carries nested
 * containers over from the shared set. It does that before a start, unless an earlier launch has. The second is
 * for when the guest finds that the volumes have been replaced since, and the third for when a start has
 * failed. */
bool volumes_make_ready(const Launch *launch, Error *err);
bool give_volumes_to_agent(const Launch *launch, Error *err);
void volumes_distrust(const Launch *launch);
bool mount_is_file(const Mount *mount);

/* Serves VERB_TOOLCHAIN. */
bool toolchain_install(const Launch *launch, const char *request, Buf *answer, Error *err);

/* Forks a process that removes the sandbox if this one dies without reaper_dismiss. */
bool reaper_start(Session *session);
bool reaper_start_call(const Reaper *reaper, Child *call, Error *err);
void reaper_dismiss(Reaper *reaper);

typedef enum { ORDER_LEAVE, ORDER_GUARD, ORDER_STOP_GUARDING, ORDER_NOTE_CALL, ORDER_NOTE_SANDBOX } OrderKind;
typedef struct {
    OrderKind kind;
    pid_t process;
} Order;
void reaper_order(const Reaper *reaper, OrderKind kind);
void reaper_note(const Reaper *reaper, OrderKind kind, pid_t process);

/* Reads the reaper's wake-ups, and tells whether there were any. */
bool reaper_drain(Reaper *reaper);

/* Prints the lines that have not been said of this subject before; and notes that they now have been. */
void once_report(const char *subject, const StrVec *lines, const StrVec *except);
void once_remember(const char *subject, const StrVec *lines);
bool once_was_said(const char *subject, const char *line);

bool carried_take_in(const Session *session, Error *err);
bool carried_bring_out(const Session *session, Error *err);

/* The order, or NULL; and the launch that follows from it. */
const Json *restart_order(const Run *run);
bool restart_prepare(Launch *launch, const Json *order, const char *conversation, Error *err);

/* The line that the user types to go on with a conversation. */
const char *resume_command(const Launch *launch, const char *conversation);

/* In a terminal: what the run changed, and how to carry on. */
void farewell_report(const Session *session, const Outcome *outcome);

static inline bool agent_has_run(const Session *session)
{
    return run_has_been(&session->run, RUN_RUNNING);
}

/* What the guest needs for the project's pins and its SAGENT_SETUP. */
void project_hand_over(const Launch *launch, Handover *handover);

/* Refuses a SAGENT_DOCKERFILE that an agent could change. */
bool check_dockerfile_place(const Launch *launch, Error *err);

/* The Debian packages that the sandbox says it has installed. */
StrVec packages_installed(const Session *session);
