/* What the steps of a start share. */
#pragma once

#include "../guest.h"

/* A path in the agent's configuration volume, and a descriptor that holds the lock on all of it. */
const char *config_path(const Handover *handover, const char *name);
int config_lock(const Handover *handover);

/* Like folder_make, but other users can enter it, as those of nested containers must. */
bool folder_make_open(const char *path);

/* Makes a link and the folders above it. Whatever is there already stays, and counts as success. */
bool link_make(const char *target, const char *path);

/* The same through sudo, for pairs of a target and a path. */
bool links_make_as_root(const StrVec *pairs, Error *err);

/* Whether writing there would change one of the user's own folders, which can be mounted anywhere in the home.
 */
bool is_in_hosts_folder(const Handover *handover, const char *path);

/* A program's version, as the image's build recorded it; "" for a program that it does not list. */
const char *image_version_of(const char *program);

/* Lets node-gyp build for the Node.js in that folder with no download. */
void node_offer_headers(const Handover *handover, const char *version, const char *prefix);

/* Returns in a child. This process waits for that, and leaves its exit status for the host. */
void status_report_from_parent(void);
