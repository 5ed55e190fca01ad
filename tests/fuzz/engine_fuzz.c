/* An engine's `info`: whatever it claims, a sandbox is planned with no more than was asked for. */
#include "fuzz.h"
#include "sagent/base/text.h"
#include "sagent/plan/argv.h"

static bool is_within(const Limit *limit)
{
    return limit->effective >= 0 && limit->effective <= limit->requested;
}

void fuzz(const Buf *input)
{
    Launch launch = ordinary_launch();
    Engine *engine = &launch.engine;
    Error err = {0};
    *engine = (Engine){.program = "docker", .endpoint = "unix:///run/docker.sock"};
    if (!engine_read_info(input->data, engine, &err) || !make_plan(&launch, &err)) {
        EXPECT(is_clear(&err));
        return;
    }
    const Plan *plan = &launch.plan;
    EXPECT(str_eq(text_escape(engine->title), engine->title));
    EXPECT(is_within(&plan->memory) && is_within(&plan->cpus) && is_within(&plan->pids));
    EXPECT((plan->memory.effective > 0) == engine->limits_memory);
    EXPECT((plan->cpus.effective > 0) == engine->limits_cpu);
    EXPECT(strings_have(plan_run_command(plan, engine, NULL).argv.items, "--cap-drop=ALL"));
}
