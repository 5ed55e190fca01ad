#pragma once

#include "sagent/copies.h"

/* A copy's folder has these, and a record that is written last. */
#define COPY_TREE "tree"
#define COPY_GIT "git"
#define COPY_PRIVATE "private"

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

/* What git would do to put the copy's commits on the current branch. */
typedef struct {
    Manifest base, theirs; /* to merge the files from, in place of the copy's */
    Changes git_changes;   /* to the index, the branch and the state of a merge */
    StrVec touched;        /* the paths that the commits change; sorted */
    StrVec conflicts;
    const char *description;
} CommitPlan;

bool commits_plan(Store *store, const ApplyRequest *request, const char *head, const MergeInput *files,
                  CommitPlan *plan, Error *err);

/* A path as a commit has it. `object` is NULL when it is not there. */
typedef struct {
    const char *path, *object;
    unsigned mode;
} Version;

typedef struct {
    Version from, to;
} TreeChange;
typedef LIST_OF(TreeChange) TreeChanges;

/* Runs a git command that prints differences as --raw -z does. */
bool raw_differences(Child *git, TreeChanges *changes, Error *err);

/* A dependency folder, relative to the workspace, and why it cannot work in the sandbox. */
typedef struct {
    const char *path, *reason;
} Unusable;
typedef LIST_OF(Unusable) Unusables;
Unusables dependencies_unusable(const Settings *settings, const Facts *facts, const char *top);

/* Why a node_modules cannot work in the sandbox, or NULL. */
const char *addons_problem(const char *node_modules, const char *node_version);

const char *node_version_inside(const Settings *settings, const Facts *facts, const char *top);
