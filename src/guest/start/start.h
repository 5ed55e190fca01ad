/* What the steps of a start share. */
#pragma once

#include "../guest.h"

/* A path in the agent's configuration volume, and a descriptor that holds the lock on all of it. */
const char *config_path(const Json *handover, const char *name);
int config_lock(const Json *handover);

/* A program's version, as the image's build recorded it; "" for a program that it does not list. */
const char *image_version_of(const char *program);

/* Lets node-gyp build for the Node.js in that folder with no download. */
void node_offer_headers(const char *version, const char *prefix);
