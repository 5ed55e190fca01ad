/* The plan: everything that a sandbox will be given, as a plain value made by pure functions from
 * the settings and the facts. --dry-run, status, doctor, shell and the real run all read this one
 * plan, so they cannot disagree. */
#pragma once

#include "sagent/engine.h"
#include "sagent/file.h"
#include "sagent/os.h"
#include "sagent/settings.h"

typedef struct {
    ResolvedPath path;
    bool writable;
} WantedFolder;

/* A file or folder that one of the agent's options names. */
typedef struct {
    OptionUse use;
    ResolvedPath path;
} NamedPath;

/* What the guard looks for in a mounted folder. */
typedef enum {
    WATCH_NOTHING,
    WATCH_REPOSITORIES,
    WATCH_HOOK_COPY, /* the run's own copy of the folder that it covers */
    WATCH_ALL_FILES,
    WATCH_MEMORY /* the files in its `memory` */
} Watch;

/* A host folder that is mounted within the agent's configuration. */
typedef struct {
    ResolvedPath path;
    const char *target, *purpose;
    bool planted; /* reached through a link that an agent could have made */
    Watch watch;
} SharedFolder;

/* The worktrees that the agent makes for itself. `folder` is NULL when their transcripts are not shared. */
typedef struct {
    const char *folder;
    const char *transcripts, *prefix; /* the host's folder for all projects, and how their names start in it */
} AgentWorktrees;

/* A folder from which a repository takes a part of its data. */
typedef struct {
    const char *path, *part;
    bool writable;
} BorrowedFolder;

typedef struct {
    const char *root;             /* NULL outside a repository */
    const char *main_root;        /* differs in a linked worktree */
    bool out_of_reach;            /* the workspace is only a part of it */
    ResolvedPath git_folder;      /* one outside the workspace; `given` is NULL for none */
    const char *named_git_folder; /* by GIT_DIR, or NULL */
    const char *refused_git_folder;
    const char *git_folder_to_offer; /* what the user could mount in its place, or NULL */
    const char *common;              /* the git folder that all its worktrees share; NULL when out of reach */
    StrVec git_folders;              /* that one, and those of its submodules */
    LIST_OF(BorrowedFolder) borrowed;
    StrVec other_worktrees; /* the .git file of each */
    ResolvedPath dot_git;
    StrVec hook_folders;      /* those within a git folder */
    const char *hooks_path;   /* where core.hooksPath leads, or NULL */
    const char *hooks_in_use; /* that, or else the usual folder */
} Repository;

/* What a setting's pattern matches, relative to the workspace. */
typedef struct {
    const char *path;
    bool is_folder, tracked;
} Match;
typedef LIST_OF(Match) Matches;

typedef struct {
    const char *name, *store;
    const char *seed; /* what a new one starts as, or NULL */
    ResolvedPath place;
    const char *reason; /* why the host's cannot work inside; NULL when the user named it */
} PrivateFolder;

/* A variable that the agent's settings name. It is not trusted when an agent could have written them. */
typedef struct {
    const char *name, *file;
    bool trusted;
} NamedVariable;

/* A server for the model that the user's settings describe. `key_variable` may be NULL. */
typedef struct {
    const char *url, *key_variable;
    bool chosen;
} Provider;

/* A server on this computer's loopback that the agent is set up to use. */
typedef struct {
    const char *named_by, *url;
    enum {
        SERVER_OPTIONAL, /* such as for telemetry */
        SERVER_WANTED,   /* a hook's or a tool's */
        SERVER_PROXY,    /* it leads anywhere, so behind a gate only the gate may use it */
        SERVER_OF_MODEL  /* the user has chosen it, and nothing works without it, so its port is granted unasked
                          */
    } need;
} LocalServer;

typedef struct SetupSurvey SetupSurvey;
typedef struct {
    LIST_OF(NamedVariable) variables;
    LIST_OF(Provider) providers;
    LIST_OF(LocalServer) local_servers;
    bool unread;               /* some of the settings wait for the image's parser, so these are not all */
    const SetupSurvey *survey; /* the rest, which is src/hoststate's */
} SetupFacts;

/* What was found out about this computer. All paths are physical. */
typedef struct {
    User user;
    const char *home;
    const char *const *env;
    bool stdin_is_terminal, stdout_is_terminal;

    const char *time_zone;
    SetupFacts setup;
    bool has_server_settings; /* the host's agent has some from an organisation */

    const char *working_folder;
    Repository repository;
    const char *copy_tree; /* mounted in the workspace's place; NULL for none */
    const char *copy_git;  /* the same for a git folder outside it */
    Matches hidden, protected_paths;
    bool ignores_case; /* the file system that those are on; not looked at without patterns */
    LIST_OF(PrivateFolder) private_folders;
    LIST_OF(SharedFolder) shared_folders;
    AgentWorktrees agent_worktrees;
    ResolvedPath workspace;
    ResolvedPath drop; /* `given` is NULL for no folder */
    LIST_OF(WantedFolder) extra_mounts;
    LIST_OF(NamedPath) named_paths;
    bool files_set_permissions; /* a settings file among the arguments asks for permission checks */

    const char *config_folder, *state_folder, *cache_folder;
    ResolvedPath settings_file;
    LIST_OF(ResolvedPath) descriptions; /* the folder of the user's own agents, then each file in it */
    StrVec engine_sockets;
    EngineShares shares;
    const char *missing_device; /* one that nested containers need, or NULL */
} Facts;

/* Where the user's git can be asked for settings, without a `.git` that the agent wrote leading it astray. */
const char *repository_settings_folder(const Facts *facts);

typedef enum { DETACH_NEVER, DETACH_ON_HANGUP, DETACH_AT_ONCE } Detaching;

/* What the user asked to run, and under which names. */
typedef struct {
    const Agent *agent;
    const char *copy; /* its name, or NULL */
    bool shell;
    Detaching detaching;
    bool captured; /* our own probe: it gets none of our streams */
    StrVec args;
    StrVec options; /* sagent's own, as they were typed */
    const char *run_id, *run_folder;
} Request;

/* MOUNT_BESIDE is a new, empty folder of the host's in place of the one above the workspace. */
typedef enum { MOUNT_FOLDER, MOUNT_VOLUME, MOUNT_MASK, MOUNT_GATE_VOLUME, MOUNT_BESIDE } MountKind;

typedef struct {
    MountKind kind;
    const char *source, *target;
    bool writable;
    const char *purpose; /* for people: "workspace", "drop folder" */
    Watch watch;
    bool is_internal; /* part of how sagent works, and nothing that the user would look for */
} Mount;

/* A file that is copied into the run folder for the agent, or out of it afterwards. */
typedef struct {
    const char *on_host, *name, *folder;
    bool is_result;
} CarriedFile;

typedef struct {
    const char *name, *value;
    bool secret;
    bool ours;         /* made by sagent, so its value may stand on a command line */
    bool from_project; /* whatever its name, it must not act on the engine's CLI, which runs on the host */
} Variable;

typedef struct {
    int64_t requested;
    int64_t effective; /* 0 when the engine will not enforce it */
} Limit;

typedef enum {
    PORT_PUBLISHED,
    PORT_FOUND,  /* published because it began to listen */
    PORT_OF_HOST /* the other way: a server on this computer */
} PortKind;

typedef struct {
    int on_host, inside;
    PortKind kind;
} Port;
typedef LIST_OF(Port) Ports;

/* An ordinary user cannot listen on a port below 1024, but the engine can. It forwards that to `relay`, and the
 * guest forwards that to the port inside. */
typedef struct {
    Port port;
    int relay;
} EnginePort;

/* What one channel carries. */
typedef struct {
    Ports ports;
    bool publishes_all;
    const char *ssh_agent; /* its socket on this computer, or NULL */
} Crossings;

/* A server that clients reach through the gate without knowing of a proxy. */
typedef struct {
    const char *host, *address; /* inside, the name leads to the address, where a forwarder listens */
    int port;
} RawTarget;
typedef LIST_OF(RawTarget) RawTargets;

typedef struct {
    Request request;
    const char *container, *workspace, *working_folder;
    /* Filled in by the caller, once it knows which are there. The first is for the gate and the helpers. */
    const char *image, *sandbox_image;
    StrVec command;
    bool terminal, attach_stdin, reads_terminal;
    bool keeps_terminal; /* a detached run's, to which the user attaches */

    LIST_OF(Mount) mounts;
    LIST_OF(CarriedFile) carried;
    bool tmp_is_tmpfs;
    LIST_OF(Variable) env;

    Limit memory, cpus, pids; /* bytes, thousandths of a CPU, tasks */
    bool nested;
    bool offline;        /* by the user's choice, or so that a sign-out cannot revoke the host's token */
    const char *network; /* the engine's name for it */
    const char *runtime; /* "" for the engine's default */
    StrVec security_options;
    Crossings crossings;
    LIST_OF(EnginePort) engine_ports;
    LIST_OF(LocalServer) local_servers;
    StrVec host_names; /* NAME:ADDRESS, for its /etc/hosts */

    const char *gate;   /* the name of its container; NULL for none */
    Mount gate_sockets; /* what it shares with the sandbox */
    bool unrouted;      /* the gate is the only way out */
    bool brokered;
    Crossings gate_crossings; /* servers on this computer that the gate may reach */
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

Plan plan_begin(const PlanInput *in, const Request *request);

/* The steps, in the order that they must run. Each fails with the reason for a refusal. */
typedef bool PlanStep(const PlanInput *in, Plan *plan, Error *err);
PlanStep plan_security, plan_limits, plan_mounts, plan_workspace, plan_environment, plan_repository, plan_gate,
    plan_ports, plan_command;

/* For a shell that joins a sandbox, which has the rest of its variables already. */
void plan_joining_environment(const PlanInput *in, Plan *plan);

/* All of them. A failed step does not stop the later ones, so that status can show the rest. */
bool plan_make(const PlanInput *in, const Request *request, Plan *plan, Error *err);

/* The engine's command, ready to start: for a new sandbox, or to enter a running one. */
Child plan_run_command(const Plan *plan, const Engine *engine, const char *const *host_env);
Child plan_exec_command(const Plan *plan, const Engine *engine, const char *const *host_env,
                        const char *container);

Child plan_gate_command(const Plan *plan, const Engine *engine);

/* False for an entry of the allowlist that is not one name with a port of its own. */
bool raw_target_of(const char *entry, RawTarget *target);

void engine_ports_publish(const Plan *plan, StrVec *argv);

/* From a value that its setting has accepted. */
Port port_parse(const char *text, PortKind kind);
bool ports_clash(const Port *a, const Port *b);
bool crossings_any(const Crossings *crossings);

/* Says, by errno, why a port cannot be listened on. */
bool port_refuse(const Port *port, Error *err);

/* The port of a URL or an allowlist entry that names this computer's loopback, or 0. */
int loopback_port(const char *url);

/* Gives a variable a value of sagent's own making. */
void plan_set_variable(Plan *plan, const char *name, const char *value);

#define BROKER_PLACEHOLDER "sagent-placeholder-for-the-brokered-key"

/* gh and git take either, in this order. */
extern const char *const github_token_variables[];

/* A token that the host has for a server. */
typedef struct {
    const char *host, *token;
} HostToken;
typedef LIST_OF(HostToken) HostTokens;

/* The value that a variable will have inside, or NULL. */
const char *plan_variable(const Plan *plan, const char *name);

/* The name of a variable that signs the agent in, or NULL. */
const char *plan_agent_key(const Plan *plan);

/* Whether it lies within a mounted folder, whose files would show in its place. */
bool plan_mount_is_inner(const Plan *plan, const Mount *mount);

/* The folders in the home volumes that the engine makes, as root, in order to mount something. */
StrVec plan_folders_made_at_home(const Plan *plan);

/* Whether the path lies in a mount of that kind. */
bool plan_covers(const Plan *plan, const char *path, MountKind kind);

/* Whether a path lies in a mounted folder of the host's; and the option that would see to that. */
bool plan_shows(const Plan *plan, const char *path);
const char *mount_advice(const char *path, bool writable);

/* The value of a --mount option. */
const char *mount_option(const Mount *mount);

/* "8 GiB memory, 2 CPUs, 4096 tasks" */
const char *plan_limits_text(const Plan *plan);
const char *cpus_text(int64_t thousandths);

/* The run folder's layout: the first two are mounted, and the others serve as masks. */
#define RUN_SHARED "shared"
#define RUN_GATE "gate"
#define RUN_EMPTY_FOLDER "empty"
#define RUN_EMPTY_FILE "empty-file"
#define RUN_SHUT_FOLDER "shut"
#define RUN_SHUT_FILE "shut-file"
#define RUN_HOOKS "hooks" /* holds the copies of hooks folders */

/* In the state folder. It has each run's MOUNT_BESIDE, under the run's id. */
#define BESIDE_FOLDER "beside-1"

extern const char *const sandbox_capabilities[];
extern const Device nested_devices[2];
