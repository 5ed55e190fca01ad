#pragma once

#include "sagent/engine/engine.h"

/* Needs only the program and the endpoint. It starts no process. */
const char *cache_folder_for(const Engine *engine);

/* False for an engine in a VM or on another computer, which can restart with no sign of it here. */
bool cache_would_notice_changes(const Engine *engine);
