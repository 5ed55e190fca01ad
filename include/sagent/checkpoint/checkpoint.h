/* Checkpoints of a workspace, in a store of sagent's own that no sandbox can reach. */
#pragma once

#include "sagent/checkpoint/manifest.h"
#include "sagent/git/git.h"
#include "sagent/plan/facts.h"
#include "sagent/settings/settings.h"

typedef struct {
    const char *id;
    Manifest manifest;
    StrVec unsettled; /* units that were being written while it was taken, so that their parts may not fit */
} Snapshot;

/* A workspace's store, locked for as long as it is open. A project's folders share the contents and the lock.
 */
typedef struct {
    const char *workspace, *folder;
    int lock;
    bool is_closing;  /* a run's end is being recorded, which goes on even after a stop signal */
    bool is_dry_run;  /* snapshots are computed, but nothing is written to the store */
    bool is_for_step; /* it says nothing, and keeps contents as plain files, which needs no git */
    bool has_grown;
    int64_t bytes_added;   /* as such files */
    const char *latest_of; /* the tree that `latest` was read for */
    Snapshot latest;
} Store;
#define AUTO_STORE __attribute__((cleanup(store_close))) Store
bool store_open(const char *workspace, Store *store, Error *err);
void store_close(Store *store);
const char *store_folder(const char *workspace);

/* The disk space of a folder's contents. Of those that share them, only the first is told it. */
int64_t store_contents_size(const ProjectFolder *folder);

/* Deletes the contents that no folder's store leads to any more. */
void stores_remove_unused(void);

/* An empty folder for passing files to git. It lasts until the store is closed. */
const char *store_scratch(const Store *store);

/* A folder to record: the workspace, or a copy of it. */
typedef struct {
    const char *top;
    const char *outside_git; /* its repository's git folder, if that is elsewhere; or NULL */
    bool records_branch;     /* from format 2, whose `outside_git` was only the worktree's own part */
    Checkout checkout;       /* its top may lie above the tree's */
    const char *settings_folder;
    int64_t limit;
    StrVec rebuildable, protected_paths;
    StrVec outside; /* the other folders that it covers, as outside_name gives them; sorted */
    bool skips_top; /* the run could write only those */
} Tree;
Tree tree_of(const Settings *settings, const Facts *facts);

/* Makes the tree cover another folder or file, unless it does already. */
void tree_cover(Tree *tree, OutsideKind kind, const char *physical);

/* What a manifest calls a place on the disk. NULL if the tree does not cover it. */
const char *tree_name_of(const Tree *tree, const char *physical);

/* Those of the paths, which may be folders, that git ignores and does not track; or those that it tracks.
 * Sorted. */
StrVec tree_ignored(const Tree *tree, const StrVec *paths);
StrVec tree_tracked(const Tree *tree, const StrVec *paths);

/* Where a manifest's path is on the disk. NULL for one that this tree has no place for. */
const char *tree_path(const Tree *tree, const char *path);

/* The full name of the branch that is checked out, or NULL. */
const char *tree_branch(const Tree *tree);

/* Takes a snapshot of the tree. `base` is an earlier one to compare it with, or NULL. The new one covers
 * whatever the base covered, and leaves out whatever the base left out. */
bool snapshot_take(Store *store, const Tree *tree, const Manifest *base, Snapshot *snapshot, Error *err);
bool snapshot_load(Store *store, const char *id, Snapshot *snapshot, Error *err);

/* `now` without what does not count as a run's change: conversations that began or grew, and what was added to
 * the drop folder. `planned` is NULL, or what an undo set out to make, which always counts. */
Manifest manifest_without_growth(const Tree *tree, const Manifest *before, const Manifest *now,
                                 const Manifest *planned);

/* Stores a manifest whose contents the store holds already. */
bool snapshot_save(Store *store, Snapshot *snapshot, Error *err);

/* Warns of what a snapshot has left out for its size, and gives the fix. */
void report_too_large(const Manifest *manifest, const char *consequence);

/* Drops the cached latest snapshot of a tree that has been removed. */
void snapshot_forget_tree(Store *store, const char *top);

/* The record of one run, undo or apply. `before` and `after` are the ids of snapshots. */
typedef struct {
    int64_t id, started;
    int64_t ended_ms;   /* 0 until it has ended */
    const char *what;   /* the agent's name, "shell", "undo" or "apply" */
    const char *before; /* NULL for a run that had no checkpoint */
    const char *after;  /* until it has ended: the intended result, or NULL if another program does the work */
    const char *summary;
    Tree tree;
    StrVec unsettled; /* of `before` */
    bool is_damaged;
    bool ended_late;          /* its end was recorded by a later command */
    bool overlapped;          /* another sandbox could write the folder meanwhile */
    const char *container;    /* a run's other id, or NULL */
    bool ends_between_calls;  /* what changed after its last step is someone else's doing */
    const char *last_command; /* or else this one's; may be NULL */
    const char *part;         /* the steps that an undo was limited to, as the option that was typed; or NULL */
    int64_t undoes;           /* the id of the record that this undo reverses, or 0 */
    StrVec paths;             /* the paths that an undo or an apply was limited to */
    /* For an apply, or the undo of one: the copy concerned, and the base that it had before. */
    const char *copy, *copy_id, *copy_base;
    bool with_commits;
    /* With commits: where HEAD was, the paths that are left to git, and those taken out of its way. */
    const char *onto;
    StrVec by_git, cleared;
} Checkpoint;
typedef LIST_OF(Checkpoint) Checkpoints;

#define BY_UNDO "undo"
#define BY_APPLY "apply"
#define BY_SAVE "save"

/* Oldest first. */
Checkpoints checkpoints_list(const Store *store);
const Checkpoint *checkpoints_find(const Checkpoints *all, int64_t id);

/* One by itself. False unless it has a checkpoint. */
bool checkpoint_read(const Store *store, int64_t id, Checkpoint *checkpoint);

/* True only once it has ended. */
bool checkpoint_changed_nothing(const Checkpoint *checkpoint);

/* Saves the record, first giving it an id if it has none. */
bool checkpoint_save(const Store *store, Checkpoint *checkpoint, Error *err);

/* Takes the closing snapshot, and tells what has changed. */
bool checkpoint_end(Store *store, Checkpoint *checkpoint, Changes *changes, Error *err);
void checkpoint_drop(const Store *store, int64_t id);

/* Records that a run had no checkpoint, so that undo does not silently pick the run before. The record is an
 * empty file, so this works on a full disk. */
void checkpoint_note_missing(const Store *store);

/* Forgets old checkpoints, and deletes content that is needed neither by the rest nor by the snapshots that
 * `roots` gives for the key of each folder that shares it. */
typedef enum { TRIM_AFTER_NO_CHANGE, TRIM_WHEN_GROWN, TRIM_NOW } TrimMode;
typedef StrVec RootsOf(const char *key);
bool store_trim(Store *store, RootsOf *roots, TrimMode mode, Error *err);

/* Warnings wait in the store until a process with a terminal can print them. Routine ones are dropped once
 * many are waiting, because the agent can cause them at will. */
typedef enum { NOTICE_ROUTINE, NOTICE_VITAL } NoticeRank;
void notice_add(const char *workspace, NoticeRank rank, const char *text);
void notices_report(const char *workspace);
typedef void NoticeListener(const char *text);
void notices_listen(NoticeListener *wanted);
