#pragma once

#include "sagent/engine/engine.h"

/* Where the docker CLI will connect, found the way it does: DOCKER_HOST, then the current context. */
const char *docker_endpoint(void);

/* The same for a Podman that uses a service; "" when that is not known. */
const char *podman_endpoint(void);

/* Whether the endpoint is on another computer. */
bool endpoint_is_remote(const char *endpoint);
