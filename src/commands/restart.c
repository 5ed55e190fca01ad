/* Continuing a run in a new sandbox. */
#include <stdlib.h>
#include <unistd.h>

#include "common.h"
#include "sagent/sys/signals.h"

enum { PAUSE_MS = 20 };

/* A variable has the value that it has in this terminal. */
static Overrides with_values(const Overrides *given)
{
    Overrides overrides = {0};
    EACH (each, given) {
        Override override = *each;
        if (str_eq(override.key, settings_table[SET_ENV].name) && override.is_item && getenv(override.value))
            override.value = strf("%s=%s", override.value, getenv(override.value));
        PUSH(&overrides, override);
    }
    return overrides;
}

/* Before anything is stopped. The run's own variables may differ from ours, so only its options are judged. */
static bool check_options(const Invocation *call, const Run *run, Launch *launch, Error *err)
{
    Invocation there = *call;
    there.copy = run->record.copy;
    there.agent = agent_named(run->record.agent);
    if (!run->record.is_interactive)
        return fail(
            err,
            "%s is not an interactive run, so there is no conversation to continue\nstop it, and start it again",
            run->record.container);
    if (!there.agent && !agent_load(settings_agents_folder(), run->record.agent, &there.agent, err))
        return false;
    if (chdir(run->record.workspace) != 0)
        return fail_errno(err, "cannot enter %s", run->record.workspace);
    setenv("PWD", run->record.workspace, 1);
    if (!load(&there, launch, err))
        return false;
    launch->settings.values[SET_ENGINE].text = run->record.engine;
    launch->settings.values[SET_CREDENTIALS].number = CREDENTIALS_NONE; /* we may lack its keys */
    return launch_find_engine(launch, err) && launch_gather_facts(launch, err) && launch_plan(launch, err);
}

/* The sagent that supervised it lives on between the two sandboxes, and may have an image to build. */
static bool await_successor(Run *run, Error *err)
{
    for (; !signals_stop() && process_is_alive((pid_t)run->record.pid); signals_sleep(PAUSE_MS))
        if (run_follow_restart(run))
            return true;
    return fail(err, "the new sandbox did not start\nthe run's own terminal, or `sagent logs`, says why");
}

int command_restart(const Invocation *call)
{
    Error err = {0};
    Launch launch;
    Run run;
    if (call->args.len > 1)
        error_set(&err, "`restart` takes one ID\n`%s ps` lists them", report_name());
    if (err.cause || !choose_sandbox(call->args.len ? call->args.items[0] : NULL, call->copy, &run, &err) ||
        !check_options(call, &run, &launch, &err))
        return exit_with(EXIT_USAGE, &err);
    const Overrides overrides = with_values(&call->overrides);
    StrVec names = {0};
    vec_push(&names, run.record.container);
    if (!launch_order_restart(&run, &call->options, &overrides, &err))
        return exit_with(EXIT_REFUSED, &err);
    run_note_stop(&run);
    run_advance(&run, RUN_STOPPING);
    if (!engine_stop(&launch.engine, &names, &err) || !await_successor(&run, &err))
        return exit_with(EXIT_REFUSED, &err);
    printf("restarted %s\n", run.record.container);
    return 0;
}
