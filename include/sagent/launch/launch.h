/* A launch flows one way: settings -> facts -> plan -> engine command -> supervision -> clean-up. */
#pragma once

#include "sagent/hoststate/hoststate.h"
#include "sagent/image/image.h"
#include "sagent/network/network.h"
#include "sagent/runs/runs.h"

/* Each stage fills in its part. status and doctor use the same stages, except those that change something. */
typedef struct {
    Request request;
    Settings settings;
    Freshness freshness; /* only a real launch uses the cache: it notices when that is out of date */
    Engine engine;
    Facts facts;
    Plan plan;
    Image image;
} Launch;

/* A launch with default settings and no engine. */
Launch launch_new(const Agent *agent);

bool launch_load_settings(Launch *launch, const Overrides *overrides, Error *err);

/* On failure the launch keeps a made-up engine that enforces every limit, so that status can still plan. */
bool launch_find_engine(Launch *launch, Error *err);
bool launch_gather_facts(Launch *launch, Error *err);
bool launch_find_image(Launch *launch, Error *err);
bool launch_describe_image(Launch *launch, Error *err); /* asks no engine */
bool launch_build_image(Launch *launch, BuildScope scope, Error *err);
/* If the image exists, parses the agent's changed TOML settings with it. */
bool launch_read_setup(Launch *launch, Error *err);
/* Adds the image's tags, and what needs a walk through the workspace. launch_plan calls it. */
void launch_complete_facts(Launch *launch);
bool launch_plan(Launch *launch, Error *err);
PlanInput launch_plan_input(const Launch *launch);

/* Runs every stage above from launch_find_engine on, and prints the plan's warnings and notices. */
bool launch_prepare(Launch *launch, Error *err);

/* The same without the engine's cache. It prints only messages that are new. */
bool launch_prepare_afresh(Launch *launch, Error *err);

/* All that its gate will be told. */
Policy launch_policy(const Launch *launch, const HostState *host);

/* Call it before deleting volumes, so that the next launches make theirs ready again. */
void volumes_distrust_all(void);

/* Makes the private copy, if one is asked for and is not there yet. */
bool launch_ensure_copy(Launch *launch, Error *err);

/* Builds the image unless launch_find_image found it. */
bool launch_ensure_image(Launch *launch, Error *err);

/* Signing in or out for all projects, which runs on the owner's volume in place of a sandbox. */
bool launch_is_for_owner(const Launch *launch);
Child launch_owner_command(const Launch *launch);
bool launch_run_for_owner(const Launch *launch, const StrVec *args, int *status, Error *err);

/* Once the image exists, finds the sign-in to lend, and has it renewed if it is due. It only warns. */
void launch_ready_sign_in(Launch *launch);

typedef struct {
    int status;
    bool engine_lost;
    bool rejected;            /* the engine would not start it */
    bool raced;               /* only because another launch was making the same volume */
    bool lacked_network;      /* or because its network was gone or taken */
    const Json *restart;      /* what launch_order_restart has asked for, or NULL */
    const char *conversation; /* the agent's id for it, or NULL */
    StrVec packages;          /* that it installed with apt */
    Buf output, complaints;   /* of a captured request */
} Outcome;

/* Runs the planned sandbox to its end. False when the agent never ran. */
bool launch_run(Launch *launch, Outcome *outcome, Error *err);

/* The same, but it tries again if the engine's cache was stale, and in a terminal waits out an engine's
 * restart, and follows `sagent restart`. */
bool launch_run_resuming(Launch *launch, int *status, Error *err);

/* Tells the sagent of a running sandbox to go on in a new one, once that has ended. */
bool launch_order_restart(const Run *run, const StrVec *options, const Overrides *overrides, Error *err);

typedef struct {
    Child enter;
    const char *receipt; /* the file in which the guest says that the shell has started; NULL if it cannot */
    bool came_too_late;  /* the sandbox was ending, and nothing was run */
} Joining;

/* The command that enters a running sandbox which is fit for this shell. False when there is none. */
bool launch_find_running(Launch *launch, Joining *joining);

/* Runs that command to its end. */
bool launch_enter(Joining *joining, Error *err);
