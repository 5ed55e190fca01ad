#pragma once

#include "sagent/image/image.h"

#define LARGEST_ARCHIVE ((size_t)1 << 30)

const char *dockerfile_render(const Settings *settings, User user);

/* Fills in the image's layers; then, once the shared image has a tag, all other tags. */
bool layers_describe(const Settings *settings, const Agent *agent, Image *image, Error *err);
void layers_name(Image *image);

/* The lines of SAGENT_DOCKERFILE, each with a plain end; "" when it has only comments. */
bool user_lines_read(const char *path, const char **lines, Error *err);

typedef enum { LAYER_MISSING, LAYER_OUTDATED, LAYER_CURRENT } LayerState;
LayerState layer_state(const Engine *engine, const char *tag, const char *parent);

/* A way to make a layer. The shortest starts from an image that has the first of its packages already. */
typedef struct {
    const char *from, *steps;
} LayerRecipe;
LayerRecipe layer_shortest_recipe(const Engine *engine, const Layer *layer);
const char *layer_dockerfile(const LayerRecipe *recipe);

/* The image with the host's whole trust store added. False when the host has none. */
bool image_with_host_store(const Image *plain, Image *trusting);
const char *host_trust_store(void);

/* In PEM: the system keychain's certificates, and those of the login keychain that macOS trusts. */
const char *keychain_authorities(const char *security);

/* The image to build on: the configured one, or one bootstrapped when no registry has it. */
bool base_image_ensure(const Settings *settings, const Engine *engine, bool refresh, const char *scratch,
                       int log, const char **base, Error *err);

bool context_write(const char *context, const Image *image, const char *dockerfile, Error *err);

/* Runs a child, copies its output to the log, and shows each of the Dockerfile's steps as it begins. */
bool run_logged(Child *child, const char *dockerfile, int log, Error *err);

/* Names the likely cause of a failed build from its log. `layer` is NULL for the shared image. */
void diagnose_build(const char *log_path, const Layer *layer, Error *err);
bool build_failed_on_certificate(const char *log_path);
