/* Which project a folder belongs to, and where its state is kept. A repository's worktrees and subfolders are
 * one project. A folder is known by what it is on the disk, so it is still the same after a move, and another
 * one at its old path is not. Paths here are physical. */
#pragma once

#include "sagent/base/error.h"
#include "sagent/base/str.h"

typedef struct {
    const char *path;     /* where it was last seen */
    const char *identity; /* see folder_identity */
    const char *project;  /* the project's id */
    const char *origin;   /* never changes; the folder's stores are named by its hash */
    bool in_repository;   /* when it was first seen, and so before any agent could have made it one */
    StrVec moves;         /* of the project's folders, oldest first: from, to, from, to */
    int64_t since_ms;     /* when it was first seen */
} ProjectFolder;
typedef LIST_OF(ProjectFolder) ProjectFolders;

/* For a folder that has no record, this is what project_keep would write. */
ProjectFolder project_folder(const char *path);

/* Settles the folder's project for good. Call it before an agent can write there, and before storing anything.
 */
bool project_keep(const char *path, Error *err);

/* Every folder that has a record or a store, in order of path. */
ProjectFolders project_folders(void);
bool project_folder_exists(const ProjectFolder *folder);

/* For a folder that has no checkpoints yet: another project's folder that was at its path before. */
bool project_predecessor(const ProjectFolder *folder, ProjectFolder *before);

/* Gives the folder at `path` the place of one that is gone. What it had itself is kept, as a folder that is
 * gone. */
bool project_adopt(const char *path, const ProjectFolder *gone, Error *err);

/* Deletes the folder's stores, and then its record. */
bool project_forget(const ProjectFolder *folder, Error *err);

/* Where a path that was stored earlier is now. NULL gives NULL. */
const char *project_path_now(const ProjectFolder *folder, const char *path);

typedef enum {
    STORE_CHECKPOINTS,
    STORE_COPIES,
    STORE_APPROVAL,
    STORE_PRIVATE,
    STORE_NETWORK_LOG,
    STORE_OLDER_NETWORK_LOG,
    STORE_PINNED_NODE,
    STORE_LANGUAGE,
    STORE_KIND_COUNT
} StoreKind;
const char *project_store(const ProjectFolder *folder, StoreKind kind);
const char *project_store_at(const char *path, StoreKind kind);

/* What stands for the folder in the names of its stores. */
const char *project_folder_key(const ProjectFolder *folder);

/* Those of its stores that exist. STORE_PRIVATE may be several: one for each set of volumes. */
StrVec project_stores(const ProjectFolder *folder);

/* The folder that holds every store of that kind. */
const char *project_stores_folder(StoreKind kind);

/* Whether any agent has been able to write there, so that links in it are to be distrusted. This goes by path,
 * since a link is reached by one. */
void writable_remember(const char *folder);
bool was_writable(const char *path);

/* The outermost such folder around the path, or NULL. */
const char *writable_root(const char *path);
