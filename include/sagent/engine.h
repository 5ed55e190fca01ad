/* Docker and Podman. How they differ ends in this folder. */
#pragma once

#include "sagent/child.h"
#include "sagent/json.h"

typedef struct {
    const char *program;
    bool podman_cli; /* whatever its name; the server may be Podman without this */
    int timeout_ms;
    const char *cache; /* where its replies are kept; NULL when it is always asked */
    bool recalled;     /* what follows came from there */

    const char *title;    /* "Docker 28.1", "rootless Podman 5.4" */
    const char *endpoint; /* "" for a Podman with no service */
    const char *socket;   /* NULL unless the endpoint is a Unix socket */
    const char *hostname;
    const char *storage;
    bool is_podman, rootless, remaps_users;
    bool loses_exit_status; /* of a container that is removed on exit */
    bool shares_kernel;     /* runs right here, not in a VM or on another computer */

    int64_t cpus, memory; /* 0 when it reports none */
    bool limits_memory, limits_swap, limits_cpu, limits_pids;
    bool has_apparmor;
    bool creates_singly; /* see engine_wait_turn */
    int64_t mapped_ids;  /* of a rootless Podman */

    StrVec runtimes;             /* those it knows; empty when it takes any */
    const char *default_runtime; /* set only where its own default cannot work */
    int64_t most_files;          /* the hard limit that it inherits from us, or -1 */
    StrVec run_flags;            /* what every container needs on this engine */
} Engine;

/* `choice` is docker, podman, a path, or "" to try both. Fails when none answers. */
typedef enum { ASK_ENGINE, TRUST_CACHE } Freshness;
bool engine_find(const char *choice, int timeout_ms, Freshness freshness, Engine *engine, Error *err);

/* A reply that was kept, or "". If there is none, the caller asks while `turn` is open, and other launches
 * wait for its answer. */
const char *engine_recall(const Engine *engine, const char *topic, int *turn);
void engine_remember(const Engine *engine, const char *topic, const char *reply);
void engine_forget(Engine *engine);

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

/* A call within the engine's deadline, to which more arguments can be added. */
#define engine_call(engine, ...) engine_child(engine, STRINGS(__VA_ARGS__))
Child engine_child(const Engine *engine, const char *const *args);

/* Runs a call and returns the lines that it printed. */
bool engine_lines(Child *call, StrVec *lines, Error *err);

/* Call it before creating a container with several volumes, and close `turn` once that exists. */
bool engine_wait_turn(const Engine *engine, int *turn, Error *err);

/* The start of a `run` command line. `runtime` may be "". */
StrVec engine_run_prefix(const Engine *engine, const char *runtime);

typedef struct {
    const char *path, *number; /* of a character device, as MAJOR:MINOR */
} Device;
void engine_add_device(const Engine *engine, const Device *device, StrVec *argv);

/* The start of a `build` command line. */
StrVec engine_build_prefix(const Engine *engine);

/* A short-lived, confined container with no network. Add options, then the image and a command. */
Child engine_helper(const Engine *engine, const char *workspace);

/* The same with the network and the proxy variables. */
Child engine_online_helper(const Engine *engine);

/* Keeps the engine from swallowing Ctrl+P, the start of its usual detach sequence. */
const char *engine_detach_option(const Engine *engine);

/* Fails only when the engine does not answer. */
bool engine_has_image(const Engine *engine, const char *image, bool *present, Error *err);

bool engine_signal(const Engine *engine, const char *container, int signal_number);

/* False when the engine hangs, and so the container may be left. */
bool engine_remove(const Engine *engine, const char *container);

/* A Podman on this computer has none, and so cannot stop under a run. */
bool engine_has_daemon(const Engine *engine);
bool engine_answers(const Engine *engine);

/* Text that changes when the daemon stops or restarts. It starts no process. */
const char *engine_incarnation(const Engine *engine);

/* Whether this is what the CLI prints on losing its daemon, or on any failure. */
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

/* Bytes in all images and containers, to three digits. */
int64_t engine_disk_use(const Engine *engine);

extern const char *const proxy_variables[];

#define LABEL_WORKSPACE "sagent.workspace"
#define LABEL_ROLE "sagent.role"
#define LABEL_AGENT "sagent.agent"
#define LABEL_IMAGE "sagent.image"
