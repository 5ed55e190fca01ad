/* Memory, CPU and task limits: what was asked for, against what the engine has and enforces. */
#include "sagent/base/text.h"
#include "sagent/plan/steps.h"

typedef struct {
    SettingId setting;
    const char *noun;
    Limit *limit;
    bool enforced;
    int64_t capacity; /* 0 when the engine reports none, -1 when there is no such thing */
    const char *(*text)(int64_t amount);
} Resource;

const char *cpus_text(int64_t thousandths)
{
    return strf("%g", (double)thousandths / 1000);
}

static void fit_to_capacity(const Resource *resource, StrVec *notices)
{
    Limit *limit = resource->limit;
    const char *name = settings_table[resource->setting].name;
    limit->effective = limit->requested;
    if (resource->capacity == 0) {
        vec_push(notices, strf("the engine reports no %s total, so %s stays at %s", resource->noun, name,
                               resource->text(limit->requested)));
    } else if (resource->capacity > 0 && resource->capacity < limit->requested) {
        limit->effective = resource->capacity;
        vec_push(notices, strf("%s cut from %s to %s, the engine's total", name,
                               resource->text(limit->requested), resource->text(limit->effective)));
    }
}

static int64_t reported(int64_t figure)
{
    return figure > 0 ? figure : 0;
}

bool plan_limits(const PlanInput *in, Plan *plan, Error *err)
{
    const Engine *engine = in->engine;
    const Resource resources[] = {
        {SET_MEMORY_LIMIT, "memory", &plan->memory, engine->limits_memory, reported(engine->memory),
         text_bytes},
        {SET_CPU_LIMIT, "CPU", &plan->cpus, engine->limits_cpu, reported(engine->cpus) * 1000, cpus_text},
        {plan->nested ? SET_PIDS_LIMIT_NESTED : SET_PIDS_LIMIT, "task", &plan->pids, engine->limits_pids, -1,
         NULL},
    };
    const char *remedy =
        engine->rootless
            ? "a rootless engine needs cgroup v2 with the cpu, memory and pids controllers delegated"
            : "turn those cgroup controllers on in the kernel";
    StrVec ignored = {0}, ignored_by_choice = {0};
    EACH_IN_ARRAY (resource, resources) {
        resource->limit->requested = setting_number(in->settings, resource->setting);
        const bool chosen = setting_chosen(in->settings, resource->setting);
        if (resource->enforced)
            fit_to_capacity(resource, chosen ? &plan->notices : &plan->said_once_for_engine);
        else if (chosen)
            vec_push(&ignored_by_choice, settings_table[resource->setting].name);
        else
            vec_push(&ignored, resource->noun);
    }
    if (ignored_by_choice.len > 0)
        return fail(
            err, "you set %s, but %s will not enforce that limit here\n%s; or unset it to run without a limit",
            strings_join(ignored_by_choice.items, " and "), engine->title, remedy);
    if (ignored.len > 0)
        vec_push(&plan->warnings, strf("%s will not enforce these limits here: %s\n%s", engine->title,
                                       strings_join(ignored.items, ", "), remedy));
    if (engine->limits_memory && !engine->limits_swap)
        vec_push(&plan->warnings, "this kernel does not account for swap, so the memory limit leaves swap out");
    return true;
}

const char *plan_limits_text(const Plan *plan)
{
    const int64_t cpus = plan->cpus.effective;
    return strf("%s memory, %s CPU%s, %s tasks",
                plan->memory.effective ? text_bytes(plan->memory.effective) : "unlimited",
                cpus ? cpus_text(cpus) : "unlimited", cpus == 1000 ? "" : "s",
                plan->pids.effective ? strf("%lld", (long long)plan->pids.effective) : "unlimited");
}
