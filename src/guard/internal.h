#pragma once

#include "sagent/checkpoint/rewrite.h"
#include "sagent/guard/guard.h"
#include "sagent/sys/saved_modes.h"

typedef struct {
    StrVec git_folders;
    StrVec pointers;  /* each `.git` that is not a folder */
    StrVec sensitive; /* files that the host may act on */
    StrVec unlisted;  /* see Baseline */
} Survey;

/* Looks through whole trees, ignored folders too: git follows a submodule wherever it lies. */
Survey survey_of(const StrVec *roots, SavedModes *modes);
bool looks_like_git_folder(int folder);
bool has_git_pointer(int folder);

/* After a folder could not be opened or listed: whether git could still get to something in it. */
bool may_hide_something(const char *path);
enum { DEEPEST_FOLDER = 200 };

void add_implied_folders(Survey *survey, const Baseline *baseline);

/* What is at a path, as in PathState; "" for nothing. A link's content is its target. */
#define STATE_UNKNOWN "unknown" /* sagent could not look, for want of descriptors or memory */
const char *state_of(const char *path, Buf *content);
const char *state_in(const PathStates *states, const char *path);
void add_states(PathStates *states, const char *path, int depth); /* of a file, or of all below a folder */
PathStates sensitive_states(const Survey *survey, const Baseline *baseline);
const char *saved_path(const Baseline *baseline, const char *state);

/* Replaces the held content at a path with an earlier state, whatever permissions the agent has set. If
 * `aside` is given, content that is not held is renamed instead, and `aside` gets its new name. */
bool state_restore(const char *path, Held held, const char *state, const Buf *content, const char **aside);

/* Keeps what is about to be taken out. For a configuration, `entries` are all the values of
 * the keys concerned. */
Held aside_keep(const Baseline *baseline, const char *path, const char *state, const Buf *content,
                const StrVec *entries);

/* The settings that any guard has taken out of the workspace since this run began: {PATH: {KEY: [ENTRY]}}. */
Json *aside_settings_since(const Baseline *baseline);

/* The first gives the sandbox the settings that were taken out. The second, at the end of a run, sets aside the
 * hooks that were installed in its copies. */
void share_removed_settings(const Baseline *baseline);
void set_hook_copies_aside(const Baseline *baseline);

bool aside_holds(const char *workspace, const char *path, const char *state); /* and it is not accepted */
bool aside_is_accepted(const char *workspace, const char *path, const char *what);

/* Something that git obeys. */
typedef enum {
    ITEM_CONFIG,
    ITEM_HOOK,
    ITEM_COMMONDIR,
    ITEM_POINTER,
    ITEM_ALTERNATES,
    ITEM_TODO,
    ITEM_STRATEGY
} ItemKind;

typedef struct {
    const char *path;
    ItemKind kind;
} Item;
typedef LIST_OF(Item) Items;
Items items_in(const Survey *survey, const Baseline *baseline, SavedModes *modes);
void add_repository_items(Items *items, const char *git_folder, SavedModes *modes);
void add_named_items(Items *items, const Baseline *baseline, SavedModes *modes);
void add_unasked_hooks(Items *items, const char *folder);
bool is_hooks_folder(const Baseline *baseline, const char *path);

/* Whether git runs this hook for commands that editors and prompts give by themselves. */
bool hook_runs_unasked(const char *name);
bool hook_is_git_lfs(const char *name, const Buf *content);

/* Tells a tool that sets itself up again from a run that is fighting the guard. Fixed in size, so that it needs
 * no pool. */
typedef struct {
    int64_t level, at_ms;
} Bucket;
typedef struct {
    char reason[600]; /* why the run must end; empty until then */
    size_t findings;
    int64_t busy_ms; /* no bucket drains while the guard works, or a slow disk would excuse any race */
    Bucket all;
    struct {
        char id[16];
        int64_t seen_ms;
        Bucket lately, in_run;
    } plants[64];
} Alarm;
void alarm_raise(Alarm *alarm, const char *reason);

typedef enum {
    PLANT_ROUTINE,      /* ordinary tools put it back often, and it acts only on a command of the user's */
    PLANT_ACTS_UNASKED, /* on a command that editors and prompts give by themselves */
    PLANT_BY_HAND       /* written into a configuration in place, which git never does */
} PlantKind;
void alarm_count(Alarm *alarm, const char *what, PlantKind kind, int64_t now_ms);
bool git_setting_acts_unasked(const char *key);

/* One check. The last has no alarm. */
typedef struct {
    const Baseline *baseline;
    Alarm *alarm;
    bool written_in_place;
} Check;
void check_item(const Check *check, const Item *item);

/* Parses the top repository's configuration ahead of time, so that the first change to it is undone sooner. */
void check_prepare(const Baseline *baseline, const char *git_folder);

/* Files that the host's tools act on; see sensitive.c. Paths are below a root. */
bool name_may_be_sensitive(const char *name);
const char *name_as_tools_spell_it(int folder, const char *name);

/* Whether a change to the file can add a command that a tool starts by itself. `keys` are the words that do
 * that, or NULL if any change can; `base` is the folder in which the tool would have to be started. */
typedef struct {
    const char *const *keys;
    const char *base;
} Starter;
bool starter_of(const Baseline *baseline, const char *path, Starter *starter);

/* At the end of a run: sets aside the commands that it has added to files which git does not show, and brings
 * `now` up to date. */
void set_commands_aside(PathStates *now, const Baseline *baseline);

/* The same judgement for a file in a copy, against the workspace's. */
bool adds_unseen_command(const Baseline *baseline, const char *path, const char *in_copy);

/* The first symlink on the way to a path, or else the path. The baseline's paths had none, so a new one is the
 * change to check. */
const char *first_link_to(const char *path);
const char *resolved_from(const char *file, const char *target);
const char *pointer_target(const char *pointer);
bool is_in_roots(const Baseline *baseline, const char *physical);

/* Names, at the end of a run, the changed files that the host may act on. */
void report_sensitive_changes(const Survey *survey, const PathStates *now, const Baseline *baseline);

/* Warns of new worktrees that existed only in the sandbox. */
void report_lost_worktrees(const Survey *survey, const Baseline *baseline);

/* A host path as the sandbox saw it. The two differ only within `beside`. */
const char *place_in_sandbox(const Baseline *baseline, const char *physical);

/* Relative to the workspace where it can be, and escaped. */
const char *shown_path(const Baseline *baseline, const char *path);
