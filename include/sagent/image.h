/* The sandbox's image: what goes into it, its tag, and building it. */
#pragma once

#include "sagent/engine.h"
#include "sagent/os.h"
#include "sagent/settings.h"

#define IMAGE_REPOSITORY "sagent-sandbox"

typedef struct {
    const char *tag; /* hashes all that goes into the image */
    const char *dockerfile;
    const char *certificates; /* PEM, or "" */
    bool trusts_host_store;
    bool present;
} Image;

/* The image for these settings. Asks no engine, and fails only for bad input files. */
bool image_describe(const Settings *settings, User user, Image *image, Error *err);

/* The same, and whether the engine has it, or its twin that trusts the host's certificates. */
bool image_find(const Settings *settings, User user, const Engine *engine, Image *image, Error *err);

/* Builds an image that image_find did not find. Callers at the same moment share one build. */
bool image_build(const Settings *settings, User user, const Engine *engine, Image *image, Error *err);

/* What the image holds, as an object of name to version. Starts a helper container. */
bool image_versions(const Engine *engine, const Image *image, Json **versions, Error *err);

/* The certificates in PEM text, checked and with everything between them dropped. */
bool pem_certificates(const char *text, const char **certificates, Error *err);
