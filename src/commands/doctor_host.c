/* The checks that start no container. */
#include "doctor.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/plan/steps.h"
#include "sagent/settings/project_conf.h"
#include "sagent/sys/places.h"

#define GIB ((int64_t)1 << 30)

enum { SUBORDINATE_IDS_NEEDED = 65536 };

Verdict check_settings(Exam *exam, Error *finding)
{
    const Settings *settings = &exam->launch.settings;
    if (!launch_load_settings(&exam->launch, &exam->call->overrides, finding))
        return FAIL;
    exam->has_settings = true;
    if (settings->warnings.len > 0)
        return found(WARN, finding, "%s", strings_join(settings->warnings.items, "\n"));
    if (settings->project)
        return found(PASS, finding, "%s%s, and the approved %s", path_shown(settings->file, place_home()),
                     file_exists(settings->file) ? "" : " (not there)", project_shown(settings->project));
    return found(PASS, finding, "%s%s", path_shown(settings->file, place_home()),
                 file_exists(settings->file) ? "" : " (not there, so all are defaults)");
}

Verdict check_engine(Exam *exam, Error *finding)
{
    Launch *launch = &exam->launch;
    exam->has_engine = launch_find_engine(launch, finding) && engine_check_usable(&launch->engine, finding);
    exam->has_facts = launch_gather_facts(launch, NULL);
    return exam->has_engine ? found(PASS, finding, "%s (%s)", launch->engine.title, launch->engine.program)
                            : FAIL;
}

Verdict check_mapping(Exam *exam, Error *finding)
{
    const Engine *engine = &exam->launch.engine;
    if (!exam->has_engine || !engine->rootless)
        return SKIPPED;
    if (engine->mapped_ids >= SUBORDINATE_IDS_NEEDED)
        return found(PASS, finding, "%lld user ids", (long long)engine->mapped_ids);
    return found(
        FAIL, finding,
        "rootless Podman can map %lld user ids, and the image needs %d\n"
        "sudo usermod --add-subuids 200000-265535 --add-subgids 200000-265535 $USER && podman system migrate",
        (long long)engine->mapped_ids, SUBORDINATE_IDS_NEEDED);
}

Verdict check_disk(Exam *exam, Error *finding)
{
    const Engine *engine = &exam->launch.engine;
    const char *tightest = place_state("");
    if (engine->shares_kernel && *engine->storage == '/' && disk_free(engine->storage) < disk_free(tightest))
        tightest = engine->storage;
    const int64_t free = disk_free(tightest);
    const char *summary = strf("%s free for %s", text_bytes(free), path_shown(tightest, place_home()));
    return free >= 8 * GIB
               ? found(PASS, finding, "%s", summary)
               : found(free >= GIB ? WARN : FAIL, finding, "only %s\n%s cleanup", summary, report_name());
}

/* Runs steps of the plan, and turns a refusal or a warning into a verdict. */
static Verdict try_planning(const Exam *exam, PlanStep *first, PlanStep *second, Plan *plan, Error *finding)
{
    const PlanInput input = launch_plan_input(&exam->launch);
    *plan = plan_begin(&input, &exam->launch.request);
    if (!first(&input, plan, finding) || !second(&input, plan, finding))
        return FAIL;
    return plan->warnings.len > 0 ? found(WARN, finding, "%s", strings_join(plan->warnings.items, "\n")) : PASS;
}

Verdict check_limits(Exam *exam, Error *finding)
{
    Plan plan;
    if (!exam->has_engine)
        return SKIPPED;
    const Verdict verdict = try_planning(exam, plan_security, plan_limits, &plan, finding);
    if (verdict == WARN)
        return found(WARN, finding, "%s\n%s", plan_limits_text(&plan), strings_join(plan.warnings.items, "\n"));
    return verdict == PASS ? found(PASS, finding, "%s", plan_limits_text(&plan)) : verdict;
}

Verdict check_workspace(Exam *exam, Error *finding)
{
    Plan plan;
    if (!exam->has_facts && !launch_gather_facts(&exam->launch, finding))
        return FAIL;
    const Verdict verdict = try_planning(exam, plan_mounts, plan_environment, &plan, finding);
    Error reported = {0};
    exam->has_plan = launch_plan(&exam->launch, &reported) && exam->has_engine && exam->has_settings;
    const PlanInput input = launch_plan_input(&exam->launch);
    exam->host = hoststate_gather(&input, &exam->launch.plan);
    return verdict == PASS ? found(PASS, finding, "%s", path_shown(plan.workspace, place_home())) : verdict;
}

Verdict check_image(Exam *exam, Error *finding)
{
    const Image *image = &exam->launch.image;
    if (!exam->has_engine)
        return SKIPPED;
    if (!launch_find_image(&exam->launch, finding))
        return FAIL;
    if (!image->present)
        return found(WARN, finding, "%s is not built yet\n%s build", image->tag, report_name());
    return found(PASS, finding, "%s%s", image->tag,
                 image->trusts_host_store ? ", with this computer's certificate store" : "");
}
