/* What the commands share. */
#pragma once

#include "sagent/commands/commands.h"
#include "sagent/launch/launch.h"
#include "sagent/runs/runs.h"
#include "sagent/sys/report.h"

/* A launch with its settings loaded and their warnings printed. */
bool load(const Invocation *call, Launch *launch, Error *err);

/* The same with a working engine. Returns 0, or the status to exit with, having said why. */
int load_with_engine(const Invocation *call, Launch *launch);

typedef struct {
    const char *name;
    Command *run;
    size_t fewest, most; /* arguments after its name */
    const char *usage;   /* it takes the flags that are named here */
} Subcommand;

/* The list ends with a NULL name, and its first entry is the default. */
int run_subcommand(const Invocation *call, const char *command, const Subcommand *subcommands);

Command config_example;

/* At a terminal, asks about a .sagent.conf that has changed since its approval. True once it is approved. */
bool offer_changed_project(const Invocation *call, const Settings *settings);

/* Starts a prepared launch in the background, and returns the status to exit with. */
int start_detached(Launch *launch);

/* An id is a container's name, or at least three characters from the start of its last part. */
bool id_matches(const char *id, const char *container);

/* A run also has a number in its folder. This turns such a number into the container's name, and leaves any
 * other id, and NULL, as it is. */
const char *id_resolve(const char *id);

/* The current folder and those above it. */
ProjectFolders folders_around(void);
bool run_is_from(const RunRecord *record, const ProjectFolders *folders, const char *copy);

/* Of the runs that have a report: the one with that id, or with none the latest that is from here. */
bool find_reported_run(const char *id, const char *copy, Run *found);

/* "40s", "3m", "2h05m" */
const char *duration_text(int64_t seconds);

/* The one running sandbox that is meant: with no id the current folder's, and with `copy` that copy's. It waits
 * for one that is still starting. */
bool choose_sandbox(const char *id, const char *copy, Run *chosen, Error *err);

/* The engine's sandboxes, other users' too, and those of our runs whose container does not exist right now. */
bool find_sandboxes(const Launch *launch, const Runs *runs, Sandboxes *sandboxes, Error *err);
const Run *run_of(const Runs *runs, const Sandbox *sandbox);

void port_add_json(Json *list, const Port *port);

const char *time_text(int64_t seconds);

/* Prints a value on stdout. Returns 0. */
int print_json(const Json *json);

Json *limits_json(const Plan *plan);
Json *error_json(const Error *err);

/* Rows of cells, printed with their columns lined up. Cells are escaped. */
typedef LIST_OF(StrVec) Table;
#define table_row(table, ...) table_add(table, STRINGS(__VA_ARGS__))
void table_add(Table *table, const char *const *cells);

/* A table has a row of headings, or else labels down its first column. */
typedef enum { TABLE_HEADED, TABLE_LABELLED } TableStyle;
void table_print(const Table *table, TableStyle style);
