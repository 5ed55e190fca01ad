/* What the guest is told. It is gathered while the container starts, travels in the run folder, and
 * is deleted by the guest once read. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/desktop/clipboard.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "session.h"

/* Another sandbox could swap a folder for a link between our checks and the engine's mount. So the
 * guest is told which folder each must be. A VM or gVisor has inode numbers of its own. */
static void record_inodes(const Launch *launch, Handover *handover)
{
    Json *inodes = handover->inodes;
    EACH (mount, &launch->plan.mounts) {
        if (mount->kind != MOUNT_FOLDER || !launch->engine.shares_kernel || *launch->plan.runtime)
            continue;
        struct stat info = {0};
        AUTO_FD parent = folder_open_physical(path_parent(mount->source));
        fstatat(parent, path_name(mount->source), &info, AT_SYMLINK_NOFOLLOW);
        json_set_string(inodes, mount->target, strf("%llu", (unsigned long long)info.st_ino));
    }
}

static void list_inner_mounts(const Launch *launch, Handover *handover)
{
    Json *inner = handover->inner_mounts;
    EACH (mount, &launch->plan.mounts)
        if (plan_mount_is_inner(&launch->plan, mount) ||
            plan_covers(&launch->plan, path_parent(mount->target), MOUNT_BESIDE))
            json_set_string(inner, mount->target, mount->purpose);
    handover->in_vm = !launch->engine.shares_kernel;
}

static void describe_mounts(const Launch *launch, Handover *handover)
{
    const Plan *plan = &launch->plan;
    StrVec volumes = {0}, shared = {0}, home_files = {0}, mount_points = {0};
    EACH (mount, &plan->mounts) {
        const bool in_volume = plan_volume_around(plan, mount) != NULL;
        vec_add(&mount_points, in_volume ? mount->target : NULL);
        if (mount->kind == MOUNT_VOLUME && mount->writable)
            vec_push(&volumes, mount->target);
        else if (plan_mount_is_shared_folder(plan, mount))
            vec_push(&shared, path_below(mount->target, plan->config_folder));
        else if (in_volume && mount_is_file(mount))
            vec_push(&home_files, mount->target);
    }
    EACH (link, &plan->links)
        json_set_string(handover->links, link->path, link->target);
    handover->folder_key = plan->volumes.folder;
    handover->mount_points = mount_points;
    handover->home_files = home_files;
    handover->volumes = volumes;
    handover->shared = shared;
    handover->workspace = plan->workspace;
    handover->workspace_has_files =
        folder_has_entries(launch->facts.copy_tree ? launch->facts.copy_tree : plan->workspace);
    record_inodes(launch, handover);
    list_inner_mounts(launch, handover);
}

static bool write_handover(const Session *session)
{
    POOL_SCOPE;
    const Launch *launch = session->launch;
    const PlanInput input = launch_plan_input(launch);
    const HostState state = hoststate_gather(&input, &launch->plan);
    EACH (item, &state.items)
        if (item->secret)
            journal_add(&session->run, SEEN_SECRET, item->name);
    gate_configure(session, &state);
    EACH (warning, &state.warnings)
        report_warning("%s", *warning);
    once_report(launch->facts.folder.origin, &state.said_once, &(StrVec){0});
    once_remember(launch->facts.folder.origin, &state.said_once);
    once_remember(launch->facts.folder.origin, &launch->plan.said_once);
    once_remember(launch->engine.program, &launch->plan.said_once_for_engine);

    Handover *handover = state.handover;
    handover->name = report_name();
    /* The guest may then prefer a newer copy that the agent has installed itself. */
    if (str_eq(setting_agent_version(&launch->settings, launch->request.agent), "latest"))
        handover->agent = launch->request.agent->name;
    handover->gated = launch->plan.gate != NULL;
    handover->awaits_gate = gate_is_needed_first(&launch->plan);
    handover->direct_output = launch->plan.direct_output;
    handover->unrouted = launch->plan.unrouted;
    handover->alone = runs_count_alive() == 1;
    handover->own_terminal = launch->plan.keeps_terminal || (launch->plan.terminal && !launch->request.shell);
    handover->keeps_terminal = launch->plan.keeps_terminal;
    handover->awaits_terminal = launch->request.detaching == DETACH_ON_HANGUP;
    handover->advice_heading = launch->request.shell ? NULL : launch->request.agent->resume_heading;
    vec_extend(&handover->advice_leads, launch->request.shell ? NULL : launch->request.agent->resume_leads);
    handover->advice_name = launch->request.agent->name;
    handover->clipboard = setting_on(&launch->settings, SET_CLIPBOARD) && clipboard_name();
    handover->needs_display = launch->request.agent->needs_display;
    handover->runtime = launch->plan.runtime;
    if (!launch->plan.nested)
        handover->nested_off = launch->facts.missing_device && setting_on(&launch->settings, SET_DOCKER)
                                   ? strf("the host has no %s", launch->facts.missing_device)
                                   : "start again with --docker, or set SAGENT_DOCKER=1";
    handover->has_channel =
        forwarding_any(&launch->plan.forwarding) || forwarding_any(&launch->plan.gate_forwarding);
    EACH (each, &launch->plan.engine_ports)
        json_set_number(handover->relays, strf("%d", each->relay), each->port.inside);
    StrVec raw_targets = {0};
    EACH (target, &launch->plan.raw_targets)
        vec_add(&raw_targets, target->host, target->address, strf("%d", target->port));
    handover->raw_targets = raw_targets;
    describe_mounts(launch, handover);
    if (!launch->request.captured)
        project_hand_over(launch, handover);
    handover->warnings = report_warnings();
    handover->is_briefed = setting_on(&launch->settings, SET_BRIEF);
    const Buf text = buf_of(handover_print(handover));
    errno = EINTR; /* after a stop signal it is not written, since it starts the agent */
    return !signals_stop() && file_write_at(session->shared, HANDOVER_FILE, &text, 0600);
}

bool sandbox_has_started(const Session *session)
{
    return agent_has_run(session) || (run_has_been(&session->run, RUN_PREPARING) &&
                                      faccessat(session->shared, HANDOVER_FILE, F_OK, 0) != 0);
}

bool handover_write(const Session *session, Error *err)
{
    return write_handover(session) || fail_errno(err, "cannot write to %s", session->run.folder);
}
