/* The steps of plan_make, for src/plan itself and for a command that needs only a part of the plan. */
#pragma once

#include "sagent/plan/plan.h"

/* A plan with its names, its streams and a shell's command, for the steps to fill in. */
Plan plan_begin(const PlanInput *in, const Request *request);

/* The steps, in the order that they must run. Each fails with the reason for a refusal. */
typedef bool PlanStep(const PlanInput *in, Plan *plan, Error *err);
PlanStep plan_security, plan_limits, plan_mounts, plan_workspace, plan_environment, plan_repository, plan_gate,
    plan_ports, plan_services, plan_command;

/* Such as `claude -p`, or a shell with a command. */
bool request_is_one_task(const Request *request);

/* The variables whose values must not enter, whether or not they are set. */
StrVec plan_brokered_variables(const PlanInput *in, const Plan *plan);

/* For a shell that joins a sandbox, which has the rest of its variables already, and placeholders for some. */
void plan_joining_environment(const PlanInput *in, const StrVec *withheld, Plan *plan);

/* Gives a variable a value of sagent's own making. */
void plan_set_variable(Plan *plan, const char *name, const char *value);

/* What a sandbox is given: the capabilities always, and the devices for nested containers. */
extern const char *const sandbox_capabilities[];
extern const Device nested_devices[2];
