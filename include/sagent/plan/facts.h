/* The facts: what was found out about this computer before planning. src/launch/facts.c gathers them, so that
 * the plan can be made without any I/O. */
#pragma once

#include "sagent/agents/agents.h"
#include "sagent/engine/engine.h"
#include "sagent/plan/ports.h"
#include "sagent/project/project.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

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
    const char *below, *purpose;
    Watch watch;
} SharedFolder;

/* The worktrees that the agent makes for itself. `folder` is NULL when their transcripts are not shared. */
typedef struct {
    const char *folder;
    const char *transcripts, *prefix; /* the host's folder for all projects, and how their names start in it */
} AgentWorktrees;

/* A folder outside a repository that has a part of its data, through git's alternates or a symlink. */
typedef struct {
    const char *path, *part;
    bool writable;
} BorrowedFolder;

typedef struct {
    const char *root;             /* NULL outside a repository */
    const char *main_root;        /* differs in a linked worktree */
    bool out_of_reach;            /* the workspace is a subfolder, so the sandbox has no .git */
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
bool path_within_matches(const char *path, const Matches *matches);

typedef struct {
    const char *name, *store;
    const char *seed; /* the folder that a new one is copied from, or NULL */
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
        SERVER_OPTIONAL,  /* such as for telemetry */
        SERVER_WANTED,    /* a hook's or a tool's */
        SERVER_PROXY,     /* it leads anywhere, so behind a gate only the gate may use it */
        SERVER_OF_SECRET, /* SAGENT_SECRETS names it, so the gate must reach it */
        SERVER_OF_MODEL   /* nothing works without it, so its port is forwarded unasked */
    } need;
} LocalServer;

/* Another folder that the agent is set up to work in. */
typedef struct {
    ResolvedPath path;
    const char *purpose, *file;
} WorkFolder;

typedef struct SetupSurvey SetupSurvey;
typedef struct {
    LIST_OF(NamedVariable) variables;
    LIST_OF(Provider) providers;
    LIST_OF(LocalServer) local_servers;
    LIST_OF(WorkFolder) work_folders;
    LIST_OF(HostServer) host_servers;
    StrVec named_host_servers; /* the same, with those that were refused */
    bool unread;               /* some TOML files are not parsed yet, so these lists are incomplete */
    const SetupSurvey *survey; /* the rest, which is src/hoststate's */
} SetupFacts;

/* What was found out about this computer. All paths are physical. */
typedef struct {
    User user;
    const char *home, *home_as_spelled;
    ResolvedPath agent_folder; /* the agent's configuration folder */
    const char *const *env;
    bool stdin_is_terminal, stdout_is_terminal;

    const char *image, *sandbox_image; /* see the Plan */
    const char *time_zone;
    const char *umask; /* in octal; NULL for the sandbox's own, 022 */
    SetupFacts setup;
    bool has_server_settings;         /* the host's agent has settings from an organisation's server */
    const struct LentSignIn *sign_in; /* NULL until launch_ready_sign_in */

    const char *working_folder;
    Repository repository;
    const char *copy_tree; /* mounted in the workspace's place; NULL for none */
    const char *copy_git;  /* the same for a git folder outside it */
    bool copy_is_new;      /* it has yet to be made, so the matches are the workspace's */
    StrVec copy_lacks;     /* the hidden paths that were left out of it */
    Matches hidden, protected_paths;
    bool ignores_case; /* the file system that those are on; not looked at without patterns */
    LIST_OF(PrivateFolder) private_folders;
    LIST_OF(SharedFolder) shared_folders;
    AgentWorktrees agent_worktrees;
    const char *all_conversations; /* the host's folder, when the shared one has only this project's; or NULL */
    ResolvedPath workspace;
    ProjectFolder folder; /* the workspace, as its project knows it */
    ResolvedPath drop;    /* `given` is NULL for no folder */
    LIST_OF(WantedFolder) extra_mounts;
    LIST_OF(NamedPath) named_paths;
    StrVec
        planted_links; /* on the way to any of those: links that lead out of where an agent once could write */
    bool files_set_permissions; /* a settings file among the arguments asks for permission checks */

    const char *config_folder, *state_folder, *cache_folder;
    ResolvedPath settings_file;
    LIST_OF(ResolvedPath) descriptions; /* the folder of the user's own agents, then each file in it */
    StrVec engine_sockets;
    StrVec other_names; /* pairs: a path that leads to any of those or the home folder with no link, and its
                           usual one */
    EngineShares shares;
    const char *gpu_kind;       /* see engine_gpu_kind; not looked for unless GPUs are wanted */
    const char *editor;         /* the name of the one that has the workspace open; the same */
    const char *missing_device; /* one that nested containers need, or NULL */
} Facts;

/* The folder in which to ask the user's git for its settings. It avoids a `.git` that the
 * agent has redirected. */
const char *repository_settings_folder(const Facts *facts);
