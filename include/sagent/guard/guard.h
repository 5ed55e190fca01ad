/* The guard. The agent could plant a git hook, a git setting or a command in a tool's settings, which the host
 * would later run. Those are taken out again and kept aside; other files that the host acts on are reported. */
#pragma once

#include "sagent/checkpoint/checkpoint.h"
#include "sagent/plan/plan.h"
#include "sagent/sys/watch.h"

/* Finds the hooks folders of which the sandbox gets a copy. */
void guard_find_hooks(Facts *facts);

/* Records the initial state of those copies, so that the last check can find hooks that the run installed. */
bool guard_note_hook_copies(const Plan *plan, Error *err);

/* Finds what SAGENT_HIDE and SAGENT_PROTECT match. */
void guard_find_matches(const Settings *settings, Facts *facts);

/* Sets `tracked` on paths below `top`, by the nearest repository, which may be a submodule. `outside_git` is
 * the git folder that lies elsewhere, or NULL. */
void guard_mark_tracked(Matches *matches, const char *top, const char *outside_git);

/* `state` is "link TARGET", "file MODE HASH", "folder" or "other". */
typedef struct {
    const char *path, *state;
} PathState;
typedef LIST_OF(PathState) PathStates; /* sorted by path */

/* The state of the guarded files before the agent runs. */
typedef struct {
    const char *workspace;
    const char *folder; /* has the contents of the files in `states` */
    const char *group;  /* the name of the folder for what is set aside in this run */
    StrVec roots;       /* the folders that are looked through */
    const char *beside; /* for the last check: the run's MOUNT_BESIDE folder; may be NULL */
    StrVec git_folders;
    StrVec pointers;     /* each `.git` that is a file or a link */
    StrVec hook_folders; /* hooks folders in a git folder, besides the usual one */
    const char *hooks_in_use;
    StrVec relative_hooks;       /* each core.hooksPath that leads into a work tree */
    const char *settings_folder; /* in which to ask the user's git what it ignores */
    StrVec includes;
    StrVec unlisted; /* folders that git can enter, and the guard cannot look through */
    StrVec named;    /* more paths that the host acts on */
    PathStates states, sensitive;
} Baseline;

/* `folder` is where it may keep files. */
bool baseline_take(const Facts *facts, const Plan *plan, const char *folder, Baseline *baseline, Error *err);

/* In the run folder. Whoever checks against it holds a lock on it. */
#define BASELINE_FILE "guard.json"

/* The baseline is saved, so that another process can do the last check if sagent is killed. */
bool baseline_save(const Baseline *baseline, const char *path, Error *err);
bool baseline_load(const char *path, Baseline *baseline);

/* The paths that `apply` must not bring over from the copy at `copy_top`: those that git already runs or
 * includes, and those in which the copy adds a command unseen. They are relative to the workspace. */
StrVec guard_withheld_paths(const Facts *facts, const char *copy_top, const char *scratch);

/* Whether the file is a hook that Git LFS wrote. It holds nothing to keep: the host's Git LFS writes its own.
 */
bool guard_is_lfs_hook(const char *physical);

/* The guard during a run. It reverts changes that are not known to be harmless, and keeps them aside. It is
 * told of each event of the `watch`, and guard_work then does a small piece of what is due. That returns the
 * milliseconds until the next piece, or -1 for none. */
typedef struct Guard Guard;
Guard *guard_begin(const Baseline *baseline, int watch);
void guard_hear(Guard *guard, const WatchEvent *event);
int guard_work(Guard *guard);

/* Why the run must end, because the guard cannot keep the host safe from it; or NULL. */
const char *guard_alarm(const Guard *guard);

/* Grows with each warning that the guard may have left in the store. */
size_t guard_findings(const Guard *guard);

/* Checks the repositories that it knows of, at once. */
void guard_check_known(Guard *guard);

/* Looks through everything once the sandbox is dead, and also takes out what had to work until then. */
void guard_check_last(const Baseline *baseline);

/* Whether the host may act on this file: an editor's tasks, direnv, an agent's settings. */
bool guard_is_sensitive(const char *path);

/* Whether this git setting is known to start no program and to bring in no file. */
bool git_setting_is_harmless(const char *key, const char *value);

/* The same for a line of a rebase's to-do list. */
bool git_todo_is_harmless(const char *line);

/* What the guard took out most recently, each with its content, escaped; and putting that back. */
StrVec guard_set_aside(const char *workspace);
bool guard_accept(const char *workspace, Error *err);

/* Files that a run has left in a folder, and that have an effect outside it. */
typedef struct {
    StrVec set_id;         /* set-id files, and unreadable folders that could hide some */
    StrVec linked_outside; /* edited hard links to outside files, which no checkpoint covers */
} Traces;

/* `recorded` is a fresh snapshot of the folder, or NULL. It saves looking again at the files that it covers. */
Traces traces_find(const char *top, const Manifest *recorded, int64_t since_ms);
