/* The sandbox's image: what goes into it, its tag, and building it. */
#pragma once

#include "sagent/engine.h"
#include "sagent/os.h"
#include "sagent/settings.h"

#define IMAGE_REPOSITORY "sagent-sandbox"
#define TOOLS_REPOSITORY "sagent-tools" /* the same without the agents, for updates */

typedef struct {
    const char *tag; /* hashes all that goes into the image */
    const char *dockerfile;
    const char *files;                            /* the name and hash of each that is copied in */
    const char *certificates;                     /* PEM, or "" */
    const char *buildkit_archive, *buildkit_hash; /* "" for the official release */
    bool trusts_host_store;
    bool present;
} Image;

/* The image for these settings. Asks no engine, and fails only for bad input files. */
bool image_describe(const Settings *settings, User user, Image *image, Error *err);

/* The same, and whether the engine has it, or its twin that trusts the host's certificates. */
bool image_find(const Settings *settings, User user, const Engine *engine, Image *image, Error *err);

/* The part after the colon, of each tag that these settings may use. */
StrVec image_hashes(const Settings *settings, User user);

/* A descriptor that keeps others from building; -1 on failure. */
int image_lock(Error *err);

/* Callers at the same moment share one build of a missing image. */
typedef enum { BUILD_IF_MISSING, BUILD_AGENTS, BUILD_EVERYTHING } BuildScope;
bool image_build(const Settings *settings, User user, const Engine *engine, BuildScope scope, Image *image,
                 Error *err);

/* What the image holds, as an object of name to version. Starts a helper container. */
bool image_versions(const Engine *engine, const Image *image, Json **versions, Error *err);

/* The certificates in PEM text, checked and with everything between them dropped. */
bool pem_certificates(const char *text, const char **certificates, Error *err);
