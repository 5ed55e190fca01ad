/* The agent, or a shell, in a sandbox. */
#include "common.h"
#include "sagent/text.h"

static int print_command(const Child *command)
{
    puts(shell_join(command->argv.items));
    return 0;
}

static int start(const Invocation *call, bool shell)
{
    Launch launch;
    Error err = {0};
    Child enter = {0};
    int status = 0;
    if (!load(call, &launch, &err))
        return exit_with(EXIT_REFUSED, &err);
    launch.request.shell = shell;
    launch.request.args = shell ? call->args : agent_args_unwrapped(call->agent, &call->args);
    launch.request.options = call->options;
    launch.freshness = call->dry_run ? ASK_ENGINE : TRUST_CACHE;

    if (shell && launch_find_running(&launch, &enter)) {
        if (call->dry_run)
            return print_command(&enter);
        return launch_enter(&enter, &status, &err) ? status : exit_with(EXIT_REFUSED, &err);
    }

    if (!launch_prepare(&launch, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (call->dry_run) {
        const Child command = plan_run_command(&launch.plan, &launch.engine, launch.facts.env);
        return print_command(&command);
    }
    return launch_ensure_image(&launch, &err) && launch_ensure_copy(&launch, &err) &&
                   launch_run_resuming(&launch, &status, &err)
               ? status
               : exit_with(EXIT_REFUSED, &err);
}

int command_run(const Invocation *call)
{
    return start(call, false);
}

int command_shell(const Invocation *call)
{
    return start(call, true);
}
