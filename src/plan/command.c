/* The command that runs inside. A path among the agent's arguments is changed to where the agent finds it. */
#include <string.h>

#include "folders.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/plan/steps.h"

static bool is_reachable(const Plan *plan, const NamedPath *named)
{
    const bool writes = named->use.option->path == PATH_WRITTEN;
    EACH (mount, &plan->mounts)
        if (mount->kind == MOUNT_FOLDER && path_within(named->path.physical, mount->target) &&
            (mount->writable || !writes))
            return true;
    return false;
}

/* A single file travels through the run folder: that also works for a pipe, and for a folder that the engine's
 * VM cannot see. */
static const char *carry(const NamedPath *named, Plan *plan)
{
    const CarriedFile file = {named->path.physical, path_name(named->path.given),
                              strf("argument-%zu", plan->carried.len),
                              .is_result = named->use.option->path == PATH_WRITTEN};
    PUSH(&plan->carried, file);
    return strf(SANDBOX_RUN "/%s/%s", file.folder, file.name);
}

static bool find_place(const PlanInput *in, const NamedPath *named, Plan *plan, const char **inside, Error *err)
{
    const bool goes_straight =
        named->path.links.len == 0 && !strstr(named->use.value, "..") && named->use.value[0] != '~';
    if (is_reachable(plan, named) || named->path.is_folder) {
        *inside = goes_straight ? named->use.value : named->path.physical;
        return true;
    }
    *inside = carry(named, plan);
    return carried_file_check(in, named, err);
}

/* From the last, so that the places of earlier values in the same word still hold. */
static bool place_arguments(const PlanInput *in, Plan *plan, StrVec *args, Error *err)
{
    for (size_t i = in->facts->named_paths.len; i-- > 0;) {
        const NamedPath *named = &in->facts->named_paths.items[i];
        const char *word = args->items[named->use.index], *inside = NULL;
        if (!find_place(in, named, plan, &inside, err))
            return false;
        args->items[named->use.index] = strf("%.*s%s%s", (int)named->use.offset, word, inside,
                                             word + named->use.offset + strlen(named->use.value));
    }
    return true;
}

static void check_own_sandbox(Plan *plan)
{
    const Agent *agent = plan->request.agent;
    if (!plan->nested && agent_uses_own_sandbox(agent, &plan->command))
        vec_push(&plan->warnings,
                 strf("%s's own sandbox cannot start without nested containers, so its commands will fail\n"
                      "start with --docker, or pass `%s` and leave the confining to sagent",
                      agent->title, strings_join(agent->own_sandbox.off, " ")));
}

bool plan_command(const PlanInput *in, Plan *plan, Error *err)
{
    const Request *request = &plan->request;
    if (request->shell)
        return true;
    StrVec args = {0};
    vec_extend(&args, request->args.items);
    const bool placed = place_arguments(in, plan, &args, err);
    const bool yolo = setting_on(in->settings, SET_YOLO) && !in->facts->files_set_permissions;
    plan->command = agent_command(request->agent, &args, yolo, in->facts->has_server_settings);
    check_own_sandbox(plan);
    return placed;
}
