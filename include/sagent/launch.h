/* A launch flows one way: settings -> facts -> plan -> engine command -> supervision -> clean-up. */
#pragma once

#include "sagent/image.h"
#include "sagent/plan.h"

/* Each stage fills in its part. Those that only look are shared with status and doctor. */
typedef struct {
    Request request;
    Settings settings;
    Freshness freshness; /* only a launch may trust the cache, because it alone finds out when that is wrong */
    Engine engine;
    Facts facts;
    Plan plan;
    Image image;
} Launch;

/* A launch with default settings and no engine. */
Launch launch_new(const Agent *agent);

bool launch_load_settings(Launch *launch, const Overrides *overrides, Error *err);

/* On failure the launch keeps a stand-in that enforces everything, so that it can still be planned. */
bool launch_find_engine(Launch *launch, Error *err);
bool launch_gather_facts(Launch *launch, Error *err);
/* The facts that take a look through the workspace. launch_plan gathers them. */
void launch_look_inside(Launch *launch);
bool launch_plan(Launch *launch, Error *err);
bool launch_find_image(Launch *launch, Error *err);
bool launch_describe_image(Launch *launch, Error *err); /* asks no engine */
bool launch_build_image(Launch *launch, BuildScope scope, Error *err);
void launch_name_images(Launch *launch); /* in a new plan */
/* With the image there, has it parse the agent's settings that have changed, and plans again if there were any.
 */
bool launch_read_setup(Launch *launch, Error *err);
PlanInput launch_plan_input(const Launch *launch);

/* All of those from the engine on, and then the plan's warnings and notices are printed. */
bool launch_prepare(Launch *launch, Error *err);

/* The same with nothing from the cache, and nothing said twice. */
bool launch_prepare_afresh(Launch *launch, Error *err);

/* Makes the private copy, if one is asked for and is not there yet. */
bool launch_ensure_copy(Launch *launch, Error *err);

/* Builds the image unless launch_find_image found it. */
bool launch_ensure_image(Launch *launch, Error *err);

typedef struct {
    int status;
    bool engine_lost;
    bool rejected;            /* the engine would not start it */
    bool raced;               /* only because another launch was making the same volume */
    const char *conversation; /* the agent's id for it, or NULL */
    StrVec packages;          /* that it installed with apt */
    Buf output, complaints;   /* of a captured request */
} Outcome;

/* Runs the planned sandbox to its end. False when the agent never ran. */
bool launch_run(Launch *launch, Outcome *outcome, Error *err);

/* The same, but it outlasts a stale cache and, in a terminal, a restart of the engine. */
bool launch_run_resuming(Launch *launch, int *status, Error *err);

typedef struct {
    Child enter;
    const char *receipt; /* the file in which the guest says that the shell has started; NULL if it cannot */
    bool came_too_late;  /* the sandbox was ending, and nothing was run */
} Joining;

/* The command that enters a running sandbox which is fit for this shell. False when there is none. */
bool launch_find_running(Launch *launch, Joining *joining);

/* Runs that command to its end. */
bool launch_enter(Joining *joining, Error *err);
