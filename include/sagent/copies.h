/* Private copies of a workspace, and what the sandbox is not shown of one. */
#pragma once

#include "sagent/checkpoint.h"
#include "sagent/plan.h"

#define COPIES_FOLDER "copies-1"
#define PRIVATE_FOLDER "private-1"
#define DEFAULT_COPY "default"

bool copy_check_name(const char *name, Error *err);
const char *copy_folder(const char *workspace, const char *name);
const char *copy_tree(const char *workspace, const char *name);
bool copy_exists(const char *workspace, const char *name);
StrVec copy_names(const char *workspace);

/* Does nothing if it exists. */
bool copy_make(const char *workspace, const char *name, Error *err);
bool copy_remove(const char *workspace, const char *name, Error *err);

/* What it started as, and what it is now. */
bool copy_load(const Store *store, const char *name, Snapshot *base, Snapshot *now, Error *err);

typedef struct {
    Changes changes;
    StrVec conflicts, withheld, not_covered, branches;
} Merge;

/* A three-way merge of the copy's changes with the workspace's. Changes to `git_reads` are withheld.
 */
bool copy_merge(const Store *store, const char *name, const Manifest *base, const Manifest *theirs,
                const Manifest *ours, const StrVec *git_reads, Merge *merge, Error *err);

/* Brings the branches that have moved in the copy into the workspace's repository. */
bool copy_bring_commits(const Store *store, const char *name, const Manifest *theirs, StrVec *branches,
                        Error *err);

/* From now on, only later changes count as the copy's. */
bool copy_set_base(const Store *store, const char *name, const Snapshot *base, Error *err);

/* These add to the facts. */
void hidden_find(const Settings *settings, Facts *facts);
void private_folders_find(const Settings *settings, Facts *facts);
