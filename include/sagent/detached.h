/* Runs that outlive their terminal. Such a run is supervised by a process in a session of its own, whose output
 * goes to a log. The log stays after the run. */
#pragma once

#include "sagent/launch.h"
#include "sagent/runs.h"

#define LOGS_FOLDER "logs-1"

typedef struct {
    const char *folder;
    Run run;          /* its folder is gone once it has ended */
    int64_t shown[3]; /* how much of stdout and stderr has been printed */
} Log;
typedef LIST_OF(Log) Logs;

/* Starts the planned run in the background, and returns once its command runs or it has ended. */
bool detached_start(Launch *launch, Log *log, Error *err);

/* How an attach ended: the user detached, the run is ending, or attaching failed. */
typedef enum { LEFT_RUNNING, LEFT_ENDING, LEFT_FAILED } Leaving;

/* Shows the agent's terminal until the user detaches or the run ends. */
Leaving detached_attach(const Run *run, Error *err);
bool run_is_attached(const Run *run);

bool log_create(const Plan *plan, Log *log, Error *err);
const char *log_path(const Log *log, int stream);
void log_record_status(const Log *log, int status);

/* The newest first. */
Logs logs_all(void);
bool log_is_of(const Log *log, const ProjectFolder *folder);

/* Prints what has been added to one stream since the last time. */
void log_show(Log *log, int stream);

/* Skips what the stream holds so far, so that log_show prints only later output. */
void log_skip(Log *log, int stream);

/* True once nothing more will be written. */
bool log_is_complete(const Log *log);

/* -1 while it runs, and when sagent itself was killed. */
int log_status(const Log *log);
