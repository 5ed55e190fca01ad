#pragma once

#include "sagent/guard.h"
#include "sagent/loan.h"
#include "sagent/rewrite.h"

typedef struct {
    StrVec git_folders;
    StrVec pointers;      /* each `.git` that is not a folder */
    StrVec sensitive;     /* files that the host may act on */
    const char *too_deep; /* a folder that was not looked into, or NULL */
} Survey;

/* Looks through whole trees, ignored folders too: git follows a submodule wherever it lies. */
Survey survey_of(const StrVec *roots, Loans *loans);
void add_implied_folders(Survey *survey, const Baseline *baseline);

/* The journal of the permissions that a run's checks have borrowed; see sagent/loan.h. */
const char *loans_journal(const Baseline *baseline);

/* What is at a path, as in PathState; "" for nothing. A link's content is its target. */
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
Items items_in(const Survey *survey, const Baseline *baseline, Loans *loans);

/* The first symlink on the way to a path, or else the path. The baseline's paths had none, so a new one is the
 * change to check. */
const char *first_link_to(const char *path);
const char *resolved_from(const char *file, const char *target);
const char *pointer_target(const char *pointer);
bool is_in_roots(const Baseline *baseline, const char *physical);

/* Names, at the end of a run, the changed files that the host may act on. */
void report_sensitive_changes(const Survey *survey, const Baseline *baseline);

/* Warns of new worktrees that existed only in the sandbox. */
void report_lost_worktrees(const Survey *survey, const Baseline *baseline);

/* A host path as the sandbox saw it. The two differ only within `beside`. */
const char *place_in_sandbox(const Baseline *baseline, const char *physical);

/* Relative to the workspace where it can be, and escaped. */
const char *shown_path(const Baseline *baseline, const char *path);
