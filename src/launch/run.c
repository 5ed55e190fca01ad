/* Starting a sandbox, and leaving nothing behind when it ends. */
#include "sagent/path.h"
#include "sagent/report.h"
#include "sagent/sandbox.h"
#include "sagent/signals.h"
#include "sagent/terminal.h"
#include "session.h"

/* Otherwise the engine would refuse the default drop folder, and make a mask's target itself, as root. */
static bool make_mount_points(const Plan *plan, Error *err)
{
    EACH (mount, &plan->mounts) {
        const char *path = mount->kind == MOUNT_MASK ? mount->target : mount->source;
        if (mount->kind != MOUNT_VOLUME && !file_exists(path) && !folder_make(path, err))
            return false;
    }
    return true;
}

static bool open_session(Session *session, Error *err)
{
    const Launch *launch = session->launch;
    const PlanInput input = launch_plan_input(launch);
    if (!run_open(&input, &launch->plan, &session->run, err) || !make_mount_points(&launch->plan, err))
        return false;
    /* Opened before the agent runs, so that it cannot swap the folder for a link. */
    session->spool = folder_open(path_join(session->run.folder, RUN_SHARED "/" SPOOL_FOLDER));
    return true;
}

static bool run_sandbox(Session *session, Error *err)
{
    const Launch *launch = session->launch;
    const Terminal terminal = terminal_save();
    session->engine = plan_run_command(&launch->plan, &launch->engine, launch->facts.env);
    if (!handover_write(session, err) || !child_start(&session->engine, err))
        return false;
    supervise(session);
    const bool clean = session->engine.status == 0 && !signals_stop();
    if (!clean) /* the CLI may have ended without the container */
        engine_remove(&launch->engine, launch->plan.container);
    if (launch->plan.terminal)
        terminal_restore(&terminal, !clean && session->ready);
    return session->ready || session->failed ||
           fail(err,
                "%s could not start the sandbox\nits own message is above; `%s doctor` checks the usual causes",
                launch->engine.title, report_name());
}

bool launch_run(Launch *launch, int *status, Error *err)
{
    runs_sweep();
    Session session = {.launch = launch, .spool = -1};
    bool ran = open_session(&session, err);
    int reaper = ran ? reaper_start(&session) : -1;
    ran = ran && (reaper >= 0 || fail_errno(err, "cannot start a process")) && run_sandbox(&session, err);
    fd_close(&session.spool);
    run_close(&session.run);
    reaper_dismiss(&reaper);
    *status = session.failed   ? EXIT_REFUSED
              : session.forced ? EXIT_SIGNAL_BASE + signals_stop()
                               : session.engine.status;
    return ran;
}
