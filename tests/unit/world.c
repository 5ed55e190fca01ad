#include "world.h"
#include "sagent/plan/argv.h"

ResolvedPath a_folder(const char *path)
{
    return (ResolvedPath){.given = path, .physical = path, .exists = true, .is_folder = true};
}

World world_new(void)
{
    World world = {
        .settings = settings_defaults(),
        .facts = {.user = {.uid = 1000, .gid = 1000},
                  .home = "/home/me",
                  .home_as_spelled = "/home/me",
                  .agent_folder = a_folder("/home/me/.claude"),
                  .folder = {"/home/me/project", .project = "0123456789ab", .origin = "/home/me/project"},
                  .workspace = a_folder("/home/me/project"),
                  .drop = a_folder("/home/me/sagent-drop"),
                  .config_folder = "/home/me/.config/sagent",
                  .state_folder = "/home/me/.local/state/sagent",
                  .cache_folder = "/home/me/.cache/sagent",
                  .settings_file = {.given = "/home/me/.config/sagent/sagent.conf",
                                    .physical = "/home/me/.config/sagent/sagent.conf",
                                    .exists = true}},
        .engine = {.program = "docker",
                   .title = "Docker",
                   .cpus = 16,
                   .memory = (int64_t)64 << 30,
                   .limits_memory = true,
                   .limits_swap = true,
                   .limits_cpu = true,
                   .limits_pids = true,
                   .most_files = -1},
        .request = {.agent = agent_named("claude"),
                    .run_id = "1",
                    .run_folder = "/home/me/.local/state/sagent/runs/1"},
    };
    vec_add(&world.facts.engine_sockets, "/srv/engine/docker.sock", "/home/me/.docker/run/docker.sock");
    return world;
}

void world_set(World *world, SettingId id, const char *text)
{
    assert_true(setting_apply(id, text, &world->settings.values[id], NULL));
    world->settings.values[id].origin = "test";
}

const char *world_plan(World *world)
{
    const PlanInput input = {&world->settings, &world->facts, &world->engine};
    const bool allowed = plan_make(&input, &world->request, &world->plan, &world->err);
    world->plan.image = world->plan.sandbox_image = "image";
    return allowed ? "" : strf("refused: %s", said(&world->err));
}

Child world_command(World *world)
{
    assert_text(world_plan(world), "");
    return plan_run_command(&world->plan, &world->engine, world->facts.env);
}

const char *world_command_text(World *world)
{
    const Child command = world_command(world);
    return strf(" %s ", joined(&command.argv));
}

const Mount *mount_at(const World *world, const char *target)
{
    EACH (mount, &world->plan.mounts)
        if (str_eq(mount->target, target))
            return mount;
    return NULL;
}
