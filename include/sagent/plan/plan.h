/* The plan: everything that a sandbox will be given, as a plain value made by pure functions from
 * the settings and the facts. --dry-run, status, doctor, shell and the real run all read this one
 * plan, so they cannot disagree. */
#pragma once

#include "sagent/plan/facts.h"
#include "sagent/plan/ports.h"
#include "sagent/project/volumes.h"
#include "sagent/settings/settings.h"

typedef enum { DETACH_NEVER, DETACH_ON_HANGUP, DETACH_AT_ONCE } Detaching;

/* What the user asked to run, and under which names. */
typedef struct {
    const Agent *agent;
    const char *copy; /* its name, or NULL */
    bool shell;
    Detaching detaching;
    bool captured; /* doctor's probe: its output is collected, and it gets no input */
    StrVec args;
    StrVec options;      /* sagent's own, as they were typed */
    Overrides overrides; /* what they come to */
    bool is_restart;     /* an earlier sandbox had the same id */
    const char *run_id, *run_folder;
} Request;

/* MOUNT_MASK covers a path with something empty. MOUNT_BESIDE is a new, empty host folder that is mounted as
 * the workspace's parent, so that a worktree made next to the workspace is kept. */
typedef enum { MOUNT_FOLDER, MOUNT_VOLUME, MOUNT_MASK, MOUNT_GATE_VOLUME, MOUNT_BESIDE } MountKind;

typedef struct {
    MountKind kind;
    const char *source, *target;
    bool writable;
    const char *purpose; /* for people: "workspace", "drop folder" */
    Watch watch;
    bool is_internal; /* part of how sagent works, and nothing that the user would look for */
} Mount;

typedef struct {
    const char *path, *target;
} Link;
typedef LIST_OF(Link) Links;

/* A file that is copied into the run folder for the agent, or out of it afterwards. */
typedef struct {
    const char *on_host, *name, *folder;
    bool is_result;
} CarriedFile;

typedef struct {
    const char *name, *value;
    bool secret;
    bool ours;         /* made by sagent, so its value may stand on a command line */
    bool from_project; /* set by a project, so it must never reach the engine's CLI by its name */
} Variable;

/* An item of SAGENT_SECRETS. */
typedef struct {
    const char *name, *url;
    const char *value, *placeholder;
} HostSecret;

typedef struct {
    int64_t requested;
    int64_t effective; /* 0 when the engine will not enforce it */
} Limit;

/* Whose seccomp filter the sandbox has. */
typedef enum { FILTER_OURS, FILTER_ENGINES, FILTER_NONE } Filter;

typedef struct {
    Request request;
    const char *container, *workspace, *working_folder;
    /* `image` is for the gate and the helpers. */
    const char *image, *sandbox_image;
    StrVec command;
    bool terminal, attach_stdin, reads_terminal;
    bool direct_output;  /* its output and status come through the run's folder, and not the engine */
    bool keeps_terminal; /* dtach holds a terminal for the agent, to which the user attaches */

    const char *home, *config_folder; /* where the sandbox has the home folder and the agent's volume */
    const char *config_as_spelled;    /* the latter as the agent is told it, perhaps by way of a link */
    Links links;                      /* other paths that must lead to those two, or to a mount */
    VolumeSet volumes;
    LIST_OF(Mount) mounts;
    LIST_OF(CarriedFile) carried;
    bool tmp_is_tmpfs;
    LIST_OF(Variable) env;

    Limit memory, cpus, pids; /* bytes, thousandths of a CPU, tasks */
    bool nested;
    StrVec gpus; /* by their names in CDI */
    bool offline;
    const char *network; /* the engine's name for it */
    const char *runtime; /* "" for the engine's default */
    StrVec security_options;
    Filter filter;
    const char *filter_file; /* where the engine looks for ours; NULL for any other */
    StrVec syscalls;         /* the words of SAGENT_SYSCALLS in force, with what nested containers need */
    Forwarding forwarding;
    bool has_ssh_agent, has_editor;
    LIST_OF(EnginePort) engine_ports;
    LIST_OF(LocalServer) local_servers;
    StrVec host_names; /* NAME:ADDRESS, for its /etc/hosts */

    const char *gate;   /* the name of its container; NULL for none */
    Mount gate_sockets; /* what it shares with the sandbox */
    bool unrouted;      /* the gate is the only way out */
    CredentialsMode credentials;
    bool brokered; /* the gate holds gh's token */
    LIST_OF(HostSecret) secrets;
    Forwarding gate_forwarding; /* servers on this computer that the gate may reach */
    RawTargets raw_targets;
    LIST_OF(Provider) providers;
    LIST_OF(Variable) withheld;         /* the real values of the placeholders */
    const char *upstream, *no_upstream; /* the company's proxy, and its exceptions */

    StrVec notices, warnings; /* to print at start-up */
    StrVec said_once;         /* notices for the workspace's first launch only */
    StrVec said_once_for_engine;
} Plan;

/* What every step of planning reads. */
typedef struct {
    const Settings *settings;
    const Facts *facts;
    const Engine *engine;
} PlanInput;

/* Runs every step in sagent/plan/steps.h. A failed one does not stop the rest, so that status can show them. */
bool plan_make(const PlanInput *in, const Request *request, Plan *plan, Error *err);

/* The content of `filter_file`; and whether a word of SAGENT_SYSCALLS is in force. */
const char *plan_filter_text(const Plan *plan);
bool plan_allows_syscalls(const Plan *plan, const char *word);

/* The value that a variable will have inside, or NULL. */
const char *plan_variable(const Plan *plan, const char *name);

/* The name of a variable that signs the agent in, or NULL. */
const char *plan_agent_key(const Plan *plan);

/* Whether it lies within a mounted folder. If such a mount is lost, the host's files show in its place. */
bool plan_mount_is_inner(const Plan *plan, const Mount *mount);

/* The volume that holds its mount point, or NULL. */
const Mount *plan_volume_around(const Plan *plan, const Mount *mount);

/* Whether it is one of the host's folders of transcripts, which lie within the agent's volume. */
bool plan_mount_is_shared_folder(const Plan *plan, const Mount *mount);

VolumeSet volume_set(const Settings *settings, const ProjectFolder *folder);

/* Whether the path lies in a mount of that kind. */
bool plan_covers(const Plan *plan, const char *path, MountKind kind);

/* Whether a host path is visible in the sandbox; and the --mount option that would make it so. */
bool plan_shares_path(const Plan *plan, const char *path);
const char *mount_advice(const char *path, bool writable);

/* The end of a sentence that offers that option, or "" for a path that should not be mounted lightly. */
const char *plan_offer_mount(const PlanInput *in, const Plan *plan, const ResolvedPath *path, bool writable);

/* "8 GiB memory, 2 CPUs, 4096 tasks" */
const char *plan_limits_text(const Plan *plan);
const char *cpus_text(int64_t thousandths);
