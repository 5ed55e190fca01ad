/* The agent, or a shell, in a sandbox. */
#include <unistd.h>

#include "common.h"
#include "sagent/base/text.h"
#include "sagent/plan/argv.h"
#include "sagent/secrets/secrets.h"
#include "sagent/sys/signals.h"

static int print_command(const Child *command)
{
    puts(shell_join(command->argv.items));
    return 0;
}

/* Without a terminal there can be no hang-up, so SAGENT_ON_HANGUP has no effect. */
static Detaching detaching_of(const Invocation *call, Launch *launch)
{
    Request *request = &launch->request;
    if ((!request->shell && agent_take_background_flag(request->agent, &request->args)) || call->detach)
        return DETACH_AT_ONCE;
    const bool has_terminal = isatty(STDIN_FILENO) || isatty(STDOUT_FILENO) || isatty(STDERR_FILENO);
    /* A shell whose output is piped needs the keyboard, and a run in the background has none. */
    const bool reads_keyboard = request->shell && isatty(STDIN_FILENO) && !isatty(STDOUT_FILENO);
    return has_terminal && !reads_keyboard && setting_on_hangup(&launch->settings) == HANGUP_DETACH
               ? DETACH_ON_HANGUP
               : DETACH_NEVER;
}

static int start_fresh(const Invocation *call, Launch *launch)
{
    Error err = {0};
    int status = 0;
    launch->request.detaching = detaching_of(call, launch);
    if (!launch_prepare(launch, &err))
        return exit_with(EXIT_REFUSED, &err);
    const bool is_for_owner = launch_is_for_owner(launch);
    if (call->dry_run) {
        const Child command = is_for_owner
                                  ? launch_owner_command(launch)
                                  : plan_run_command(&launch->plan, &launch->engine, launch->facts.env);
        return print_command(&command);
    }
    if (!launch_ensure_image(launch, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (is_for_owner)
        return launch_run_for_owner(launch, &launch->request.args, &status, &err)
                   ? status
                   : exit_with(EXIT_REFUSED, &err);
    launch_ready_sign_in(launch);
    if (signals_stop() || !launch_ensure_copy(launch, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (launch->request.detaching != DETACH_NEVER)
        return start_detached(launch);
    return launch_run_resuming(launch, &status, &err) ? status : exit_with(EXIT_REFUSED, &err);
}

static int start(const Invocation *call, bool shell)
{
    Launch launch;
    Error err = {0};
    Joining joining;
    if (env_or(RENEWING_VARIABLE,
               NULL)) /* the agent's name on PATH leads back here, so the image's must renew */
        return EXIT_NO_PROGRAM;
    if (!load(call, &launch, &err) ||
        (offer_changed_project(call, &launch.settings) && !load(call, &launch, &err)) || signals_stop())
        return exit_with(EXIT_REFUSED, &err);
    launch.request.shell = shell;
    launch.request.args = shell ? call->args : agent_args_unwrapped(call->agent, &call->args);
    launch.request.options = call->options;
    launch.request.overrides = call->overrides;
    launch.freshness = call->dry_run ? ASK_ENGINE : TRUST_CACHE;

    if (!shell || call->detach || !launch_find_running(&launch, &joining))
        return start_fresh(call, &launch);
    if (call->dry_run)
        return print_command(&joining.enter);
    if (!launch_enter(&joining, &err))
        return exit_with(EXIT_REFUSED, &err);
    return joining.came_too_late ? start_fresh(call, &launch) : joining.enter.status;
}

int command_run(const Invocation *call)
{
    return start(call, false);
}

int command_shell(const Invocation *call)
{
    return start(call, true);
}
