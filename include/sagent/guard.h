/* The guard: what the agent plants for the host to run is taken out again, or at least named. */
#pragma once

#include "sagent/checkpoint.h"
#include "sagent/plan.h"

/* Finds the hooks folders of which the sandbox gets a copy. */
void guard_find_hooks(Facts *facts);

/* Notes how those copies start, so that the last check can set aside what was installed in them. */
bool guard_note_hook_copies(const Plan *plan, Error *err);

/* Finds what SAGENT_HIDE and SAGENT_PROTECT match. */
void guard_find_matches(const Settings *settings, Facts *facts);

/* `state` is "link TARGET", "file MODE HASH", "folder" or "other". */
typedef struct {
    const char *path, *state;
} PathState;
typedef LIST_OF(PathState) PathStates; /* sorted by path */

/* How things stand before the agent runs. */
typedef struct {
    const char *workspace;
    const char *folder; /* has the contents of the files in `states` */
    const char *group;  /* names what is set aside in this run */
    StrVec roots;       /* the folders that are looked through */
    const char *beside; /* for the last check: a root that stood around the workspace; may be NULL */
    StrVec git_folders, pointers;
    StrVec hook_folders; /* more of them, within a git folder */
    const char *hooks_in_use;
    StrVec includes;
    StrVec named; /* more paths that the host acts on */
    PathStates states, sensitive;
} Baseline;

/* `folder` is where it may keep files. */
Baseline baseline_take(const Facts *facts, const Plan *plan, const char *folder);

/* In the run folder. Whoever checks against it holds a lock on it. */
#define BASELINE_FILE "guard.json"

/* It is kept in a file, so that another process can finish the job. */
bool baseline_save(const Baseline *baseline, const char *path, Error *err);
bool baseline_load(const char *path, Baseline *baseline);

/* The paths in the workspace that git already runs or includes, relative to it. */
StrVec guard_git_reads(const Facts *facts, const char *scratch);

/* Undoes changes that are not known to be harmless, keeping them aside. A quick check looks only at the
 * repositories that were there at the start. Returns the folders in which a change should prompt the next. */
typedef enum { CHECK_QUICK, CHECK_WHOLE, CHECK_LAST } GuardCheck;
StrVec guard_check(const Baseline *baseline, GuardCheck check);
StrVec guard_folders(const Baseline *baseline, const StrVec *git_folders);

/* Whether the host may act on this file: an editor's tasks, direnv, an agent's settings. */
bool guard_is_sensitive(const char *path);

/* Whether this git setting is known to start no program and to bring in no file. */
bool git_setting_is_harmless(const char *key, const char *value);

/* The same for a line of a rebase's to-do list. */
bool git_todo_is_harmless(const char *line);

/* What the latest run that had something taken out had taken out, a line each; and putting it back. */
StrVec guard_set_aside(const char *workspace);
bool guard_accept(const char *workspace, Error *err);

/* What a run has left in a folder that reaches beyond that folder. */
typedef struct {
    StrVec set_id;         /* files that run as someone else, and folders that could hide some */
    StrVec linked_outside; /* edited in place, with no checkpoint, and with another name elsewhere */
} Traces;

/* `recorded` is the folder as it is now, and spares looking at what that covers. It may be NULL. */
Traces traces_find(const char *top, const Manifest *recorded, int64_t since_ms);
