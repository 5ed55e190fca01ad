/* Stopping sandboxes. */
#include <signal.h>
#include <string.h>

#include "common.h"
#include "sagent/base/text.h"

static bool is_selected(const Sandbox *sandbox, const Invocation *call, const Launch *launch, const Runs *runs)
{
    const Run *run = run_of(runs, sandbox);
    if (call->copy && !(run && str_eq(run->record.copy, call->copy)))
        return false;
    if (call->args.len == 0)
        return has_flag(call, "--all") || str_eq(sandbox->workspace, launch->facts.workspace.physical);
    const char *id = id_resolve(call->args.items[0]);
    return id_matches(id, sandbox->name) || (strlen(id) >= 3 && str_starts(sandbox->id, id));
}

static bool choose(const Invocation *call, Launch *launch, const Runs *runs, const Sandboxes *sandboxes,
                   StrVec *names, Error *err)
{
    if (call->args.len + call->flags.len > 1)
        return fail(err, "`stop` takes one ID, or --all\nusage: %s stop [ID | --all]", report_name());
    launch_gather_facts(launch, NULL);
    EACH (sandbox, sandboxes)
        if (is_selected(sandbox, call, launch, runs))
            vec_push(names, sandbox->name);
    return call->args.len == 0 || names->len == 1 ||
           fail(err, "%s sandbox has the id \"%s\"\n`%s ps` lists them",
                names->len ? "more than one" : "no running", text_excerpt(call->args.items[0]), report_name());
}

/* Returns once each run is closed, so that undo can follow at once. A run that is still
 * starting gets SIGTERM. */
static bool stop_all(const Launch *launch, const Runs *runs, const StrVec *names, Error *err)
{
    EACH (run, runs) {
        if (!strings_have(names->items, run->record.container))
            continue;
        run_note_stop(run);
        if (run_state(run) < RUN_RUNNING)
            run_signal(run, SIGTERM);
        run_advance(run, RUN_STOPPING);
    }
    if (!engine_stop(&launch->engine, names, err))
        return false;
    EACH (run, runs)
        if (strings_have(names->items, run->record.container))
            run_await(run, RUN_OVER, RUN_END_MS);
    return true;
}

int command_stop(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    Sandboxes sandboxes = {0};
    StrVec names = {0};
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    const Runs runs = runs_alive();
    if (!find_sandboxes(&launch, &runs, &sandboxes, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (!choose(call, &launch, &runs, &sandboxes, &names, &err))
        return exit_with(EXIT_USAGE, &err);
    if (names.len == 0)
        report_notice("no sandbox is running%s", has_flag(call, "--all") ? "" : " for this folder");
    else if (!stop_all(&launch, &runs, &names, &err))
        return exit_with(EXIT_REFUSED, &err);
    EACH (name, &names)
        printf("stopped %s\n", *name);
    return 0;
}
