/* Files that are compiled in, so that the installed binary needs no other file. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* as in the repository */
    const char *content;
    size_t len;
    const char *hash; /* taken by the build, to spare each launch the time */
} EmbeddedFile;

/* Each ends with a NULL path. */
extern const EmbeddedFile embedded_files[];  /* docker/ and the guest's sources */
extern const EmbeddedFile embedded_agents[]; /* the built-in agents' descriptions */
