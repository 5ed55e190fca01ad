/* Starting a sandbox, and leaving nothing behind when it ends. */

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/dependencies/dependencies.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/network/network.h"
#include "sagent/plan/argv.h"
#include "sagent/plan/run_folder.h"
#include "sagent/sys/net.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "sagent/sys/terminal.h"
#include "session.h"

/* Otherwise the engine would refuse the default drop folder, and make a mask's target itself, as root. */
static bool make_mount_points(const Plan *plan, Error *err)
{
    EACH (mount, &plan->mounts) {
        const char *path = mount->kind == MOUNT_MASK && str_ends(mount->source, "/" RUN_EMPTY_FOLDER)
                               ? mount->target
                               : mount->source;
        if ((mount->kind == MOUNT_FOLDER || mount->kind == MOUNT_MASK) && !file_exists(path) &&
            !folder_make(path, err))
            return false;
    }
    return true;
}

static bool check_ports(const Plan *plan, Error *err)
{
    EACH (port, &plan->forwarding.ports) {
        AUTO_FD probe = port->kind == PORT_OF_HOST ? -1 : socket_listen_alone(port->on_host);
        if (port->kind != PORT_OF_HOST && probe < 0)
            return port_fail_to_listen(port, err);
    }
    return true;
}

/* The home folder is not recorded, or no link in it could ever be trusted again. */
static void remember_writable_folders(const Launch *launch)
{
    EACH (mount, &launch->plan.mounts)
        if (mount->kind == MOUNT_FOLDER && mount->writable &&
            !path_within(mount->source, launch->request.run_folder) &&
            !path_within(launch->facts.home, mount->source))
            writable_remember(mount->source);
}

/* Before the agent can write in them. */
static bool settle_projects(const Launch *launch, Error *err)
{
    const Plan *plan = &launch->plan;
    if (!project_keep(plan->workspace, err))
        return false;
    EACH (mount, &plan->mounts)
        if (mount->kind == MOUNT_FOLDER && mount->writable && str_eq(mount->source, mount->target) &&
            !plan_mount_is_inner(plan, mount) && !plan_mount_is_shared_folder(plan, mount) &&
            !str_eq(mount->source, launch->facts.repository.git_folder.physical) &&
            !project_keep(mount->source, err))
            return false;
    return go_project_settle(&launch->facts, err);
}

static bool open_session(Session *session, Error *err)
{
    const Launch *launch = session->launch;
    const PlanInput input = launch_plan_input(launch);
    if (!run_open(&input, &launch->plan, &session->run, err) || !check_ports(&launch->plan, err) ||
        !make_mount_points(&launch->plan, err) || !settle_projects(launch, err) ||
        !conversations_prepare(&launch->facts, session->run.folder, err) || !beside_open(&launch->plan, err) ||
        !worktrees_prepare(launch, err) || !hidden_remember(&launch->facts, err))
        return false;
    remember_writable_folders(launch);
    activity_begin(session);
    session->shared = folder_open(path_join(session->run.folder, RUN_SHARED));
    session->spool = folder_open_at(session->shared, SPOOL_FOLDER);
    return carried_take_in(session, err) &&
           (reaper_start(session) || fail_errno(err, "cannot start a process")) && output_open(session, err) &&
           volumes_make_ready(launch, err);
}

/* Only the host's own view of the engine counts: the agent can print anything and exit with anything. */
static bool lost_engine(const Session *session, const char *daemon_stamp)
{
    const Engine *engine = &session->launch->engine;
    if (!agent_has_run(session) || has_left_engine(session) || signals_stop() || !engine_has_daemon(engine))
        return false;
    return (session->engine.status != 0 && !engine_answers(engine)) ||
           !str_eq(engine_daemon_stamp(engine), daemon_stamp);
}

static void fill_outcome(Session *session, const char *daemon_stamp, Outcome *outcome)
{
    const Launch *launch = session->launch;
    session->run.container_may_remain |= session->ending == ENDS_HUNG;
    /* The CLI may have ended without the container. */
    if (!session->run.container_may_remain && !has_left_engine(session) &&
        (session->engine.status != 0 || signals_stop()))
        session->run.container_may_remain = !engine_remove(&launch->engine, launch->plan.container);
    *outcome = (Outcome){
        .status = session->ending == ENDS_REFUSED    ? EXIT_REFUSED
                  : session->ending == ENDS_BY_FORCE ? EXIT_SIGNAL_BASE + signals_stop()
                                                     : session->engine.status,
        .engine_lost = lost_engine(session, daemon_stamp),
        .conversation = conversation_id(session),
        .packages = packages_installed(session),
        .output = session->engine.out,
        .complaints = session->engine.err,
    };
}

static bool explain_no_start(const Session *session, Outcome *outcome, Error *err)
{
    const char *title = session->launch->engine.title;
    if (session->ending == ENDS_HUNG)
        return fail(err, "%s is not responding, and has not started the sandbox\n" ENGINE_HANGS_FIX, title);
    outcome->rejected = true;
    outcome->raced = engine_says_it_raced(session->held_stderr);
    outcome->lacked_network =
        !sandbox_has_started(session) &&
        engine_network_failed(&session->launch->engine, &session->seat, session->held_stderr);
    if (!sandbox_has_started(session) && !session->run.container_may_remain)
        protect_drop_checkpoint(session);
    return fail(err, "%s could not start the sandbox\n%s\n`%s doctor` checks the usual causes", title,
                session->held_stderr, report_name());
}

/* The agent can write that file too, so it only picks one of the plan's own mounts. */
static bool check_mounts_held(const Session *session, Error *err)
{
    const Plan *plan = &session->launch->plan;
    Buf lost = {0};
    if (session->engine.status == 0 || !file_read_at(session->shared, LOST_MOUNT_FILE, 8 * KIB, &lost))
        return true;
    EACH (mount, &plan->mounts)
        if (str_eq(mount->target, buf_text(&lost)))
            return fail(err,
                        "the sandbox was ended: it lost the mount on %s (%s) just after its start\n"
                        "if you replaced that path just then, start again\n" LOST_MOUNT_FIX,
                        text_escape(mount->target), mount->purpose);
    return true;
}

static bool run_sandbox(Session *session, Outcome *outcome, Error *err)
{
    const Launch *launch = session->launch;
    const char *daemon_stamp = engine_daemon_stamp(&launch->engine);
    const Terminal terminal = terminal_save();
    session->engine = plan_run_command(&launch->plan, &launch->engine, launch->facts.env);
    if (!launch->request.captured)
        stderr_relay_attach(session);
    outcome->rejected =
        !engine_join_network(&launch->engine, launch->plan.image, &session->engine, &session->seat, err) ||
        !gate_start(session, err);
    AUTO_FD filter = -1;
    if (outcome->rejected ||
        (launch->plan.filter_file &&
         !engine_supply_filter(&launch->engine, launch->plan.filter_file, plan_filter_text(&launch->plan),
                               &session->engine, &filter, err)) ||
        !engine_lock_creation(&launch->engine, &session->create_lock, err) ||
        !reaper_start_call(&session->reaper, &session->engine, err))
        return false;
    const bool handed_over = protect_begin(session, err) && handover_write(session, err);
    run_advance(&session->run, handed_over ? RUN_PREPARING : RUN_STOPPING);
    if (!handed_over)
        protect_drop_checkpoint(session);
    /* An empty hand-over makes the guest exit silently. If the disk is too full for that, so does a missing
     * spool. */
    if (!handed_over && !file_write_at(session->shared, HANDOVER_FILE, &(Buf){0}, 0600))
        tree_remove_at(session->shared, SPOOL_FOLDER);
    supervise(session);
    fd_close(&session->create_lock);
    if (has_left_engine(session))
        session->engine.status = session->output.status;
    else
        child_finish(&session->engine, NULL);
    if (launch->plan.terminal)
        terminal_restore(&terminal, session->engine.status != 0 && agent_has_run(session));
    fill_outcome(session, daemon_stamp, outcome);
    if (!output_finish(session, err))
        return false;
    const char *alarm = run_ended_for_safety(&session->run);
    outcome->engine_lost &= !alarm;
    if (alarm)
        return fail(
            err,
            "the run was ended: %s\n`%s changes` shows what it did; with --copy it could not affect git here",
            alarm, report_name());
    if (session->gate_failure)
        return fail(err, "the gate did not start: %s", session->gate_failure);
    if (!check_mounts_held(session, err))
        return false;
    if (!agent_has_run(session) && session->ending != ENDS_REFUSED)
        return handed_over && explain_no_start(session, outcome, err);
    if (!outcome->engine_lost)
        stderr_relay_release(session);
    return handed_over && carried_bring_out(session, err);
}

static const char *ending_text(const Outcome *outcome, bool ran, bool was_stopped, const Error *err)
{
    if (!ran || outcome->engine_lost)
        return ran ? "the engine stopped under it" : err->cause;
    return strf("it %s with status %d", was_stopped ? "was stopped, and ended" : "ended", outcome->status);
}

bool launch_run(Launch *launch, Outcome *outcome, Error *err)
{
    *outcome = (Outcome){0};
    runs_sweep();
    Session session = {.launch = launch,
                       .output = {{-1, -1}, .tidying = -1},
                       .shared = -1,
                       .spool = -1,
                       .reaper = {-1, -1},
                       .exit_watch = -1,
                       .create_lock = -1,
                       .stepper.watch = -1,
                       .limit_counters = {-1, -1, -1}};
    const bool ran = open_session(&session, err) && run_sandbox(&session, outcome, err);
    if (agent_has_run(&session) && !launch->request.captured)
        node_remember_pin(launch->plan.workspace, session.shared);
    if (session.engine.pid > 0 && !agent_has_run(&session) && !signals_stop())
        volumes_distrust(launch);
    output_finish(&session, NULL);
    gate_stop(&session);
    engine_leave_network(&session.seat);
    int *const open[] = {&session.create_lock,
                         &session.shared,
                         &session.spool,
                         &session.exit_watch,
                         &session.stepper.watch,
                         &session.limit_counters[LIMIT_OF_MEMORY],
                         &session.limit_counters[LIMIT_OF_TASKS],
                         &session.limit_counters[LIMIT_OF_TMP]};
    EACH_IN_ARRAY (fd, open)
        fd_close(*fd);
    reaper_order(&session.reaper, ORDER_STOP_GUARDING);
    const bool is_unwatched =
        session.run.record.detached && !run_is_attached(&session.run) && agent_has_run(&session);
    outcome->restart = ran && !signals_stop() && !outcome->engine_lost ? restart_order(&session.run) : NULL;
    const bool was_stopped = signals_stop() || run_was_stopped(&session.run);
    session.run.record.ending = ending_text(outcome, ran, was_stopped, err);
    session.run.record.conversation = outcome->conversation;
    run_close(&session.run);
    if (!agent_has_run(&session) && !launch->request.is_restart)
        run_report_remove(&session.run);
    if (is_unwatched && !was_stopped)
        notify_of_end(&session, !ran || outcome->status != 0);
    reaper_drain(&session.reaper);
    notices_report(launch->plan.workspace);
    if (!outcome->restart)
        farewell_report(&session, outcome);
    reaper_dismiss(&session.reaper);
    output_await_engine_aside(&session);
    return ran;
}
