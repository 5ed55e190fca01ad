#pragma once

#include "sagent/project/project.h"

/* A record is named by the folder's identity, so finding one takes no search. */
bool record_read(const char *identity, ProjectFolder *folder);
bool record_write(const ProjectFolder *folder, Error *err);
bool record_remove(const char *identity);
ProjectFolders records_all(void);
bool records_begun(void);

/* Whether the folder is at that path now. */
bool folder_is_at(const ProjectFolder *folder, const char *path);
const char *identity_of_twin(const char *identity, const char *path);

/* Records that a folder is now at `path`, along with the others that have moved with it. */
void moves_note(ProjectFolder *folder, const char *path);

/* Looks for a missing folder under another name in its parent. */
void moves_look_for(ProjectFolder *folder);

/* Releases before 0.2 named a folder's stores by its path. Whether there are such, and this folder made them.
 */
bool stores_are_named_by(const char *path);

/* The paths for which such stores exist. */
StrVec stores_named_by_path(void);

const char *writable_mark(const char *folder);
