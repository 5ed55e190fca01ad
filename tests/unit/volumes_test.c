#include "world.h"

#include "sagent/volumes.h"

/* Users keep their sign-ins and packages only while these stay as they are. */
TEST(names_and_places_are_a_stored_format)
{
    World world = world_new();
    const char *command = world_command_text(&world);
    EACH_STRING (volume, STRINGS("sclaude-config:/sclaude-config", "sagent-rootfs:/home/agent",
                                 "sagent-share:/home/agent/.local/share", "sagent-npm:/home/agent/.npm-global",
                                 "sagent-pip:/home/agent/.local", "sagent-apt-cache:/var/cache/apt",
                                 "sagent-apt-lists:/var/lib/apt/lists",
                                 "sagent-containers:/home/agent/.local/share/containers"))
        assert_has(command, strf(" --volume %s:", *volume));
    assert_lacks(command, "scodex-config");

    world.request.agent = agent_named("codex");
    assert_has(world_command_text(&world), " --volume scodex-config:/scodex-config:");
    assert_lacks(world_command_text(&world), "sclaude-config");
}

TEST(a_restricted_run_has_its_own_set_for_each_project)
{
    World open = world_new(), closed = world_new();
    world_set(&open, SET_VOLUME_SUFFIX, "-work");
    world_set(&closed, SET_VOLUME_SUFFIX, "-work");
    world_set(&closed, SET_NETWORK, "none");
    const VolumeKinds kinds = volume_kinds(NULL);
    assert_true(kinds.len > 0);
    EACH (kind, &kinds) {
        const char *shared = volume_name(kind, &open.settings, "/a");
        const char *own = volume_name(kind, &closed.settings, "/a");
        assert_text(shared, strf("%s-work", kind->name));
        assert_string_not_equal(own, shared);
        assert_string_not_equal(own, volume_name(kind, &closed.settings, "/b"));
        EACH_STRING (name, STRINGS(shared, own)) {
            assert_text(volume_kind_of(*name, "-work")->name, kind->name);
            assert_null(volume_kind_of(*name, ""));
        }
    }
}

TEST(other_volumes_are_not_ours)
{
    EACH_STRING (name, STRINGS("", "postgres", "my-sagent-npm", "sagent-npm2", "sagent-npm-", "sagent-npm-work",
                               "sagent-npm-none-copy-abc", "sagent-npm-none-copy-0123456789ab-"))
        assert_null(volume_kind_of(*name, ""));
    assert_null(volume_kind_of("sagent-npm", "-work"));
    assert_null(volume_kind_of("sagent-npm", "-npm"));
}
