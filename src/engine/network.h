/* The parts of engine_join_network. */
#pragma once

#include "sagent/engine/engine.h"

#define SHARED_NETWORK_FIX "SAGENT_SHARED_NETWORK=1 does without, and lets sandboxes reach one another"

/* With NETWORKS_LEASED there are this many, numbered from 0. Docker's one network is NO_SLOT. */
enum { NO_SLOT = -1, NETWORK_SLOTS = 256 };
const char *network_name(int slot);

/* Makes the network if it is missing, and refuses one that has other options. */
bool network_provide(const Engine *engine, int slot, const char **id, Error *err);

/* How long a helper that examines the network may take. A busy engine starts containers slowly. */
int network_patience_ms(const Engine *engine);

/* Starts a container on each, and fails if the second can connect to the first. */
bool network_probe(const Engine *engine, const char *image, const char *first, const char *second, Error *err);

/* Gives a container on Docker's network the name servers that it would have on the default bridge. */
bool network_add_resolver(const Engine *engine, const char *image, StrVec *options, Error *err);

/* What has been found out about the engine's networks. A note holds for a day, while the same daemon runs and
 * `depends_on` is the same; after that it reads as "". */
const char *note_path(const Engine *engine, const char *topic);
const char *note_read(const Engine *engine, const char *topic, const char *depends_on);
void note_write(const Engine *engine, const char *topic, const char *depends_on, const char *text);

/* A helper's command line on any network, up to its last argument. */
Child helper_child_on(const Engine *engine, const Helper *helper, const char *network);
