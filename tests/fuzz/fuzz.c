#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sagent/base/text.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    agents_start();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    POOL_SCOPE;
    Buf input = buf_of("");
    buf_add(&input, data, size);
    fuzz(&input);
    return 0;
}

void expect(bool holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    abort();
}

bool is_clear(const Error *err)
{
    return err->cause && *err->cause && str_eq(text_escape(err->cause), err->cause);
}

Launch ordinary_launch(void)
{
    Launch launch = launch_new(agent_named("claude"));
    launch.engine.program = "docker";
    launch.facts =
        (Facts){.user = {.uid = 1000, .gid = 1000},
                .home = "/home/me",
                .home_as_spelled = "/home/me",
                .folder = {"/home/me/project", .project = "0123456789ab", .origin = "/home/me/project"},
                .agent_folder = {"/home/me/.claude", "/home/me/.claude"},
                .workspace = {"/home/me/project", "/home/me/project", .exists = true, .is_folder = true},
                .config_folder = "/home/me/.config/sagent",
                .state_folder = "/home/me/.local/state/sagent",
                .cache_folder = "/home/me/.cache/sagent",
                .settings_file = {"/etc/sagent.conf", "/etc/sagent.conf"}};
    vec_push(&launch.facts.engine_sockets, "/run/docker.sock");
    return launch;
}

bool make_plan(Launch *launch, Error *err)
{
    const PlanInput input = launch_plan_input(launch);
    const bool allowed = plan_make(&input, &launch->request, &launch->plan, err);
    launch->plan.image = launch->plan.sandbox_image = "image";
    return allowed;
}
