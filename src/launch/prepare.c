/* The stages before a run: settings, engine, plan, image and copy. */
#include "sagent/copies/copies.h"
#include "sagent/dependencies/dependencies.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/launch/launch.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "session.h"

enum { RUN_ID_DIGITS = 12, SETUP_ROUNDS = 8 };

static Engine made_up_engine(void)
{
    return (Engine){.title = "the engine",
                    .cpus = INT32_MAX,
                    .memory = INT64_MAX,
                    .limits_memory = true,
                    .limits_swap = true,
                    .limits_cpu = true,
                    .limits_pids = true,
                    .has_apparmor = true};
}

Launch launch_new(const Agent *agent)
{
    const char *id = random_hex(RUN_ID_DIGITS);
    return (Launch){
        .request = {.agent = agent,
                    .run_id = id,
                    .run_folder = path_resolve(place_state(strf("runs/%s", id))).physical},
        .settings = settings_defaults(),
        .engine = made_up_engine(),
    };
}

bool launch_load_settings(Launch *launch, const Overrides *overrides, Error *err)
{
    return settings_load(launch->request.agent, place_working(), overrides, &launch->settings, err);
}

bool launch_find_engine(Launch *launch, Error *err)
{
    const int64_t seconds = setting_number(&launch->settings, SET_ENGINE_TIMEOUT);
    const int timeout_ms = seconds < INT32_MAX / 1000 ? (int)seconds * 1000 : INT32_MAX;
    Engine engine = {0};
    if (!engine_find(setting_text(&launch->settings, SET_ENGINE), timeout_ms, launch->freshness, &engine, err))
        return false;
    if (setting_on(&launch->settings, SET_SHARED_NETWORK))
        engine.networks = NETWORKS_SHARED;
    launch->engine = engine;
    return true;
}

PlanInput launch_plan_input(const Launch *launch)
{
    return (PlanInput){&launch->settings, &launch->facts, &launch->engine};
}

bool launch_plan(Launch *launch, Error *err)
{
    const PlanInput input = launch_plan_input(launch);
    launch_complete_facts(launch);
    return plan_make(&input, &launch->request, &launch->plan, err) && engine_check_usable(&launch->engine, err);
}

bool launch_describe_image(Launch *launch, Error *err)
{
    return check_dockerfile_place(launch, err) &&
           image_describe(&launch->settings, launch->request.agent, user_current(), &launch->image, err);
}

bool launch_find_image(Launch *launch, Error *err)
{
    return check_dockerfile_place(launch, err) &&
           image_find(&launch->settings, launch->request.agent, user_current(), &launch->engine, &launch->image,
                      err);
}

bool launch_read_setup(Launch *launch, Error *err)
{
    /* One file may name another. */
    for (int round = 0; launch->image.present && launch->facts.setup.unread && round < SETUP_ROUNDS; round++) {
        if (!setup_parse_unread(&launch->facts, &launch->engine, launch->image.own_tag, err))
            return false;
        setup_find(&launch->settings, launch->request.agent, &launch->facts);
    }
    return true;
}

static bool run_stages(Launch *launch, Error *err)
{
    return launch_find_engine(launch, err) && engine_check_usable(&launch->engine, err) &&
           launch_gather_facts(launch, err) && launch_find_image(launch, err) &&
           launch_read_setup(launch, err) && launch_plan(launch, err);
}

static void distrust_cache(Launch *launch)
{
    engine_forget(&launch->engine);
    launch->freshness = ASK_ENGINE;
}

static void report_new_messages(const Launch *launch, const Plan *before)
{
    const Plan *plan = &launch->plan;
    EACH (warning, &plan->warnings)
        if (!strings_have(before->warnings.items, *warning))
            report_warning("%s", *warning);
    EACH (notice, &plan->notices)
        if (!strings_have(before->notices.items, *notice))
            report_notice("%s", *notice);
    once_report(launch->engine.program, &plan->said_once_for_engine, &before->said_once_for_engine);
    once_report(launch->facts.folder.origin, &plan->said_once, &before->said_once);
}

bool launch_prepare_afresh(Launch *launch, Error *err)
{
    const Plan before = launch->plan;
    distrust_cache(launch);
    if (!run_stages(launch, err))
        return false;
    report_new_messages(launch, &before);
    return true;
}

bool launch_prepare(Launch *launch, Error *err)
{
    bool allowed = run_stages(launch, err);
    /* Before refusing or building, ask the engine itself, in case the cache is out of date. */
    if ((!allowed || !launch->image.present) && launch->engine.recalled) {
        distrust_cache(launch);
        allowed = run_stages(launch, err);
    }
    if (!allowed)
        return false;
    /* A mistyped name would otherwise drop every protection in the file without a word. */
    if (env_or("SAGENT_CONFIG_FILE", NULL) && !launch->facts.settings_file.exists &&
        !str_starts(launch->settings.file, "/dev/"))
        report_warning("SAGENT_CONFIG_FILE names %s, which does not exist; using the defaults",
                       launch->settings.file);
    ProjectFolder before;
    if (project_predecessor(&launch->facts.folder, &before))
        vec_push(&launch->plan.said_once,
                 strf("another folder was at this path before, and this one gets none of its state\n"
                      "if it is the same project, `sagent projects adopt %s` takes that over",
                      project_folder_key(&before)));
    report_new_messages(launch, &(Plan){0});
    return true;
}

bool launch_ensure_copy(Launch *launch, Error *err)
{
    if (launch->facts.copy_is_new) {
        const Tree tree = tree_of(&launch->settings, &launch->facts);
        if (!copy_make(&tree, &launch->facts.hidden, launch->request.copy, err))
            return false;
        /* Planned again, since what is hidden must be looked for in the copy itself. */
        copy_find(launch->request.copy, &launch->facts);
        if (!launch_plan(launch, err))
            return false;
    }
    return private_folders_seed(&launch->facts, err);
}

bool launch_build_image(Launch *launch, BuildScope scope, Error *err)
{
    return image_build(&launch->settings, launch->request.agent, user_current(), &launch->engine, scope,
                       &launch->image, err);
}

bool launch_ensure_image(Launch *launch, Error *err)
{
    const Image *image = &launch->image;
    const bool was_ready = image->present && !image->outdated;
    if (!was_ready && !launch_build_image(launch, BUILD_IF_MISSING, err)) {
        if (image->has_shared && !image->present && !signals_stop())
            err->fix = strf("%s%sto run on the earlier layers, take the change back or override it with --set",
                            err->fix ? err->fix : "", err->fix ? "\n" : "");
        if (!image->present || signals_stop())
            return false;
        report_problem("using the layers from before the last update", err);
    }
    layers_note_use(place_working(), launch->request.agent, image);
    if (was_ready || !launch->plan.container)
        return true;
    /* The new image has other tags, and can read what could not be read without one. */
    const Plan before = launch->plan;
    if (!launch_read_setup(launch, err) || !launch_plan(launch, err))
        return false;
    report_new_messages(launch, &before);
    return true;
}
