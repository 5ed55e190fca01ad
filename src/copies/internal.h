#pragma once

#include "sagent/copies/copies.h"

/* A copy's folder has these, and a record that is written last. */
#define COPY_TREE "tree"
#define COPY_GIT "git"

bool copy_save(const Copy *copy, Error *err);

/* git's view of a copy's repository. It fails if that could lead git to another one on this computer. */
bool history_open(const Tree *copy, const Manifest *base, const Manifest *now, GitView *view, Error *err);

/* "OBJECT NAME" for HEAD, each ref and each stash. */
bool history_refs(const GitView *view, StrVec *refs, Error *err);

/* What a copy's repository has that the workspace's lacks. */
typedef struct {
    StrVec refs;     /* all of the copy's */
    StrVec new_refs; /* those to make in the workspace */
    const char *head;
    StrVec staged; /* paths whose staged version is nowhere else */
    StrVec newly_tracked;
    bool objects_fetched; /* the objects of all those are in the workspace's repository */
} History;

/* Fetches the copy's new objects into the workspace's repository, but makes no ref. */
bool history_fetch(Store *store, const ApplyRequest *request, const Manifest *base, const Manifest *theirs,
                   History *history, Error *err);
bool history_make_refs(const ApplyRequest *request, const History *history, bool with_head, StrVec *made,
                       Error *err);

/* Adds to the merge's lists the copy's changes to git's own data that the fetch does not bring over. */
void history_list_withheld(const Tree *copy, const Changes *changes, const History *history, Merge *merge);

/* The branch for the copy's HEAD. `is_new` tells whether this call made it. */
const char *history_make_head(const ApplyRequest *request, const History *history, bool *is_new, Error *err);

/* One apply, from its snapshots to its record. */
typedef struct {
    Store *store;
    const ApplyRequest *request;
    Applied *applied;
    Snapshot base, theirs;
    Changes by_copy;
    History history;
    Rewrite rewrite;
} Applying;

/* The objects of Git LFS that the copy has added, as changes to the workspace. */
Changes history_large_files(const Applying *job);

/* Asks git what merging the copy's commits would change, and fills in the record's `by_git` and `cleared`. It
 * fails if that cannot be done safely. `files` is the input to the merge of files. */
bool commits_foresee(Applying *job, const MergeInput *files, Error *err);

/* Records the apply, has git merge, and then writes what the merge of files adds to that. */
bool commits_merge(Applying *job, Error *err);
