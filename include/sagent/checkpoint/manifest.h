/* Manifests: what a tree holds at one moment, and the differences between two. Plain values, with no I/O.
 * Git's trees are not used, because they cannot hold `.git`, an empty folder or a full mode. */
#pragma once

#include "sagent/base/str.h"

/* The letters are stored. */
typedef enum {
    ENTRY_FILE = 'f',
    ENTRY_LINK = 'l',
    ENTRY_FOLDER = 'd',
    ENTRY_BRANCH = 'b',
    /* These are left out: the manifest says that they were there, and the store holds nothing of them. */
    ENTRY_SPECIAL = 's', /* a socket, a FIFO, a device, or a folder that is nested too deeply */
    ENTRY_UNREADABLE = 'u',
    ENTRY_TOO_LARGE = 't',
    ENTRY_REBUILDABLE = 'r',
    ENTRY_PROTECTED = 'p',
    ENTRY_IGNORED = 'x', /* only format 1 left out what git ignores */
} EntryKind;

/* Paths are relative to the tree, except those that start with a slash. Their first part names something
 * outside it: the git folder of a linked worktree or a submodule, or what outside_name gives. */
#define OUTSIDE_GIT "/git"
#define OUTSIDE_BRANCHES "/branch" /* only format 2 has these, for a linked worktree */

/* The other host folders that a run can write. Others write in the last two as well. */
typedef enum { OUTSIDE_MOUNT, OUTSIDE_DROP, OUTSIDE_TRANSCRIPTS, OUTSIDE_NONE } OutsideKind;
const char *outside_name(OutsideKind kind, const char *physical);
OutsideKind outside_kind(const char *path);

/* For people: the whole path for such a folder, and `.git` for the git folder. */
const char *path_spelled_out(const char *path);

#define NO_CONTENT "-"

typedef struct {
    const char *path;
    const char *content; /* its id in the store, or a branch's commit */
    uint64_t stamp;      /* differs once it has changed on the disk; 0 when that cannot be told */
    uint64_t identity;   /* a hard link's inode; for a too large item, a hash that survives a move */
    int64_t size;
    int64_t modified_ns; /* a file's; 0 before format 3 */
    unsigned mode;
    EntryKind kind;
} Entry;

/* These take NULL, for a path that is not there. */
bool entry_is(const Entry *entry, EntryKind kind);
bool entry_has_content(const Entry *entry);
bool entry_is_left_out(const Entry *entry);
bool entries_equal(const Entry *a, const Entry *b);

/* Why it is left out, in a few words. */
const char *entry_why_left_out(const Entry *entry);

const Entry *entry_copy(Entry entry);

/* Sorted by path_order. */
typedef LIST_OF(Entry) Manifest;
const Entry *manifest_find(const Manifest *manifest, const char *path);

/* A faster find, for a caller whose paths come in order. `at` starts at 0. */
const Entry *manifest_seek(const Manifest *manifest, size_t *at, const char *path);

/* The next entry that does not lie within this one. */
const Entry *manifest_skip(const Manifest *manifest, const Entry *entry);

/* The left-out entry that the path is, or lies within; or NULL. */
const Entry *manifest_leaves_out(const Manifest *manifest, const char *path);

/* What lies at or below the path. It shares its entries with the manifest. */
Manifest manifest_within(const Manifest *manifest, const char *path);

enum { MANIFEST_FORMAT = 3 };

/* Most stamps are only a cache, so a manifest is stored without them. */
typedef enum { PRINT_FOR_STORE, PRINT_WITH_STAMPS } ManifestStyle;
Buf manifest_print(const Manifest *manifest, ManifestStyle style);

/* Gives the format's number, or 0 for a damaged or unknown one. The entries point into the
 * text, which changes. */
int manifest_parse(Buf *text, Manifest *manifest);

/* The same for one piece of a stored manifest, which may lack the heading. */
bool manifest_parse_part(Buf *text, Manifest *manifest);

typedef struct {
    const char *path;
    const Entry *before, *after;
} Change;

/* Sorted by path_order. */
typedef LIST_OF(Change) Changes;
Changes manifest_compare(const Manifest *before, const Manifest *after);
Manifest manifest_apply(const Manifest *manifest, const Changes *changes);
void changes_sort(Changes *changes);
const Change *changes_find(const Changes *changes, const char *path);

/* The wanted changes that can be made to a tree. Missing parent folders are added, as `source` has them. A
 * folder is not removed while something stays in it. Paths that cannot be written are added to `blocked`. */
Changes changes_possible(const Manifest *tree, const Changes *wanted, const Manifest *source, StrVec *blocked);

/* Whether a change only makes or removes a folder whose contents change too, and so need not be listed. */
bool change_is_implied(const Changes *changes, const Change *change);

/* "added", "changed" or "deleted" */
const char *change_verb(const Change *change);

/* "2 added, 1 changed", or "" for none. */
const char *changes_summary(const Changes *changes);

/* The part of the path within git's own data, or NULL. */
const char *path_in_git(const char *path);
bool path_is_git_index(const char *path);

/* Whether it is one of these or below one. An empty list selects everything. */
bool path_is_selected(const char *path, const StrVec *only);
Changes changes_selected(const Changes *changes, const StrVec *only);

/* Leaves out build folders and then the largest items, until what the manifest adds to `base` is within the
 * limit. */
void manifest_fit_limit(Manifest *manifest, const Manifest *base, int64_t limit);
