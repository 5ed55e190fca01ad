/* The output and the exit status of detached runs. A log stays after its run. */
#pragma once

#include "sagent/runs/journal.h"

#define LOGS_FOLDER "logs-1"

typedef struct {
    const char *folder;
    Run run;               /* its folder is gone once it has ended */
    ReadPosition shown[3]; /* how much of stdout and stderr has been printed */
    bool shows_steps;
    JournalPosition steps_shown;
} Log;
typedef LIST_OF(Log) Logs;

bool log_create(const Plan *plan, Log *log, Error *err);

/* Marks the log as being written, for as long as the descriptor is open in any process. */
int log_hold(const Log *log);

/* Sends this process's stdout and stderr to the log, by way of a process that bounds their size. log_finish has
 * that one record the status, once it has written all that came before. */
bool log_take_output(const Log *log, int *finisher, Error *err);
void log_finish(const Log *log, int finisher, int status);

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
