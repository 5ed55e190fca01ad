/* Private copies of a workspace, and bringing their work home. */
#pragma once

#include "sagent/checkpoint/rewrite.h"

#define DEFAULT_COPY "default"

typedef struct {
    const char *name, *folder;
    const char *id;      /* stays the same when it is retired or renamed */
    const char *base;    /* the snapshot that its changes are measured from; NULL if its record is damaged */
    StrVec refs;         /* "OBJECT NAME" for each git ref that it started with; format 1 has only OBJECT */
    const char *own_git; /* its own git folder, relative to its copy of an outside one; NULL for none */
    int64_t made_ms;
    int64_t retired; /* when it was applied or discarded, or 0 */
    StrVec hidden;   /* the paths that were left out of it */
} Copy;
typedef LIST_OF(Copy) Copies;

bool copy_check_name(const char *name, Error *err);
const char *copy_folder(const char *workspace, const char *name);
bool copy_exists(const char *workspace, const char *name);

/* The copies in use, sorted by name, and then the retired ones, the latest first. */
Copies copies_of(const char *workspace);
Copies copies_of_folder(const ProjectFolder *folder);
typedef enum { COPY_IN_USE, COPY_RETIRED } CopyState;
const Copy *copies_find(const Copies *copies, const char *name, CopyState state);

const char *copy_top(const Copy *copy);
Tree copy_tree(const Copy *copy, const Tree *workspace);

/* Adds to the facts where a copy is, or will be. */
void copy_find(const char *name, Facts *facts);

/* Leaves out what is hidden. Does nothing if the copy exists. */
bool copy_make(const Tree *workspace, const Matches *hidden, const char *name, Error *err);

/* Loads the copy's base, and takes a snapshot of it as it is now. */
bool copy_load(Store *store, const Copy *copy, const Tree *workspace, Snapshot *base, Snapshot *now,
               Error *err);

/* A retired copy is kept for a week. One that is restored gets a number if its name has been taken. */
bool copy_retire(Store *store, const Copy *copy, Error *err);
bool copy_restore(const Store *store, Copy *copy, Error *err);

/* Removes expired copies, and then trims the store. */
bool copies_trim_store(Store *store, TrimMode mode, Error *err);

/* For undoing an apply. The first notes the copy in the undo's record. The second moves the copy's base back,
 * so that the undone changes can be applied again. */
void copy_note_undo(const Store *store, const Checkpoint *undone, Checkpoint *undo);
bool copy_rewind(Store *store, const Checkpoint *undone, const StrVec *only, Error *err);

typedef struct {
    const char *name, *top;
    const Manifest *base, *theirs, *ours; /* theirs is the copy, and ours the workspace */
    StrVec only;                          /* the paths to merge; empty for all */
    StrVec git_reads;                     /* paths that git on this computer runs or includes */
    StrVec outward_links;                 /* of the copy; sorted */
    StrVec hidden;                        /* paths that the copy never saw, and so may not change */
    StrVec ignored;                       /* by git; sorted. It needs only those that both sides changed */
    StrVec by_git;                        /* paths that `git merge` sees to; sorted */
    Units units;                          /* that the copy changed */
    TextMerger *merge_text;
    void *context;
} MergeInput;

typedef struct {
    Changes changes; /* to the workspace */
    Changes carried; /* the copy's changes that have been merged */
    StrVec conflicts;
    StrVec left;        /* paths, such as the members of a unit, that stay as they are and keep the copy */
    StrVec withheld;    /* left in the copy, because they could run code on this computer */
    StrVec not_covered; /* changed, but the store does not hold them */
    StrVec dropped;     /* not carried over, and not worth keeping the copy for */
} Merge;

/* A three-way merge of a copy's files with the workspace's, as a plain value. git's own data is not its
 * business. */
Merge merge_plan(const MergeInput *in);

typedef struct {
    const Copy *copy;
    Tree workspace;
    StrVec only, git_reads;
    bool with_commits;
    bool is_in_use; /* a sandbox that is held still has the copy, and will go on with it */
} ApplyRequest;

typedef struct {
    Merge merge;
    StrVec refs;         /* those made in the workspace's repository */
    const char *commits; /* what became of the current branch, in words; or NULL */
    Error git_problem;   /* why its commits were not brought over */
    bool merge_is_open;  /* git has conflicts for the user to resolve */
    bool copy_stays;
    const char *summary;
    Checkpoint record; /* for the caller to end */
} Applied;

/* The apply of this copy that was cut short, or NULL. */
const Checkpoint *copy_unfinished_apply(const Checkpoints *all, const Copy *copy);
bool copy_apply(Store *store, const ApplyRequest *request, Applied *applied, Error *err);

#define COPY_PRIVATE "private" /* in a copy's folder: its own versions of SAGENT_PRIVATE_DIRS */

/* Copies a folder, by its physical path, to one that is free or empty. What cannot be read is added to
 * `skipped`. */
bool folder_copy(const char *from, const char *to, StrVec *skipped, Error *err);
