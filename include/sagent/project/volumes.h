/* The volumes, and which set of them a run gets. Their names are a stored format. */
#pragma once

#include "sagent/agents/agents.h"
#include "sagent/project/project.h"

/* Runs that have the same set can affect each other. */
typedef struct {
    const char *project; /* NULL for the set that all projects share */
    const char *mode;    /* "", or -NETWORK-CREDENTIALS for a restricted run */
    const char *folder;  /* its key. Of the shared sets, the restricted ones are for one folder each */
    const char *suffix;
} VolumeSet;

typedef struct {
    const char *name, *holds;
    const char *target; /* absolute, or below the home folder. NULL for an agent's own */
    bool is_cache;
    bool is_per_project;   /* a project's set has it too */
    bool has_other_owners; /* only its top folder may be given to the agent */
} VolumeKind;
typedef LIST_OF(VolumeKind) VolumeKinds;

#define HOME_VOLUME "sagent-rootfs"
#define NESTED_VOLUME "sagent-containers"

/* These two belong to no set, and no sandbox can write to them. */
#define TOOLCHAINS_VOLUME "sagent-toolchains"
#define SIGN_IN_VOLUME_END "-sign-in"

/* The set's volumes for a run of this agent. The agent's own comes first. */
VolumeKinds volume_kinds(const Agent *agent, const VolumeSet *set);
const char *volume_name(const char *kind, const VolumeSet *set);
VolumeSet volume_set_shared(VolumeSet set);

/* What a volume's name tells. `project` and `folder` are NULL if it belongs to none. */
typedef struct {
    const char *name;
    VolumeKind kind;
    const char *project, *folder;
    bool has_suffix; /* the one that was asked about */
} KnownVolume;
typedef LIST_OF(KnownVolume) KnownVolumes;

/* Those that are sagent's, sorted: a project's under any suffix, and the others under this one. */
KnownVolumes volumes_known(const StrVec *names, const char *suffix);
