/* Checkpoints of a workspace. A manifest lists every path with its mode and content; the contents and
 * the manifests are blobs in a git directory of sagent's own, which no sandbox can reach. Git's trees are
 * not used: they cannot hold `.git`, an empty folder or a full mode. */
#pragma once

#include "sagent/file.h"
#include "sagent/json.h"

typedef enum { ENTRY_FILE = 'f', ENTRY_LINK = 'l', ENTRY_FOLDER = 'd', ENTRY_LEFT_OUT = 'x' } EntryKind;

typedef struct {
    const char *path;
    const char *blob; /* "-" for a folder, or what was left out */
    uint64_t stamp;   /* of the file as it was read; 0 when it must be read again */
    int64_t size;     /* known only during a walk */
    unsigned mode;
    EntryKind kind;
} Entry;

/* Sorted by path. */
typedef LIST_OF(Entry) Manifest;
const Entry *manifest_find(const Manifest *manifest, const char *path);
Buf manifest_print(const Manifest *manifest);
bool manifest_parse(const Buf *text, Manifest *manifest);

/* Either may be NULL, for a path that is not there. */
bool entries_equal(const Entry *a, const Entry *b);

typedef struct {
    const char *path;
    const Entry *before, *after;
} Change;
typedef LIST_OF(Change) Changes;
Changes manifest_compare(const Manifest *before, const Manifest *after);

/* The part of the path after a `.git` in it, or NULL. */
const char *path_in_git(const char *path);

/* Whether it is one of these or below one. An empty list selects everything. */
bool path_is_selected(const char *path, const StrVec *only);

/* "2 added, 1 changed", or "" for none. */
const char *changes_summary(const Changes *changes);

/* A workspace's store, locked until `lock` is closed. */
typedef struct {
    const char *workspace, *folder;
    int lock;
} Store;
#define AUTO_STORE __attribute__((cleanup(store_close))) Store
const char *store_folder(const char *workspace);
bool store_open(const char *workspace, Store *store, Error *err);
void store_close(Store *store);

typedef struct {
    const char *id;
    Manifest manifest;
} Snapshot;

/* Records a tree: the workspace, or a copy of it. With a `base`, what that covered stays covered and
 * what it left out stays out, whatever .gitignore now says. */
bool snapshot_take(const Store *store, const char *tree, const Manifest *base, Snapshot *snapshot, Error *err);
bool snapshot_load(const Store *store, const char *id, Snapshot *snapshot, Error *err);
bool blob_read(const Store *store, const char *blob, Buf *content, Error *err);

/* Makes each path what `after` says, writing through no symlink. Carries on past a failure. */
bool changes_write(const Store *store, const char *tree, const Changes *changes, Error *err);

/* A patch, with control characters escaped. */
bool changes_patch(const Store *store, const Changes *changes, bool coloured, Buf *patch, Error *err);

/* A run, an undo or an apply. `after` is NULL until it has ended. */
typedef struct {
    int64_t id, started;
    const char *what; /* the agent's name, "undo" or "apply" */
    int64_t undoes;
    const char *before, *after, *summary;
} Checkpoint;
typedef LIST_OF(Checkpoint) Checkpoints;

/* Oldest first. */
Checkpoints checkpoints_list(const Store *store);
bool checkpoint_begin(const Store *store, const Snapshot *before, Checkpoint *checkpoint, Error *err);
bool checkpoint_end(const Store *store, Checkpoint *checkpoint, Error *err);
void checkpoint_drop(const Store *store, int64_t id);

/* Drops the blobs that no checkpoint or copy needs any more. */
bool store_compact(const Store *store, Error *err);
StrVec stored_workspaces(void);

#define STORES_FOLDER "checkpoints-1"

/* What undoing a checkpoint would do to the tree as it is now. */
typedef struct {
    Changes changes;
    StrVec overwritten; /* changed by the run, and edited since */
    StrVec kept;        /* edited only since the run */
    StrVec moved_refs;
    StrVec not_covered;
    bool keeps_objects;
} Undo;
Undo undo_plan(const Manifest *before, const Manifest *after, const Manifest *now, const StrVec *only);
