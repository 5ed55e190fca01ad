/* What the parts of a repository's undo share. */
#pragma once

#include "repository.h"

typedef enum { BEFORE, AFTER, NOW, VERSION_COUNT } Version;

typedef struct {
    const char *name;     /* as in GitPart */
    bool is_out_of_reach; /* its files are not where the run could write */
    bool stays;
    Head heads[VERSION_COUNT];
} Worktree;

typedef struct {
    Store *store;
    const Tree *tree;
    const Unit *unit;
    Reader *reader;
    Intake *intake;
    const Manifest *on_disk;
    Manifest versions[VERSION_COUNT];
    Changes by_run, since;
    LIST_OF(Worktree) worktrees;
    bool asks_git;
    Replica replicas[VERSION_COUNT];
    StrVec in_use;         /* branches that a staying worktree has checked out */
    StrVec others_refs;    /* branches that were worked on elsewhere during the run */
    StrVec others_commits; /* the commits that were made or visited there */
    Undo undo;
} RepositoryPlan;

#define ANY_WORKTREE NULL
#define ROLES(role) (1U << (role))
#define STATE_ROLES (ROLES(ROLE_CHECKOUT) | ROLES(ROLE_PROGRESS))

GitPart repository_part(const RepositoryPlan *p, const char *path);
bool changes_have_role(const RepositoryPlan *p, const Changes *changes, unsigned roles, const char *worktree);
bool path_has_role(const RepositoryPlan *p, const char *path, unsigned roles, const char *worktree);
const Entry *repository_file(const RepositoryPlan *p, Version version, const char *worktree, const char *name);

/* For people: with the repository's path, unless it is the workspace's own. */
const char *repository_text(const RepositoryPlan *p, const char *what);

/* Plans to put those files back as they were before the run. */
void repository_restore(RepositoryPlan *p, unsigned roles, const char *worktree);
void repository_restore_path(RepositoryPlan *p, const char *path);

/* The main one comes first. */
void worktrees_find(RepositoryPlan *p);
bool worktree_plan(RepositoryPlan *p, Worktree *worktree, Error *err);

/* Whether the refs from before the run still lead to a whole history. */
bool refs_have_their_objects(const RepositoryPlan *p);

/* Without `asks_git`, this only names the refs that go back. It needs every worktree planned. */
bool refs_plan(RepositoryPlan *p, Error *err);
