/* Starting a run in the background, going back to it, and reading its output. */
#include "sagent/launch/detached.h"
#include "sagent/base/path.h"
#include "sagent/sys/places.h"

#include <signal.h>
#include <unistd.h>

#include "common.h"
#include "sagent/base/text.h"
#include "sagent/sys/signals.h"

enum { FOLLOW_MS = 30 };

/* An agent without a terminal prints nothing until its end. */
static void show_steps(Log *log)
{
    POOL_SCOPE;
    const Notes notes = journal_read(&log->run, &log->steps_shown);
    EACH (note, &notes)
        if (note->kind == SAID_COMMAND || note->kind == SEEN_STEP)
            report_notice("%s%s", note->kind == SAID_COMMAND ? "$ " : "", note->text);
}

static void show(Log *log)
{
    if (log->shows_steps)
        show_steps(log);
    log_show(log, STDOUT_FILENO);
    log_show(log, STDERR_FILENO);
}

static int status_of(const Log *log)
{
    if (log_status(log) >= 0)
        return log_status(log);
    report_notice("%s has no exit status: sagent was killed, or the computer stopped",
                  log->run.record.container);
    return EXIT_REFUSED;
}

/* Prints the log until the run ends. The command that started the run passes signals on to
 * it, except those that detach. */
static int follow(Log *log, bool is_owner, bool shows_stdout)
{
    for (int told = 0; !log_is_complete(log); signals_sleep(FOLLOW_MS)) {
        if (signals_stop() && (!is_owner || signals_stop() == SIGHUP || signals_stop() == SIGQUIT))
            return EXIT_SIGNAL_BASE + signals_stop();
        for (; told < signals_stop_count(); told++)
            run_signal(&log->run, signals_stop());
        if (!shows_stdout)
            log_skip(log, STDOUT_FILENO);
        show(log);
    }
    if (!shows_stdout)
        log_skip(log, STDOUT_FILENO);
    show(log);
    return status_of(log);
}

static int say_detached(const Log *log)
{
    report_notice("detached; go back with `sagent attach %s`", log->run.record.container);
    return 0;
}

/* Waits for the run's end, or for its next sandbox. */
static bool is_restarted(Log *log)
{
    for (; !log_is_complete(log) && !signals_stop(); signals_sleep(FOLLOW_MS)) {
        log_show(log, STDERR_FILENO);
        if (run_follow_restart(&log->run))
            return true;
    }
    return false;
}

static int attach(Log *log, bool is_owner)
{
    Error err = {0};
    if (!log->run.record.keeps_terminal) {
        signals_catch_quit();
        const int status = follow(log, is_owner, true);
        return signals_take(SIGQUIT) ? say_detached(log) : status;
    }
    Leaving leaving = detached_attach(&log->run, &err);
    while (leaving == LEFT_ENDING && is_restarted(log))
        leaving = detached_attach(&log->run, &err);
    if (leaving == LEFT_FAILED)
        return exit_with(EXIT_REFUSED, &err);
    return leaving == LEFT_ENDING || signals_stop() ? follow(log, is_owner, false) : say_detached(log);
}

int start_detached(Launch *launch)
{
    Log log;
    Error err = {0};
    if (!detached_start(launch, &log, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (launch->request.detaching == DETACH_ON_HANGUP && !signals_stop())
        return attach(&log, true);
    if (signals_stop() || log_status(&log) == EXIT_REFUSED)
        return follow(&log, true, false);
    puts(launch->plan.container);
    if (isatty(STDERR_FILENO))
        report_notice("it runs in the background; `sagent %s %s` shows it",
                      launch->plan.keeps_terminal ? "attach" : "logs -f", launch->plan.container);
    return 0;
}

static bool take_id(const Invocation *call, const char *command, const char **id, Error *err)
{
    *id = call->args.len > 0 ? call->args.items[0] : NULL;
    return call->args.len <= 1 || fail(err, "`%s` takes one ID\n`%s ps` lists them", command, report_name());
}

static bool find_log(const char *id, const char *copy, Log *found, Error *err)
{
    const Logs logs = logs_all();
    const ProjectFolders around = !id ? folders_around() : (ProjectFolders){0};
    const char *name = id_resolve(id);
    EACH (log, &logs) {
        *found = *log;
        if (id ? id_matches(name, log->run.record.container) : run_is_from(&log->run.record, &around, copy))
            return true;
    }
    return fail(
        err,
        "there is no log %s\nonly a run that was started with --detach, or under SAGENT_ON_HANGUP=detach, has one",
        id ? strf("of \"%s\"", text_excerpt(id)) : "for this folder");
}

int command_attach(const Invocation *call)
{
    Error err = {0};
    const char *id = NULL;
    Run run;
    Log log;
    if (!take_id(call, "attach", &id, &err) || !choose_sandbox(id, call->copy, &run, &err))
        return exit_with(EXIT_USAGE, &err);
    if (!find_log(run.record.container, NULL, &log, NULL))
        error_set(&err,
                  "%s belongs to the terminal that started it\n`%s shell` joins it with a shell; "
                  "start a run with --detach to attach to it later",
                  run.record.container, report_name());
    else if (run.record.keeps_terminal && !(isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)))
        error_set(&err, "`attach` needs a terminal\n`sagent logs -f %s` prints the run's output",
                  run.record.container);
    if (err.cause)
        return exit_with(EXIT_USAGE, &err);
    log.run = run;
    if (run.record.keeps_terminal)
        log_skip(&log, STDERR_FILENO);
    return attach(&log, false);
}

int command_logs(const Invocation *call)
{
    Error err = {0};
    const char *id = NULL;
    Log log;
    if (!take_id(call, "logs", &id, &err) || !find_log(id, call->copy, &log, &err))
        return exit_with(EXIT_USAGE, &err);
    log.shows_steps = !log.run.record.keeps_terminal;
    if (call->flags.len == 0 && !log_is_complete(&log)) {
        show(&log);
        report_notice("%s is still running", log.run.record.container);
        return 0;
    }
    const int status = follow(&log, false, true);
    if (log_status(&log) >= 0)
        report_notice("%s ended with status %d", log.run.record.container, status);
    return status;
}
