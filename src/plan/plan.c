#include "sagent/plan/steps.h"

bool request_is_one_task(const Request *request)
{
    return request->shell ? request->args.len > 0 : agent_runs_in_batch(request->agent, &request->args);
}

static void plan_streams(const Facts *facts, const Request *request, Plan *plan)
{
    /* A TTY would merge stderr into stdout and rewrite line endings. */
    const bool in_terminal = facts->stdin_is_terminal && facts->stdout_is_terminal && !request->captured;
    if (request->detaching == DETACH_NEVER) {
        plan->terminal = in_terminal;
        /* Without a TTY the keyboard would look like a pipe, and the agent would wait for its end. */
        plan->attach_stdin =
            !request->captured && (plan->terminal || !facts->stdin_is_terminal || request->shell);
        plan->reads_terminal = plan->attach_stdin && facts->stdin_is_terminal;
        return;
    }
    const bool is_batch = !request->shell && agent_runs_in_batch(request->agent, &request->args);
    plan->keeps_terminal = request->detaching == DETACH_ON_HANGUP
                               ? (in_terminal || request->is_restart) && !is_batch
                               : !request_is_one_task(request);
    plan->attach_stdin = !plan->keeps_terminal && !facts->stdin_is_terminal;
}

Plan plan_begin(const PlanInput *in, const Request *request)
{
    const Facts *facts = in->facts;
    Plan plan = {
        .request = *request,
        .container = strf("%s-%s", str_replace(request->agent->command, " ", "-"), request->run_id),
        .image = facts->image,
        .sandbox_image = facts->sandbox_image,
        .workspace = facts->workspace.physical,
        .working_folder = facts->working_folder ? facts->working_folder : facts->workspace.physical,
    };
    plan_streams(facts, request, &plan);
    /* A FIFO crosses neither into a VM nor into gVisor. */
    plan.direct_output = !plan.terminal && !plan.reads_terminal && !request->captured &&
                         request->detaching == DETACH_NEVER && in->engine->shares_kernel &&
                         !*setting_text(in->settings, SET_RUNTIME);
    if (request->shell) {
        vec_push(&plan.command, "bash");
        vec_extend(&plan.command, request->args.items);
    }
    return plan;
}

bool plan_make(const PlanInput *in, const Request *request, Plan *plan, Error *err)
{
    static PlanStep *const steps[] = {plan_security,    plan_limits,     plan_mounts, plan_workspace,
                                      plan_environment, plan_repository, plan_gate,   plan_ports,
                                      plan_services,    plan_command};
    bool allowed = true;
    *plan = plan_begin(in, request);
    EACH_IN_ARRAY (step, steps) {
        Error later = {0};
        allowed = (*step)(in, plan, allowed ? err : &later) && allowed;
    }
    return allowed;
}
