#include "sagent/plan.h"

Plan plan_begin(const PlanInput *in, const Request *request)
{
    const Facts *facts = in->facts;
    Plan plan = {
        .request = *request,
        .container = strf("%s-%s", request->agent->wrapper, request->run_id),
        .workspace = facts->workspace.physical,
        .working_folder = facts->working_folder ? facts->working_folder : facts->workspace.physical,
        /* A TTY would merge stderr into stdout and rewrite line endings. */
        .terminal = facts->stdin_is_terminal && facts->stdout_is_terminal && !request->captured,
    };
    /* Without a TTY the keyboard would look like a pipe, and the agent would wait for its end. */
    plan.attach_stdin = !request->captured && (plan.terminal || !facts->stdin_is_terminal || request->shell);
    plan.reads_terminal = plan.attach_stdin && facts->stdin_is_terminal;
    if (request->shell) {
        vec_push(&plan.command, "bash");
        vec_extend(&plan.command, request->args.items);
    }
    return plan;
}

bool plan_make(const PlanInput *in, const Request *request, Plan *plan, Error *err)
{
    static PlanStep *const steps[] = {plan_security,  plan_limits,      plan_mounts,
                                      plan_workspace, plan_environment, plan_repository,
                                      plan_ports,     plan_gate,        plan_command};
    bool allowed = true;
    *plan = plan_begin(in, request);
    EACH_IN_ARRAY (step, steps) {
        Error later = {0};
        allowed = (*step)(in, plan, allowed ? err : &later) && allowed;
    }
    return allowed;
}
