/* The volumes, and which set of them a run gets. Their names are a stored format. */
#pragma once

#include "sagent/settings.h"

typedef struct {
    const char *name, *target;
    const char *holds;
    bool is_cache;
    bool has_other_owners; /* only its top folder may be given to the agent */
} VolumeKind;

typedef LIST_OF(VolumeKind) VolumeKinds;

/* Those that a run of this agent mounts, outer ones first; with NULL, those of every built-in agent. */
VolumeKinds volume_kinds(const Agent *agent);

/* Runs that share volumes can affect each other, so a restricted run gets a set for its project and mode. */
const char *volume_name(const VolumeKind *kind, const Settings *settings, const char *workspace);

/* The kind of a volume in any set under this suffix, or NULL when the volume is not one of those. */
const VolumeKind *volume_kind_of(const char *name, const char *suffix);
