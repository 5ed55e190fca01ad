/* Docker and Podman. How they differ ends in this folder. */
#pragma once

#include "sagent/base/json.h"
#include "sagent/sys/child.h"

/* How containers that have the open network are kept from one another. */
typedef enum {
    NETWORKS_ONE,    /* Docker: one bridge, whose firewall drops what its containers send each other */
    NETWORKS_LEASED, /* Podman as root, which has no such option: an isolated bridge for each, used again later
                      */
    NETWORKS_PASTA,  /* rootless Podman: no bridge, but a network stack for each */
    NETWORKS_SLIRP,  /* the same, with the older program */
    NETWORKS_SHARED, /* they are not, by the user's choice */
} Networks;

typedef struct {
    const char *program;
    bool podman_cli; /* whatever its name; the server may be Podman without this */
    int timeout_ms;
    const char *cache; /* where its replies are kept; NULL when it is always asked */
    bool recalled;     /* the fields below were read from that cache */

    const char *title;    /* "Docker 28.1", "rootless Podman 5.4" */
    const char *endpoint; /* "" for a Podman with no service */
    const char *socket;   /* NULL unless the endpoint is a Unix socket */
    const char *hostname;
    const char *storage;
    const char *context; /* of the docker CLI; NULL when it names none */
    bool is_podman, rootless, remaps_users;
    bool loses_exit_status; /* of a container that is removed on exit */
    bool shares_kernel;     /* runs right here, not in a VM or on another computer */

    int64_t cpus, memory; /* 0 when it reports none */
    bool limits_memory, limits_swap, limits_cpu, limits_pids;
    bool has_apparmor;
    bool is_snap;
    bool compresses_builds;   /* buildx with the containerd store, which keeps a packed copy of each layer */
    const char *host_address; /* of this computer, for a container; NULL when the engine names it by itself */
    Networks networks;
    bool filters_ipv6;
    bool needs_create_lock; /* see engine_lock_creation */
    int64_t mapped_ids;     /* of a rootless Podman */

    StrVec cdi_folders;          /* where it looks for descriptions of devices; empty without CDI */
    StrVec cdi_devices;          /* those that it has found there, if it tells */
    StrVec runtimes;             /* those it knows; empty when it takes any */
    const char *default_runtime; /* set only where its own default cannot work */
    int64_t most_files;          /* the hard limit on open files that it inherits from us, or -1 */
    StrVec run_flags;            /* what every container needs on this engine */
} Engine;

/* `choice` is docker, podman, a path, or "" to try both. Fails when none answers. */
typedef enum { ASK_ENGINE, TRUST_CACHE } Freshness;
bool engine_find(const char *choice, int timeout_ms, Freshness freshness, Engine *engine, Error *err);

/* A cached reply, or "". With none cached, `*lock` is taken, so that launches at the same moment wait for one
 * answer. The caller asks the engine, passes the reply to engine_remember, and closes the lock. */
const char *engine_recall(const Engine *engine, const char *topic, int *lock);
void engine_remember(const Engine *engine, const char *topic, const char *reply);
void engine_forget(Engine *engine);
void engine_forget_all(void);

/* Fills in what an `info` reply tells. `endpoint` must be set first. */
bool engine_read_info(const char *reply, Engine *engine, Error *err);

/* Refuses an engine on which files would not keep their owner, or commands their exit status. */
bool engine_check_usable(const Engine *engine, Error *err);

/* Where the engine can see this computer's folders. */
typedef struct {
    bool restricted;
    StrVec folders;
    const char *who, *fix;
} EngineShares;
EngineShares engine_shares(const Engine *engine);

/* The engine sockets that exist on this computer, as physical paths. `engine` may be zeroed. */
StrVec engine_sockets(const Engine *engine);

/* Old Podman deadlocks when it creates two containers at once. Call this before creating one with several
 * volumes, and close `lock` once it exists. On other engines it does nothing. */
bool engine_lock_creation(const Engine *engine, int *lock, Error *err);

/* The first words of `run` and `exec`, to which the plan adds the rest. `runtime` may be "". */
Child engine_begin_run(const Engine *engine, const char *runtime);
Child engine_begin_exec(const Engine *engine);

/* The value of --network for the open network. */
const char *engine_network(const Engine *engine);

/* A container's place on one of sagent's networks. Valid when zeroed. */
typedef struct {
    const char *network; /* NULL when it needs none */
    int lease;
} NetworkSeat;

/* Call this before starting a `run`, and leave once it has ended. If the command names engine_network, this
 * makes that network, checks with `image` that the engine enforces it, and completes the command. With all of
 * that known from an earlier launch, the engine is not called. */
bool engine_join_network(const Engine *engine, const char *image, Child *run, NetworkSeat *seat, Error *err);
void engine_leave_network(NetworkSeat *seat);

/* Whether a container did not start because its network was gone or taken. The next join then does better. */
bool engine_network_failed(const Engine *engine, const NetworkSeat *seat, const char *complaint);
enum { MOST_NETWORK_TRIES = 10 };

/* Whether it can be given a seccomp filter; and the value of --security-opt that names one. */
bool engine_takes_filter(const Engine *engine);
const char *engine_filter_option(const char *path);

/* Call this just before starting a `run` with that option, and close `held` afterwards. `path` must be in a
 * folder that the engine can mount. */
bool engine_supply_filter(const Engine *engine, const char *path, const char *text, Child *run, int *held,
                          Error *err);

/* The value of a --mount option. */
const char *engine_bind_option(const char *source, const char *target, bool writable);

typedef struct {
    const char *path, *number; /* of a character device, as MAJOR:MINOR */
} Device;
void engine_add_device(const Engine *engine, const Device *device, StrVec *argv);

/* The kind of GPU that CDI describes to the engine, such as "nvidia.com/gpu"; or NULL. */
const char *engine_gpu_kind(const Engine *engine);

/* Keeps a container's processes from gaining what they do not start with, where the engine can. */
void engine_forbid_new_privileges(const Engine *engine, StrVec *argv);

typedef struct {
    const char *name, *target;
    bool writable;
} HelperVolume;

/* A short-lived, confined container. */
typedef struct {
    const char *image;
    const char *const *command;
    const char *workspace;          /* for its label; may be NULL */
    const char *const *root_with;   /* makes it root, with these capabilities */
    const char *input;              /* its stdin; may be NULL */
    bool online;                    /* gives it the network and the proxy variables */
    bool reaches_loopback_proxy;    /* such a proxy too. That may take this computer's own network */
    bool must_finish;               /* a stop signal does not end it */
    bool is_attached, has_terminal; /* it has our streams, and no deadline; and those are a terminal */
    LIST_OF(HelperVolume) volumes;
} Helper;

/* `ended` holds what it printed, also when it fails. */
bool engine_run_helper(const Engine *engine, const Helper *helper, Child *ended, Error *err);
bool engine_read_image_file(const Engine *engine, const char *image, const char *path, StrVec *lines,
                            Error *err);

/* The call that engine_run_helper starts from, for showing it. */
Child engine_helper_call(const Engine *engine, const Helper *helper);

/* A helper that has a host folder at HELPER_FOLDER. Its options can be saved in a run's record, so that a
 * process that closes the run later can start it without examining the engine. It has no network. */
#define HELPER_FOLDER "/folder"
StrVec engine_helper_options(const Engine *engine, const Helper *helper);
Child engine_folder_helper(const StrVec *options, const char *folder, const char *image,
                           const char *const *command);

/* Lets an ordinary user listen on any port, as Docker does by itself. */
void engine_open_low_ports(const Engine *engine, StrVec *argv);

/* A command in a running container: with its streams as pipes, as root, or on the user's terminal. */
Child engine_exec_call(const Engine *engine, const char *container, const char *const *command);
Child engine_root_call(const Engine *engine, const char *container, const char *const *command);
Child engine_terminal_call(const Engine *engine, const char *container, const char *const *command);

/* Runs an engine_exec_call to its end, with `input` as its stdin. */
bool engine_exec(const Engine *engine, const char *container, const char *const *command, const Buf *input,
                 Error *err);

/* Keeps the engine from swallowing Ctrl+P, the start of its usual detach sequence. */
const char *engine_detach_option(const Engine *engine);

/* Whether the engine has an image. The glance is fast, but can miss one while Docker Desktop is asleep. The
 * search is slower and finds those; engine_has_image tries both. They fail only if the engine
 * does not answer. */
typedef bool ImageLook(const Engine *engine, const char *image, bool *present, Error *err);
ImageLook engine_glance_for_image, engine_search_for_image, engine_has_image;

/* The digests of its file systems, lowest first; NULL when a glance does not find it. */
const char *engine_image_contents(const Engine *engine, const char *image);

typedef struct {
    const char *context, *tag;
    const char *argument; /* NAME=VALUE, or NULL */
    bool afresh;
} BuildOrder;

/* Ways to get an image. They take long, so the caller runs them and shows their progress.
 * A call's `input` may hold a whole archive. */
bool engine_build_call(const Engine *engine, const BuildOrder *order, Child *build, Error *err);
Child engine_pull_call(const Engine *engine, const char *image);
bool engine_import_call(const Engine *engine, const char *tarball, const char *tag, Child *import, Error *err);

bool engine_signal(const Engine *engine, const char *container, int signal_number);
bool engine_freeze(const Engine *engine, const char *container, bool frozen);

/* False when the engine hangs, and so the container may be left. */
bool engine_remove(const Engine *engine, const char *container);

/* False for a local Podman, which has no daemon that could stop during a run. */
bool engine_has_daemon(const Engine *engine);
bool engine_answers(const Engine *engine);

/* Text that changes when the daemon stops or restarts. It starts no process. */
const char *engine_daemon_stamp(const Engine *engine);

/* Whether a message of the CLI's says that it lost its daemon; and whether it reports any failure. */
bool engine_says_it_is_gone(const char *message);
bool engine_says_it_failed(const char *message);

/* Podman 5 refuses a container when another one makes a volume that it was about to make. */
bool engine_says_it_raced(const char *message);

#define ENGINE_HANGS_FIX "restart it, or raise SAGENT_ENGINE_TIMEOUT_SECONDS"

typedef struct {
    const char *id, *name, *agent, *workspace;
    int64_t started;
    int64_t memory; /* 0 when the engine cannot measure it */
    double cpu_percent;
} Sandbox;
typedef LIST_OF(Sandbox) Sandboxes;
bool engine_sandboxes(const Engine *engine, Sandboxes *sandboxes, Error *err);
void engine_measure(const Engine *engine, Sandboxes *sandboxes);
bool engine_stop(const Engine *engine, const StrVec *containers, Error *err);

typedef struct {
    const char *tag;
    const char *owner; /* the uid that it was built for, or "" */
    int64_t size;
} StoredImage;
typedef LIST_OF(StoredImage) StoredImages;
bool engine_images(const Engine *engine, const char *repository, StoredImages *images, Error *err);

/* None of these is forced, so the engine itself protects whatever is in use. */
bool engine_remove_image(const Engine *engine, const char *tag);
bool engine_prune_images(const Engine *engine, const char *owner, Error *err);
bool engine_remove_stopped(const Engine *engine, size_t *removed, Error *err);
bool engine_remove_volumes(const Engine *engine, const StrVec *volumes, Error *err);

bool engine_volumes(const Engine *engine, StrVec *names, Error *err);

/* The names of the containers that use any of them, running or not. */
bool engine_volume_holders(const Engine *engine, const StrVec *volumes, StrVec *holders, Error *err);

/* A gate's volume has its container's name. Removing it removes that container too. */
Child engine_gate_volume_call(const Engine *engine, const char *gate);
void engine_remove_gate_volume(const Engine *engine, const char *gate);

/* Bytes in all images and containers, as precisely as the engine prints them. */
int64_t engine_disk_use(const Engine *engine);

extern const char *const proxy_variables[];

#define LABEL_WORKSPACE "sagent.workspace"
#define LABEL_ROLE "sagent.role"
#define LABEL_AGENT "sagent.agent"
#define LABEL_IMAGE "sagent.image"
