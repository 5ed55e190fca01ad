/* Runs that outlive their terminal. Such a run is supervised by a process in a session of its own, whose output
 * goes to a log. */
#pragma once

#include "sagent/launch/launch.h"
#include "sagent/runs/logs.h"

/* Starts the planned run in the background, and returns once its command runs or it has ended. */
bool detached_start(Launch *launch, Log *log, Error *err);

/* How an attach ended: the user detached, the run is ending, or attaching failed. */
typedef enum { LEFT_RUNNING, LEFT_ENDING, LEFT_FAILED } Leaving;

/* Shows the agent's terminal until the user detaches or the run ends. */
Leaving detached_attach(const Run *run, Error *err);
