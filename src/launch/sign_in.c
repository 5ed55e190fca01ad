/* The sign-in before a run: signing in for all projects, and having a token that is not about to expire. */
#include "sagent/hoststate/hoststate.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "sagent/sys/terminal.h"
#include "session.h"

bool launch_owners(const Launch *launch, Owners *owners)
{
    const PlanInput input = launch_plan_input(launch);
    return sign_in_owners(&input, &launch->plan, owners);
}

static void carry_over(const Owners *owners)
{
    Error err = {0};
    if (!sign_in_carry_over(owners, &err) && !signals_stop())
        report_warning("%s", error_text(&err));
}

bool launch_is_for_owner(const Launch *launch)
{
    const Request *request = &launch->request;
    const SignIn *sign_in = &request->agent->sign_in;
    Owners owners;
    if (request->shell || request->detaching == DETACH_AT_ONCE || launch->plan.offline ||
        !launch_owners(launch, &owners))
        return false;
    if (agent_is_told(request->agent, &request->args, sign_in->sign_out)) {
        const LentSignIn lent = sign_in_lent(&owners);
        return lent.source && lent.owner == OWNER_VOLUME;
    }
    return agent_is_told(request->agent, &request->args, sign_in->command) && !sign_in_is_on_host(&owners);
}

static bool has_terminal(const Launch *launch)
{
    return launch->facts.stdin_is_terminal && launch->facts.stdout_is_terminal;
}

Child launch_owner_command(const Launch *launch)
{
    Owners owners;
    launch_owners(launch, &owners);
    const StrVec command = agent_command(owners.agent, &launch->request.args, false, false);
    return sign_in_volume_call(&owners, &command, has_terminal(launch));
}

bool launch_run_for_owner(const Launch *launch, const StrVec *args, int *status, Error *err)
{
    Owners owners;
    launch_owners(launch, &owners);
    carry_over(&owners);
    const StrVec command = agent_command(owners.agent, args, false, false);
    const Terminal terminal = terminal_save();
    const bool ran = sign_in_run_on_volume(&owners, &command, has_terminal(launch), status, err);
    terminal_restore(&terminal, false);
    return ran;
}

/* Whether the agent is set up for a key, a cloud or a server that may need no subscription. */
static bool has_other_way_in(const Plan *plan)
{
    const Agent *agent = plan->request.agent;
    bool has = plan_agent_key(plan) || (agent->server_variable && plan_variable(plan, agent->server_variable));
    EACH (provider, &plan->providers)
        has |= provider->chosen;
    for (const Cloud *cloud = agent->clouds; cloud && cloud->selector; cloud++)
        has |= plan_variable(plan, cloud->selector) != NULL;
    return has;
}

/* Left to itself, the agent would have the user sign in again in each project. A refusal is remembered.
 * Returns whether the user agreed. */
static bool offer_to_sign_in(const Launch *launch, const Owners *owners)
{
    const Agent *agent = owners->agent;
    if (launch->request.shell || launch->request.args.len > 0 || !agent->sign_in.command ||
        launch->request.detaching == DETACH_AT_ONCE || !has_terminal(launch) || launch->plan.offline ||
        has_other_way_in(&launch->plan) || report_assumes_yes() || sign_in_is_on_host(owners))
        return false;
    StrVec declined = {0};
    vec_push(&declined,
             strf("a sign-in that you make inside is this project's alone; `%s %s` makes one for all",
                  agent->command, agent->sign_in.command));
    if (once_was_said(agent->name, declined.items[0]))
        return false;
    Error err = {0};
    int status = 0;
    const StrVec args = str_split(agent->sign_in.command, " ");
    if (report_confirm(strf("%s is not signed in. Sign in now, once for all projects?", agent->title), &err)) {
        if (!launch_run_for_owner(launch, &args, &status, &err) && !signals_stop())
            report_problem("you were not signed in", &err);
        return true;
    }
    if (!signals_stop()) {
        report_notice("%s", declined.items[0]);
        once_remember(agent->name, &declined);
    }
    return false;
}

void launch_ready_sign_in(Launch *launch)
{
    Owners owners;
    if (!launch_owners(launch, &owners))
        return;
    carry_over(&owners);
    LentSignIn *lent = pool_alloc(sizeof *lent);
    *lent = sign_in_lent(&owners);
    if (!lent->source && !launch->request.captured && offer_to_sign_in(launch, &owners))
        *lent = sign_in_lent(&owners);
    /* Someone with a key may have left an old sign-in behind, and need not wait for it or hear of it. */
    const bool is_needed = !plan_agent_key(&launch->plan);
    Error err = {0};
    if (!launch->plan.offline &&
        !sign_in_renew(&owners, is_needed ? RENEW_NOW : RENEW_AFTER_PAUSE, lent, &err) && is_needed &&
        !signals_stop())
        report_warning("%s", error_text(&err));
    launch->facts.sign_in = lent;
}
