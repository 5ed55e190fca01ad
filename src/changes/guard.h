#pragma once

#include "internal.h"
#include "sagent/guard.h"

typedef struct {
    StrVec git_folders;
    StrVec pointers;      /* each `.git` that is not a folder */
    StrVec sensitive;     /* files that the host may act on */
    const char *too_deep; /* a folder that was not looked into, or NULL */
} Survey;

/* Looks through whole trees, ignored folders too: git follows a submodule wherever it lies. */
Survey survey_of(const StrVec *roots);

/* What is at a path: "" for nothing, "link TARGET", "file MODE HASH", "folder" or "other". */
const char *state_of(const char *path, Buf *content);

/* Puts a state back. It overrides the permissions that the agent may have set on the folder. */
bool state_restore(const char *path, const char *state, const Buf *content);

/* A configuration's entries, each "KEY\nVALUE". False when git cannot parse it. */
bool config_entries(const Buf *config, StrVec *entries);

/* The configuration with each of the keys having just the values that `values` has for it. */
bool config_with(const Buf *config, const StrVec *keys, const StrVec *values, const char *scratch, Buf *result);

/* Keeps what was taken out, and a notice of it. For a configuration, `entries` are all its keys' values. */
bool aside_keep(const Json *baseline, const char *path, const char *state, const Buf *content,
                const StrVec *entries);
bool aside_is_accepted(const char *workspace, const char *path, const char *what);
/* There is a limit to routine notices, which the agent can cause at will. */
void guard_notice(const char *workspace, const char *text, bool routine);

enum { BASELINE_FORMAT = 1 };

/* Something that git obeys. */
typedef enum { ITEM_CONFIG, ITEM_HOOK, ITEM_COMMONDIR, ITEM_POINTER } ItemKind;

typedef struct {
    const char *path;
    ItemKind kind;
} Item;
typedef LIST_OF(Item) Items;

/* What making a baseline and checking against one have in common. */
Items items_in(const Survey *survey, const Json *baseline);
const char *resolved_from(const char *file, const char *target);
bool is_in_roots(const Json *baseline, const char *physical);
const char *pointer_target(const char *pointer);
void add_implied_folders(Survey *survey, const Json *baseline);
const char *saved_path(const Json *baseline, const char *state);
Json *sensitive_states(const Survey *survey, const Json *baseline);
StrVec folders_to_watch(const Json *baseline, const StrVec *git_folders);
