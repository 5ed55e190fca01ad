#include "world.h"

#include "sagent/base/hash.h"

/* Users keep their sign-ins and packages only while these stay as they are. */
TEST(the_shared_set_has_the_names_that_it_always_had)
{
    World world = world_new();
    world_set(&world, SET_HOME, "shared");
    const char *command = world_command_text(&world);
    EACH_STRING (volume, STRINGS("sclaude-config:/home/me/.claude", "sagent-rootfs:/home/me",
                                 "sagent-share:/home/me/.local/share", "sagent-npm:/home/me/.npm-global",
                                 "sagent-pip:/home/me/.local", "sagent-apt-cache:/var/cache/apt",
                                 "sagent-apt-lists:/var/cache/apt/lists",
                                 "sagent-containers:/home/me/.local/share/containers"))
        assert_has(command, strf(" --volume %s:", *volume));
    assert_lacks(command, "scodex-config");

    world_set(&world, SET_NETWORK, "none");
    assert_has(world_command_text(&world),
               strf(" --volume sagent-rootfs-none-copy-%s:", hash_short("/home/me/project")));
}

TEST(a_project_writes_to_three_volumes_of_its_own)
{
    World world = world_new();
    StrVec writable = {0};
    world.request.agent = agent_named("codex");
    assert_has(world_command_text(&world), " --volume sagent-toolchains:/opt/sagent/pinned:ro,");
    EACH (mount, &world.plan.mounts)
        vec_add(&writable, mount->kind == MOUNT_VOLUME && mount->writable ? mount->source : NULL);
    assert_text(joined(&writable), "scodex-config-project-0123456789ab sagent-rootfs-project-0123456789ab "
                                   "sagent-apt-cache-project-0123456789ab");
}

static const KnownVolume *known(const char *name, const char *suffix)
{
    StrVec names = {0};
    vec_push(&names, name);
    return volumes_known(&names, suffix).items;
}

TEST(each_name_tells_its_kind_and_its_owner)
{
    const ProjectFolder folder = world_new().facts.folder;
    EACH_STRING (home, STRINGS("project", "shared")) {
        EACH_STRING (network, settings_table[SET_NETWORK].choices) {
            EACH_STRING (credentials, settings_table[SET_CREDENTIALS].choices) {
                World world = world_new();
                world_set(&world, SET_VOLUME_SUFFIX, "-work");
                world_set(&world, SET_HOME, *home);
                world_set(&world, SET_NETWORK, *network);
                world_set(&world, SET_CREDENTIALS, *credentials);
                const VolumeSet set = volume_set(&world.settings, &folder);
                const VolumeKinds kinds = volume_kinds(agent_named("gemini"), &set);
                EACH (kind, &kinds) {
                    const KnownVolume *volume = known(volume_name(kind->name, &set), "-work");
                    assert_text(volume->kind.name, kind->name);
                    assert_true(volume->has_suffix && str_eq(volume->project, set.project));
                    assert_true(str_eq(volume->folder, *set.mode && !set.project ? set.folder : NULL));
                    volume = known(volume->name, "");
                    assert_true(set.project ? !volume->has_suffix : !volume);
                }
            }
        }
    }
}

TEST(other_volumes_are_not_ours)
{
    EACH_STRING (name, STRINGS("", "postgres", "my-sagent-npm", "sagent-npm2", "sagent-npm-", "sagent-npm-work",
                               "sagent-npm-none-copy-abc", "sagent-npm-none-copy-0123456789ab-",
                               "sagent-rootfs-project-x", "sclaude-config-sign-in-work"))
        assert_null(known(*name, ""));
    assert_null(known("sagent-npm", "-work"));
    assert_null(known("sagent-npm", "-npm"));
    assert_text(known("sclaude-config-sign-in-work", "-work")->kind.holds, "Claude Code's sign-in");
}

static const char *links_of(World *world)
{
    StrVec links = {0};
    assert_text(world_plan(world), "");
    EACH (link, &world->plan.links)
        vec_push(&links, strf("%s>%s", link->path, link->target));
    return joined(&links);
}

TEST(the_fixed_paths_and_the_users_spellings_lead_to_the_volumes)
{
    World world = world_new();
    assert_text(links_of(&world), "/home/agent>/home/me /sagent-config/.claude>/home/me/.claude");

    world.facts.home_as_spelled = "/u/me";
    world.facts.agent_folder = (ResolvedPath){"/u/me/.claude", "/home/me/dotfiles/claude", .is_folder = true};
    assert_text(links_of(&world), "/home/agent>/home/me /sagent-config/.claude>/home/me/dotfiles/claude "
                                  "/u/me>/home/me /home/me/.claude>/home/me/dotfiles/claude");
    assert_text(plan_variable(&world.plan, "CLAUDE_CONFIG_DIR"), "/u/me/.claude");
}

TEST(no_volume_hides_a_folder_that_the_user_has_mounted)
{
    World in_config = world_new(), at_home = world_new();
    in_config.facts.workspace = a_folder("/home/me/.claude/skills/mine");
    assert_text(links_of(&in_config), "/home/agent>/home/me");
    assert_text(plan_variable(&in_config.plan, "CLAUDE_CONFIG_DIR"), "/sagent-config/.claude");

    at_home.facts.workspace = a_folder("/home/me");
    world_set(&at_home, SET_ALLOW_HOME, "1");
    assert_text(links_of(&at_home), "/home/agent/.claude>/sagent-config/.claude");
    assert_text(plan_variable(&at_home.plan, "HOME"), "/home/agent");
}
