/* The agent, or a shell, in a sandbox. */
#include "common.h"
#include "sagent/text.h"

static int print_command(const Child *command)
{
    puts(shell_join(command->argv.items));
    return 0;
}

static void announce(const Launch *launch)
{
    /* A mistyped name would otherwise drop every protection in the file without a word. */
    if (env_or("SAGENT_CONFIG_FILE", NULL) && !launch->facts.settings_file.exists &&
        !str_starts(launch->settings.file, "/dev/"))
        report_warning("SAGENT_CONFIG_FILE names %s, which does not exist; using the defaults",
                       launch->settings.file);
    EACH (warning, &launch->plan.warnings)
        report_warning("%s", *warning);
    EACH (notice, &launch->plan.notices)
        report_notice("%s", *notice);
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
    launch.request.args = call->args;

    if (shell && launch_find_running(&launch, &enter)) {
        if (call->dry_run)
            return print_command(&enter);
        return launch_enter(&enter, &status, &err) ? status : exit_with(EXIT_REFUSED, &err);
    }

    if (!launch_find_engine(&launch, &err) || !launch_gather_facts(&launch, &err) ||
        !launch_plan(&launch, &err) || !launch_find_image(&launch, &err))
        return exit_with(EXIT_REFUSED, &err);
    announce(&launch);
    if (call->dry_run) {
        const Child command = plan_run_command(&launch.plan, &launch.engine, launch.facts.env);
        return print_command(&command);
    }
    return launch_ensure_image(&launch, &err) && launch_run(&launch, &status, &err)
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
