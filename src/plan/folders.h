#pragma once

#include "sagent/plan/plan.h"

/* A host folder that is about to be mounted. */
typedef struct {
    const ResolvedPath *path;
    const char *purpose;
    bool writable;
    const char *otherwise; /* what the user can do instead of mounting it */
    bool optional;         /* a refusal is only a warning */
    const char *in_config; /* its place in the agent's volume; NULL for its own path */
    Watch watch;
    bool may_be_file;
    bool is_argument; /* the user named it to the agent, and may not expect a mount */
} Folder;
typedef LIST_OF(Folder) Folders;

/* Refuses a folder that is not safe to mount beside the others. */
bool folder_check(const PlanInput *in, const Folder *folder, const Folders *all, Error *err);

/* The same refusals, as far as they concern a file that is copied in or out. */
bool carried_file_check(const PlanInput *in, const NamedPath *named, Error *err);

/* Places the volumes around the host's folders that the plan has so far. */
bool plan_home(const PlanInput *in, Plan *plan, Error *err);

Folders folders_wanted(const PlanInput *in);

/* Whether it is the home folder or lies above it. Once allowed, what it must not show is masked. */
bool folder_holds_home(const Facts *facts, const char *physical);

/* The sandbox's own folder that a mount there would cover, or NULL. */
const char *folder_covers_system(const char *path);
