#include "sagent/launch/detached.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "sagent/sys/terminal.h"
#include "session.h"

enum { PAUSE_MS = 10, ENDING_MS = 5000 };

/* A pipe on stdin still feeds the agent. */
static bool redirect_streams(const Launch *launch, const Log *log, int *finisher, Error *err)
{
    AUTO_FD nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (!launch->plan.attach_stdin)
        dup2(nothing, STDIN_FILENO);
    return log_take_output(log, finisher, err);
}

static _Noreturn void supervise_alone(Launch *launch, const Log *log)
{
    Error err = {0};
    int status = EXIT_REFUSED, finisher = -1;
    setsid();
    signals_reset();
    signals_catch_stop();
    if (!redirect_streams(launch, log, &finisher, &err) || !launch_run_resuming(launch, &status, &err)) {
        status = signals_stop() ? EXIT_SIGNAL_BASE + signals_stop() : EXIT_REFUSED;
        if (!signals_stop())
            report_error(&err);
    }
    log_finish(log, finisher, status);
    _exit(0);
}

bool detached_start(Launch *launch, Log *log, Error *err)
{
    if (!log_create(&launch->plan, log, err))
        return false;
    AUTO_FD held = log_hold(log);
    const pid_t pid = fork();
    if (pid == 0)
        supervise_alone(launch, log);
    if (pid < 0)
        return fail_errno(err, "cannot start a process");
    fd_close(&held);
    for (int told = 0; !log_is_complete(log) && !run_has_been(&log->run, RUN_RUNNING);
         signals_sleep(PAUSE_MS)) {
        if (signals_stop() == SIGHUP)
            break;
        for (; told < signals_stop_count(); told++)
            kill(pid, signals_stop());
        log_show(log, STDERR_FILENO);
    }
    log_show(log, STDERR_FILENO);
    const Runs runs = runs_alive();
    EACH (run, &runs)
        if (str_eq(run->record.container, launch->plan.container))
            log->run = *run;
    return true;
}

/* When the terminal closes, the engine's CLI ends, but its `attach` inside would stay. */
static void end_client(const Run *run, const char *token)
{
    const Engine engine = run_engine(run);
    Child call = engine_exec_call(&engine, run->record.container, STRINGS(SANDBOX_GUEST, "detach", token));
    call.is_cleanup = true;
    child_run(&call, NULL);
}

Leaving detached_attach(const Run *run, Error *err)
{
    const Engine engine = run_engine(run);
    const char *token = random_hex(TOKEN_DIGITS);
    Child attach =
        engine_terminal_call(&engine, run->record.container, STRINGS(SANDBOX_GUEST, "attach", token));
    AUTO_FD attached = open(path_join(run->folder, RUN_ATTACHED_FILE), O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    const Terminal terminal = terminal_save();
    if (!child_start(&attach, err))
        return LEFT_FAILED;
    /* An earlier terminal lets go once ours has displaced it. */
    while (!child_poll(&attach) && !signals_stop() && !lock_try(attached))
        signals_sleep(PAUSE_MS);
    const bool has_detached = child_finish(&attach, err);
    terminal_restore(&terminal, true);
    if (signals_stop())
        end_client(run, token);
    if (has_detached || signals_stop())
        return LEFT_RUNNING;
    return run_await(run, RUN_STOPPING, ENDING_MS) ? LEFT_ENDING : LEFT_FAILED;
}
