/* What sagent keeps for each project, on the host and in the engine: for listing it, and for removing it. */
#pragma once

#include "common.h"
#include "sagent/copies/copies.h"

typedef struct {
    KnownVolume volume;
    int64_t size; /* -1 when it cannot be measured */
} SizedVolume;
typedef LIST_OF(SizedVolume) SizedVolumes;

typedef struct {
    ProjectFolder folder;
    bool exists;
    bool is_chosen; /* for removal */
    int64_t size;   /* of all that would go with it */
    Copies copies;
    SizedVolumes volumes;  /* of the shared sets, those that are this folder's alone */
    StrVec store_volumes;  /* those that hold its nested stores */
    StrVec nested_volumes; /* in those stores */
    int64_t in_home;       /* the part of `size` that lies in the project's volumes */
} KeptFolder;

typedef struct {
    const char *id;
    LIST_OF(KeptFolder) folders;
    SizedVolumes volumes;
} KeptProject;

typedef struct {
    const Launch *launch;
    const char *image; /* for the helper; NULL when it is not built */
    SizedVolumes volumes;
    LIST_OF(KeptProject) projects;
} Kept;

/* To measure, a container also looks into the volumes: their files may be in a VM, or other users'. */
typedef enum { KEPT_NAMES, KEPT_MEASURED } KeptDetail;
bool kept_find(Launch *launch, KeptDetail detail, Kept *kept, Error *err);

int64_t kept_project_size(const KeptProject *project);

/* Runs a command of HELPER_PROGRAM on these volumes. */
bool kept_run_helper(const Kept *kept, const StrVec *volumes, bool writable, const char *const *command,
                     Child *ended, Error *err);

/* Checked before anything goes, so that nothing is left half deleted. */
bool kept_check_unused(const Engine *engine, const StrVec *volumes, Error *err);

/* What removing the chosen folders would delete, a line each. A project's volumes go with its last folder. */
StrVec kept_describe_chosen(const Kept *kept);
bool kept_remove_chosen(const Kept *kept, Error *err);
