#pragma once

#include "sagent/base/json.h"
#include "sagent/base/pattern.h"
#include "sagent/checkpoint/content.h"
#include "sagent/sys/saved_modes.h"

/* A store's parts. Those in CONTENTS_LINK are shared. Each tree's latest manifest is also a plain file there,
 * so that an unchanged tree needs no git. */
#define CONTENTS_LINK "contents"
#define GIT_FOLDER CONTENTS_LINK "/git"
#define PACKS_FOLDER GIT_FOLDER "/objects/pack"
#define BLOCKS_FOLDER CONTENTS_LINK "/blocks"
#define UNFINISHED_BLOCK "unfinished"
#define LATEST_FOLDER CONTENTS_LINK "/latest"
#define SCRATCH_FOLDER "scratch"
#define LOCK_FILE CONTENTS_LINK "/lock"
const char *store_path(const Store *store, const char *part);

/* Leads a folder's store to its project's contents. */
bool contents_link(const Store *store, Error *err);

/* Moves there what a release before 0.2 kept in the folder's own store. The lock must be held. */
bool contents_take_over(const Store *store, Error *err);

/* The stores that share these contents, this one among them. Only their `folder` differs. */
typedef LIST_OF(Store) Stores;
Stores stores_sharing(const Store *store);

#define store_git(store, ...) git_plain(store_path(store, GIT_FOLDER), __VA_ARGS__)

/* Those of the ids that git has, as "ID SIZE". */
bool store_blob_sizes(const Store *store, const StrVec *ids, StrVec *found, Error *err);

/* Cleans up what a crash or a full disk left half done. */
void store_repair(Store *store);

/* Drops the cached stamps, so that the next snapshot reads every file and stores whatever has been lost. */
void store_forget_stamps(Store *store);

/* The temporary name of a file that undo or apply is writing into a tree. */
const char *store_staging_name(const Store *store);

/* The ids of the latest snapshots of these stores' trees. Those of any other are dropped. */
StrVec latest_ids(const Store *store, const Stores *sharing);

/* A line of a list of pieces is "PLACE ID SIZE". The letters are stored. */
typedef enum { PIECE_IN_GIT = 'g', PIECE_IN_BLOCKS = 'b', PIECE_OF_ZEROS = 'z' } PiecePlace;
typedef struct {
    PiecePlace place;
    const char *id;
    int64_t size;
} Piece;
typedef LIST_OF(Piece) Pieces;

/* A content that is not cut up is its own only piece, of unknown size. */
bool content_pieces(Reader *reader, const char *id, Pieces *pieces);

/* Starts git's hash of a blob. */
SHA1_CTX blob_hash(size_t size);

/* Stores a manifest's text in pieces that stay the same when entries come and go elsewhere. */
void intake_manifest(Intake *intake, const Buf *text, char *id);

/* Lists a tree. Contents come from `known` where the stamp is the same, and are NULL otherwise. */
bool tree_walk(const Store *store, const Tree *tree, const Manifest *base, const Manifest *known,
               SavedModes *modes, Manifest *found, Error *err);

/* Lists a tree and stores what differs from `known`, but stores no manifest. */
bool tree_scan(Store *store, const Tree *tree, const Manifest *known, Manifest *found, Error *err);

uint64_t stamp_of(const struct stat *info);

/* For each entry, whether its stamp is still true. */
const bool *stamps_check(const Tree *tree, const Manifest *known);

/* SAGENT_REBUILDABLE, taken apart: patterns for a folder's path, and names of what is in one. */
typedef struct {
    Patterns names;
    StrVec markers;
} Rebuildable;
Rebuildable rebuildable_of(const Tree *tree);

/* What a tree is made of, as a manifest names them and in its order. The top is "". */
StrVec tree_roots(const Tree *tree);

/* The paths that a snapshot does not look into: protected ones, sagent's own, and one root within another.
 * Sorted. */
StrVec tree_skipped(const Tree *tree);

/* Adds the branch that is checked out, and those that `base` has. */
void branches_add(const Tree *tree, const Manifest *base, Manifest *found);
bool branch_write(const Tree *tree, const Change *change);

/* Writes files and links below a folder of sagent's own, without the first `skipped` bytes of their paths. */
bool entries_write_out(Reader *reader, const char *folder, const Manifest *entries, size_t skipped, Error *err);

/* Whether a git index among the changes differs in what is staged, and not only in its cached file times. */
bool staging_differs(Store *store, const Tree *tree, const Changes *changes);

/* The first removes what only a live run's steps need, and the second all of them. */
void steps_close(const Store *store, int64_t run);
void steps_drop(const Store *store, int64_t run);
/* Makes them one, which needs no room beside the run's checkpoints. */
bool steps_merge_all(const Store *store, const Checkpoint *run);

/* The ids of the manifests that they are kept in. */
StrVec steps_ids(const Store *store, int64_t run);

Json *tree_to_json(const Tree *tree);
Tree tree_from_json(const Json *json, const ProjectFolder *folder);

/* Records an undo on a full disk, as a hard link to the record of the run that it reverses. */
bool checkpoint_begin_linked_undo(const Store *store, Checkpoint *undo, Error *err);
bool checkpoint_end_linked_undo(const Store *store, const Checkpoint *undo, Error *err);
