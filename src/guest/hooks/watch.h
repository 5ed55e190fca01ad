/* What the guest and docker/build/hook-watch.c agree on. */
#pragma once

#define WATCH_LIBRARY "/opt/sagent/libexec/hook-watch.so"
#define WATCH_AGENT_VARIABLE "SAGENT_WATCHED_PID"
#define WATCH_MARK_VARIABLE "SAGENT_HOOK_MARK" /* names a variable that the agent gives its hooks */
