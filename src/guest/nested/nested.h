/* Nested containers: a store of this sandbox's own, and services that start when they are first used. */
#pragma once

#include "../guest.h"

#define NESTED_RUN "/run/podman"
#define NESTED_STORE NESTED_RUN "/store" /* a link to the leased store */

/* Leases the project's lowest free store for the life of the sandbox, and points Podman at it. */
bool store_lease(const char *folder_key, Error *err);

/* Binds the services' sockets, then serves them in the background. Does nothing if they are served. */
bool services_start(Error *err);
