/* Undoing a run in a git repository. */
#pragma once

#include "internal.h"
#include "sagent/checkpoint/rewrite.h"

/* NULL if it can go back. */
const char *why_unit_stays(const UndoInput *in, const Unit *unit);
const char *ref_left_text(const char *name, const char *earlier);

typedef struct {
    Store *store;
    const Tree *tree;
    const UndoInput *in;
    Reader *reader;
    Intake *intake;
} RepositoryJob;

/* Fails if it must stay whole. `staying` gains the git folders of the worktrees that are not put back. */
bool repository_plan(const RepositoryJob *job, const Unit *unit, Undo *undo, StrVec *staying, Error *err);

/* What a path in a git folder is for. */
typedef enum {
    ROLE_OBJECT,   /* named after its content, and only ever added */
    ROLE_REFS,     /* holds refs that all worktrees share */
    ROLE_CHECKOUT, /* holds one worktree's HEAD, or its reflog */
    ROLE_PROGRESS, /* of one worktree's merge, rebase or bisection */
    ROLE_INDEX,
    ROLE_LOCK,
    ROLE_SETTING,
    ROLE_OTHER,
} GitRole;

typedef struct {
    GitRole role;
    const char *worktree; /* its git folder within the repository's: "" or "worktrees/NAME" */
} GitPart;
GitPart git_part(const char *path_in_repository);

typedef struct {
    const char *name, *value; /* an object, or "ref: NAME" */
} Ref;
typedef LIST_OF(Ref) Refs;

/* One version of a repository, written out so that git can read it. It has no setting or hook of the original.
 */
typedef struct {
    const char *folder; /* NULL if it could not be written */
    const char *path;   /* the repository, as the manifest calls it */
    const Manifest *manifest;
} Replica;

/* Gives the replicas in `scratch` the repository's objects, and these lost ones. */
bool replicas_prepare(Reader *reader, const char *scratch, const char *physical, const char *path,
                      const Manifest *lost);

/* `entries` are the repository's own, without those of its submodules. */
Replica replica_write(Reader *reader, const char *folder, const char *path, const Manifest *entries);

/* Sorted by name, and without the stash. */
bool replica_refs(const Replica *replica, Refs *refs);
const char *refs_value(const Refs *refs, const char *name);
bool refs_differ(const Refs *a, const Refs *b);

/* "OBJECT MESSAGE" for each entry in a reflog, the latest first. */
StrVec replica_log(const Replica *replica, const char *worktree, const char *ref);

/* "ID SUBJECT" for each commit in a range, which has a revision on each line. The oldest comes first. */
StrVec replica_commits(const Replica *replica, const Buf *range);

typedef struct {
    const char *branch, *commit; /* either may be NULL */
} Head;
bool heads_differ(Head a, Head b);
Head replica_head(const Replica *replica, const char *worktree);

/* For each path in the index, in order: the letter that `ls-files -v` has for its flags, and then a line of
 * "MODE OBJECT STAGE" for each stage. */
#define STAGED_PLAINLY "H"
bool replica_staged(const Replica *replica, const char *worktree, Refs *staged);

/* Whether it has every object that these revisions, one a line, lead to. */
bool replica_is_connected(const Replica *replica, const char *revisions);

/* A value of NULL deletes. */
bool replica_set_refs(const Replica *replica, const Refs *refs, Error *err);
bool replica_set_stashes(const Replica *replica, const StrVec *stashes, Error *err);
bool replica_set_staged(const Replica *replica, const char *worktree, const Refs *staged, Error *err);

/* The replica's files of that role, as changes to its manifest. Their contents go to the store. */
bool replica_changes(const Replica *replica, Intake *intake, GitPart part, Changes *changes, Error *err);
