#pragma once

#include "sagent/plan.h"

/* A host folder that is about to be mounted. */
typedef struct {
    const ResolvedPath *path;
    const char *purpose;
    bool writable;
    const char *otherwise; /* what the user can do instead of mounting it */
    bool optional;         /* a refusal is only a warning */
    const char *target;    /* NULL for its own path */
    bool planted;
    Watch watch;
} Folder;
typedef LIST_OF(Folder) Folders;

/* Refuses a folder that is not safe to mount beside the others. */
bool folder_check(const PlanInput *in, const Folder *folder, const Folders *all, Error *err);

/* Whether it is the home folder or lies above it. Once allowed, what it must not show is masked. */
bool folder_holds_home(const Facts *facts, const char *physical);
