/* Carrying on when the engine has changed since it was last asked, or stops under a run. */
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/text.h"
#include "sagent/plan/argv.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "session.h"

enum { RETRY_MS = 1000, MOST_RACES = 10 /* at least one for each volume */ };

static bool engine_is_back(Launch *launch)
{
    POOL_SCOPE;
    Launch scratch = *launch;
    scratch.freshness = ASK_ENGINE;
    Error ignored = {0};
    return launch_find_engine(&scratch, &ignored);
}

/* Everything is found out again: a VM is often restarted in order to change its size. */
static bool prepare_again(Launch *launch, const char *conversation, Error *err)
{
    const Launch before = *launch;
    *launch = launch_new(before.request.agent);
    launch->settings = before.settings;
    launch->request.copy = before.request.copy;
    launch->request.options = before.request.options;
    launch->request.overrides = before.request.overrides;
    launch->settings.values[SET_ENGINE].text = before.engine.program; /* the other engine has other volumes */
    launch->request.args = conversation
                               ? agent_resume_args(before.request.agent, &before.request.args, conversation)
                               : before.request.args;
    while (!engine_is_back(launch)) {
        if (signals_stop())
            return fail(err, "interrupted");
        signals_sleep(RETRY_MS);
    }
    engine_remove(&before.engine, before.plan.container);
    report_notice("the engine is back; %s", conversation ? "resuming the conversation" : "starting again");
    return launch_prepare(launch, err) && launch_ensure_image(launch, err);
}

static const char *command_text(const Launch *launch)
{
    return shell_join(plan_run_command(&launch->plan, &launch->engine, launch->facts.env).argv.items);
}

/* A daemon's CLI passes its input on before it learns that the network is missing. */
static bool may_have_lost_input(const Launch *launch)
{
    struct stat input;
    return engine_has_daemon(&launch->engine) && launch->plan.attach_stdin &&
           (fstat(STDIN_FILENO, &input) != 0 || !S_ISCHR(input.st_mode));
}

/* Retrying a race is safe: Podman reports it before the container exists, so no input has been read. */
static bool run_despite_races(Launch *launch, Outcome *outcome, Error *err)
{
    for (int lost = 0; !launch_run(launch, outcome, err); lost++) {
        if (outcome->lacked_network && may_have_lost_input(launch)) {
            outcome->rejected = false;
            return fail(err,
                        "the sandbox's network was gone or taken, and %s may have read some of the input\n"
                        "run this again",
                        launch->engine.title);
        }
        if (!(outcome->raced || outcome->lacked_network) || lost == MOST_RACES || signals_stop())
            return false;
    }
    return true;
}

/* After a rejection, tries again only if fresh facts give another command. The same one would fail again, and
 * may have used up some of the input. */
static bool run_despite_cache(Launch *launch, Outcome *outcome, Error *err)
{
    if (run_despite_races(launch, outcome, err))
        return true;
    if (!outcome->rejected || !launch->engine.cache || signals_stop())
        return false;
    const Error rejection = *err;
    const char *rejected = command_text(launch);
    if (!launch_prepare_afresh(launch, err))
        return false;
    if (launch->image.present && str_eq(command_text(launch), rejected)) {
        *err = rejection;
        return false;
    }
    return launch_ensure_image(launch, err) && run_despite_races(launch, outcome, err);
}

bool launch_run_resuming(Launch *launch, int *status, Error *err)
{
    const char *conversation = NULL;
    for (Outcome outcome = {0}; run_despite_cache(launch, &outcome, err);) {
        *status = outcome.status;
        conversation = outcome.conversation ? outcome.conversation : conversation;
        if (outcome.restart && !restart_prepare(launch, outcome.restart, conversation, err))
            return false;
        if (outcome.restart)
            continue;
        if (!outcome.engine_lost)
            return true;
        if (!launch->plan.terminal || launch->request.shell)
            return fail(
                err,
                "%s stopped while the sandbox was running\nyour files are as the agent left them; start the engine and run this again",
                launch->engine.title);
        report_notice("%s stopped while the sandbox was running; waiting for it to come back (Ctrl+C gives up)",
                      launch->engine.title);
        if (!prepare_again(launch, conversation, err))
            return false;
    }
    return false;
}
