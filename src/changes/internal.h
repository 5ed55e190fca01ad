#pragma once

#include "sagent/checkpoint.h"
#include "sagent/child.h"

/* git with none of the user's or a repository's configuration. `git_folder` may be NULL. */
#define plain_git(git_folder, ...) plain_git_from(git_folder, STRINGS(__VA_ARGS__))
Child plain_git_from(const char *git_folder, const char *const *args);
bool git_folder_make(const char *folder, bool sha256, Error *err);
const char *store_git_folder(const Store *store);

/* Each tree's latest manifest is also kept as a plain file, so that an unchanged tree needs no git at all. */
#define LATEST_FOLDER "latest"

/* Sets aside packs that were cut short, and drops those never finished. The store must be locked. */
void store_mend(const Store *store);

/* Writes a file of ours, unless it holds that text already. */
bool file_ensure(const char *path, const char *text, Error *err);

/* The sorted paths in the index of the repository at `root`; empty when there is none. */
StrVec tracked_paths(const char *root);

/* Whether the sorted list has the path, or anything below it. */
bool sorted_covers(const StrVec *sorted, const char *path);

/* Lists a tree, taking blobs from `known` where the stamp is the same and leaving the rest NULL. */
bool tree_walk(const char *tree, const Manifest *base, const Manifest *known, Manifest *found, Error *err);

/* Calls `each` with the content of every blob, in order, through one git. */
typedef void BlobVisitor(size_t index, const Buf *content, void *context);
bool blobs_read(const Store *store, const StrVec *blobs, BlobVisitor *each, void *context, Error *err);

/* Stores content, and gives its blob's id. */
bool blob_write(const Store *store, const Buf *content, const char **blob, Error *err);

/* The snapshots that the workspace's copies started from. */
StrVec copy_bases(const char *workspace);

/* The commits that a copy's refs name now, and those that they named at its base. */
StrVec copy_tips(const Store *store, const char *name, const Manifest *copy);
StrVec copy_known_commits(const char *workspace, const char *name);
