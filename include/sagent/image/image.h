/* The sandbox's image: what goes into it, its tag, and building it. */
#pragma once

#include "sagent/engine/engine.h"
#include "sagent/settings/settings.h"
#include "sagent/sys/os.h"

#define IMAGE_REPOSITORY "sagent-sandbox"
#define TOOLS_REPOSITORY "sagent-tools" /* the same without the agents, for updates */

/* A thin image on top of another. */
typedef struct {
    const char *source; /* what it is for, in messages */
    const char *steps;  /* Dockerfile lines, which run as root */
    StrVec packages;    /* when the steps install these and do nothing else */
    bool is_users;      /* the steps are not sagent's own */
    const char *parent, *tag;
} Layer;
typedef LIST_OF(Layer) Layers;

/* The shared image and its layers. A tag hashes all that goes into it. */
typedef struct {
    const char *tag;        /* the top one, which the sandbox runs */
    const char *own_tag;    /* the last with no lines of the user's, which the gate and helpers run */
    const char *shared_tag; /* the one below all layers */
    Layers layers;
    const char *dockerfile;                       /* the shared image's */
    const char *files;                            /* the name and hash of each that is copied in */
    const char *certificates;                     /* PEM, or "" */
    const char *buildkit_archive, *buildkit_hash; /* "" for the official release */
    bool trusts_host_store;
    bool has_shared, present; /* the engine has the shared image; and every layer too */
    bool outdated;            /* a layer was built before the image below it was updated */
} Image;

/* The image for these settings. Asks no engine, and fails only for bad input files. */
bool image_describe(const Settings *settings, const Agent *agent, User user, Image *image, Error *err);

/* The same, and whether the engine has it, or its twin that trusts the host's certificates. */
bool image_find(const Settings *settings, const Agent *agent, User user, const Engine *engine, Image *image,
                Error *err);

/* The shared image's Dockerfile, followed by each layer's steps. */
const char *image_whole_dockerfile(const Image *image);

/* Refuses content for SAGENT_DOCKERFILE that could never be built. `path` is for the message. */
bool user_lines_check(const char *path, const Buf *content, Error *err);

/* The tags of the layers that a project last ran on. */
void layers_note_use(const char *folder, const Agent *agent, const Image *image);
StrVec layers_last_used(const char *folder, const Agent *agent);

/* The folders that have run on layers. Those that are gone are forgotten. */
StrVec layers_sweep_projects(void);

/* Each tag that these settings may use; none when they name a bad file. */
StrVec image_tags(const Settings *settings, const Agent *agent, User user);

/* A descriptor that keeps others from building; -1 on failure. */
int image_lock(Error *err);

/* Callers at the same moment share one build of a missing image. Each scope includes those before it. */
typedef enum { BUILD_IF_MISSING, BUILD_LAYERS, BUILD_AGENTS, BUILD_EVERYTHING } BuildScope;
bool image_build(const Settings *settings, const Agent *agent, User user, const Engine *engine,
                 BuildScope scope, Image *image, Error *err);

/* What the image holds, as an object of name to version. Starts a helper container. */
bool image_versions(const Engine *engine, const char *tag, Json **versions, Error *err);

/* The certificates in PEM text, checked and with everything between them dropped. */
bool pem_certificates(const char *text, const char **certificates, Error *err);
