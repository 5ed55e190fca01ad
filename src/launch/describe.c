/* A run's record, from its plan. */
#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/plan/steps.h"
#include "session.h"

static const Json *confinement_of(const Settings *settings)
{
    Json *confinement = json_object();
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (settings_table[id].confinement == MUST_MATCH)
            json_set_string(confinement, settings_table[id].name, setting_text(settings, id));
        else if (settings_table[id].confinement == FEWER_IS_TIGHTER)
            json_set_strings(confinement, settings_table[id].name, setting_list(settings, id)->items);
        else if (settings_table[id].confinement != NOT_CONFINING)
            json_set_number(confinement, settings_table[id].name, setting_number(settings, id));
    }
    return confinement;
}

static StrVec confinement_in_words(const PlanInput *in, const Plan *plan)
{
    StrVec lines = {0};
    vec_push(&lines, strf("%s, %s nested containers", in->engine->title, plan->nested ? "with" : "without"));
    vec_push(&lines, strf("network: %s%s", setting_text(in->settings, SET_NETWORK),
                          plan->brokered || plan->secrets.len > 0 ? ", with secrets at the gate" : ""));
    vec_push(&lines, plan_limits_text(plan));
    EACH (mount, &plan->mounts)
        if (mount->kind == MOUNT_FOLDER && !mount->is_internal && !plan_mount_is_inner(plan, mount))
            vec_push(&lines, strf("%s %s (%s)", mount->writable ? "could write" : "could read",
                                  path_shown(mount->target, in->facts->home), mount->purpose));
    return lines;
}

static StrVec missing_mount_points(const PlanInput *in)
{
    StrVec paths = {0};
    EACH (folder, &in->facts->private_folders)
        for (const char *path = folder->place.physical; !file_exists(path); path = path_parent(path))
            vec_push(&paths, path);
    EACH (hooks, &in->facts->repository.hook_folders)
        for (const char *path = *hooks; !file_exists(path) && !setting_on(in->settings, SET_READ_ONLY);
             path = path_parent(path))
            vec_push(&paths, path);
    const Runs runs = runs_alive(); /* whichever of us ends last removes them */
    EACH (other, &runs)
        if (str_eq(other->record.workspace, in->facts->workspace.physical))
            vec_extend(&paths, other->record.mount_points.items);
    return paths;
}

RunRecord run_describe(const PlanInput *in, const Plan *plan)
{
    const Request *request = &plan->request;
    RunRecord record = {.is_read = true,
                        .container = plan->container,
                        .agent = request->agent->name,
                        .workspace = plan->workspace,
                        .origin = in->facts->folder.origin,
                        .copy = request->copy,
                        .command = label_of(shell_join(request->args.items)),
                        .started = clock_now(),
                        .started_ms = clock_now_ms(),
                        .pid = getpid(),
                        .is_shell = request->shell,
                        .is_probe = request->captured,
                        .detached = request->detaching != DETACH_NEVER,
                        .keeps_terminal = plan->keeps_terminal,
                        .engine = in->engine->program,
                        .image = plan->image,
                        .podman_cli = in->engine->podman_cli,
                        .nested = plan->nested,
                        .gate = plan->gate,
                        .gate_has_volume = plan->gate_sockets.kind == MOUNT_GATE_VOLUME,
                        .unrouted = plan->unrouted,
                        .is_interactive =
                            (plan->terminal || plan->keeps_terminal) && !request_is_one_task(request),
                        .withheld = plan_brokered_variables(in, plan),
                        .mount_points = missing_mount_points(in),
                        .root_helper = traces_helper_options(in, plan),
                        .confinement = confinement_of(in->settings),
                        .confined = confinement_in_words(in, plan)};
    EACH (mount, &plan->mounts) {
        vec_add(&record.shared_folders, plan_mount_is_shared_folder(plan, mount) ? mount->source : NULL);
        if ((mount->kind == MOUNT_FOLDER || mount->kind == MOUNT_BESIDE) && mount->writable)
            vec_push(&record.writable, mount->source);
    }
    EACH (variable, &plan->env)
        vec_add(&record.secrets, variable->secret ? variable->name : NULL);
    return record;
}
