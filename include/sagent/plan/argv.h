/* A plan as the engine's command line. */
#pragma once

#include "sagent/plan/plan.h"

/* The engine's command, ready to start: for a new sandbox, or to enter a running one. */
Child plan_run_command(const Plan *plan, const Engine *engine, const char *const *host_env);
Child plan_exec_command(const Plan *plan, const Engine *engine, const char *const *host_env,
                        const char *container);

Child plan_gate_command(const Plan *plan, const Engine *engine);

/* The value of a --mount option. */
const char *mount_option(const Mount *mount);

/* Adds a --publish option for each of the plan's `engine_ports`. */
void engine_ports_publish(const Plan *plan, StrVec *argv);
