/* Starting a sandbox, and leaving nothing behind when it ends. */
#include <errno.h>

#include "sagent/hoststate.h"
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

static bool check_ports(const Plan *plan, Error *err)
{
    EACH (port, &plan->ports)
        if (!port_is_free(port->on_host) && errno == EADDRINUSE)
            return fail(
                err,
                "port %d is in use on this computer\nstop what listens there, or pick another: --publish %d:%d",
                port->on_host, port->on_host % UINT16_MAX + 1, port->inside);
    return true;
}

/* With the home folder writable no link could be trusted, and the user has been told so. */
static void remember_writable_folders(const Launch *launch)
{
    EACH (mount, &launch->plan.mounts)
        if (mount->kind == MOUNT_FOLDER && mount->writable && !str_eq(mount->target, SANDBOX_RUN) &&
            !path_within(launch->facts.home, mount->source))
            writable_remember(mount->source);
}

static bool open_session(Session *session, Error *err)
{
    const Launch *launch = session->launch;
    const PlanInput input = launch_plan_input(launch);
    if (!run_open(&input, &launch->plan, &session->run, err) || !check_ports(&launch->plan, err) ||
        !make_mount_points(&launch->plan, err))
        return false;
    remember_writable_folders(launch);
    session->shared = folder_open(path_join(session->run.folder, RUN_SHARED));
    session->spool = folder_open_at(session->shared, SPOOL_FOLDER);
    return true;
}

static bool run_sandbox(Session *session, Error *err)
{
    const Launch *launch = session->launch;
    const Terminal terminal = terminal_save();
    session->engine = plan_run_command(&launch->plan, &launch->engine, launch->facts.env);
    if (!child_start(&session->engine, err))
        return false;
    const bool handed_over = handover_write(session, err);
    if (!handed_over) /* this tells the guest to give up */
        tree_remove_at(session->shared, SPOOL_FOLDER);
    supervise(session);
    const bool clean = session->engine.status == 0 && !signals_stop();
    if (!clean) /* the CLI may have ended without the container */
        engine_remove(&launch->engine, launch->plan.container);
    if (launch->plan.terminal)
        terminal_restore(&terminal, !clean && session->ready);
    if (!handed_over)
        return false;
    return session->ready || session->failed ||
           fail(err,
                "%s could not start the sandbox\nits own message is above; `%s doctor` checks the usual causes",
                launch->engine.title, report_name());
}

bool launch_run(Launch *launch, int *status, Error *err)
{
    runs_sweep();
    Session session = {.launch = launch, .shared = -1, .spool = -1};
    bool ran = open_session(&session, err);
    int reaper = ran ? reaper_start(&session) : -1;
    ran = ran && (reaper >= 0 || fail_errno(err, "cannot start a process")) && run_sandbox(&session, err);
    fd_close(&session.shared);
    fd_close(&session.spool);
    run_close(&session.run);
    reaper_dismiss(&reaper);
    *status = session.failed   ? EXIT_REFUSED
              : session.forced ? EXIT_SIGNAL_BASE + signals_stop()
                               : session.engine.status;
    return ran;
}
