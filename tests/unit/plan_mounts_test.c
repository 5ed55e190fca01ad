#include "world.h"

#include "sagent/base/path.h"
#include "sagent/plan/argv.h"

static void add_mount(World *world, ResolvedPath path, bool writable)
{
    PUSH(&world->facts.extra_mounts, (WantedFolder){path, writable});
}

static const char *mode_at(const World *world, const char *target)
{
    const Mount *mount = mount_at(world, target);
    return !mount ? "absent" : mount->kind == MOUNT_MASK ? "masked" : mount->writable ? "rw" : "ro";
}

TEST(folders_are_mounted_at_their_own_path)
{
    World world = world_new();
    add_mount(&world, a_folder("/srv/docs"), false);
    add_mount(&world, a_folder("/srv/data"), true);
    const char *command = world_command_text(&world);
    assert_has(command, " type=bind,source=/home/me/project,target=/home/me/project ");
    assert_has(command, " type=bind,source=/srv/docs,target=/srv/docs,readonly ");
    assert_has(command, " --workdir /home/me/project ");
    assert_lacks(command, ".sock");
    assert_text(mode_at(&world, "/srv/data"), "rw");
    assert_text(mode_at(&world, "/home/me/sagent-drop"), "rw");

    world_set(&world, SET_READ_ONLY, "1");
    assert_has(world_command_text(&world), "target=/home/me/project,readonly ");
}

TEST(dangerous_folders_are_refused_in_every_role)
{
    static const char *const rows[][2] = {
        {"/", "root folder"},
        {"/home", "holds your home"},
        {"/home/me", "is your home"},
        {"/srv", "engine's socket"},
        {"/home/me/.docker", "engine's socket"},
        {"/home/me/.local", "own state"},
        {"/home/me/.local/state/sagent/runs", "own state"},
        {"/home/me/.cache", "own state"},
        {"/home/me/.config", "rewrite sagent's settings"},
        {"/usr", "system folder"},
        {"/etc", "system folder"},
        {"/var", "system folder"},
        {"/tmp", "system folder"},
        {"/run", "system folder"},
        {"/proc/1", "system folder"},
        {"/opt/sagent/bin", "system folder"},
        {"/home/agent", "system folder"},
        {"/scodex-config", "system folder"},
    };
    EACH_IN_ARRAY (row, rows) {
        World as_workspace = world_new(), as_drop = world_new(), as_extra = world_new();
        as_workspace.facts.workspace = as_drop.facts.drop = a_folder((*row)[0]);
        world_set(&as_drop, SET_DROP_DIR, (*row)[0]);
        add_mount(&as_extra, a_folder((*row)[0]), true);
        assert_has(world_plan(&as_workspace), (*row)[1]);
        assert_has(world_plan(&as_drop), (*row)[1]);
        assert_has(world_plan(&as_extra), (*row)[1]);
    }
}

TEST(their_neighbours_are_allowed)
{
    EACH_STRING (path, STRINGS("/home/me2", "/home/m", "/srv/engine2", "/usr/src/app", "/var/www", "/opt/app",
                               "/home/me/.config/other", "/tmp/work", "/library")) {
        World world = world_new();
        world.facts.workspace = a_folder(*path);
        assert_text(world_plan(&world), "");
    }
}

TEST(settings_may_be_mounted_read_only_but_state_may_not)
{
    World world = world_new();
    add_mount(&world, a_folder("/home/me/.config"), false);
    assert_text(world_plan(&world), "");
    add_mount(&world, a_folder("/home/me/.local"), false);
    assert_has(world_plan(&world), "own state");
}

TEST(a_settings_file_or_a_link_to_it_may_not_lie_in_the_workspace)
{
    World file = world_new(), link = world_new();
    file.facts.settings_file.physical = "/home/me/project/dotfiles/sagent.conf";
    vec_push(&link.facts.settings_file.links, "/home/me/project/link");
    assert_has(world_plan(&file), "rewrite sagent's settings");
    assert_has(world_plan(&link), "rewrite sagent's settings");
}

TEST(extra_mounts_must_be_distinct_folders)
{
    const struct {
        ResolvedPath path;
        const char *cause;
    } rows[] = {
        {{.given = "/srv/x", .physical = "/srv/x"}, "does not exist"},
        {{.given = "/srv/x", .physical = "/srv/x", .exists = true}, "not a file or a folder"},
        {a_folder("/srv/docs"), "repeated"},
        {a_folder("/home/me/project"), "repeated"},
    };
    EACH_IN_ARRAY (row, rows) {
        World world = world_new();
        add_mount(&world, a_folder("/srv/docs"), false);
        add_mount(&world, row->path, false);
        assert_has(world_plan(&world), row->cause);
    }
}

TEST(a_symlink_counts_only_where_the_agent_can_write)
{
    static const struct {
        const char *link;
        bool refused;
    } rows[] = {{"/home/me/project/link", true},
                {"/home/me/sagent-drop/link", true},
                {"/srv/rw/link", true},
                {"/srv/ro/link", false},
                {"/home/me/link", false}};
    EACH_IN_ARRAY (row, rows) {
        World world = world_new();
        ResolvedPath keys = a_folder("/home/me/.ssh");
        vec_push(&keys.links, row->link);
        add_mount(&world, keys, false);
        add_mount(&world, a_folder("/srv/rw"), true);
        add_mount(&world, a_folder("/srv/ro"), false);
        world_set(&world, SET_READ_ONLY, "1"); /* an earlier run may have written there */
        if (row->refused)
            assert_has(world_plan(&world), strf("symlink %s", path_shown(row->link, world.facts.home)));
        else
            assert_text(world_plan(&world), "");
    }
}

TEST(an_allowed_home_has_our_folders_and_the_sockets_masked)
{
    World world = world_new();
    world.facts.workspace = a_folder("/home/me");
    world.facts.settings_file.physical = "/home/me/dotfiles/sagent.conf";
    world_set(&world, SET_ALLOW_HOME, "1");
    const char *command = world_command_text(&world);
    EACH_STRING (path, STRINGS(world.facts.config_folder, world.facts.state_folder, world.facts.cache_folder,
                               "/home/me/dotfiles/sagent.conf", "/home/me/.docker/run/docker.sock")) {
        assert_text(mode_at(&world, *path), "masked");
        assert_has(command, strf("target=%s,readonly ", *path));
    }
    assert_text(mode_at(&world, "/srv/engine/docker.sock"), "absent");
}

TEST(allowing_home_lifts_nothing_else)
{
    EACH_STRING (path, STRINGS("/", "/srv", "/home/me/.local", "/home/me/.config", "/etc")) {
        World world = world_new();
        world.facts.workspace = a_folder(*path);
        world_set(&world, SET_ALLOW_HOME, "1");
        assert_has(world_plan(&world), "refusing the workspace");
    }
}

TEST(an_unusable_default_drop_folder_only_warns)
{
    World world = world_new();
    world.facts.drop.is_folder = false;
    assert_text(world_plan(&world), "");
    assert_has(joined(&world.plan.warnings), "without the drop folder");
    assert_text(mode_at(&world, "/home/me/sagent-drop"), "absent");
}

TEST(tmp_is_a_tmpfs_unless_a_mount_lies_under_it)
{
    World world = world_new();
    add_mount(&world, a_folder("/tmpfiles"), false);
    assert_has(world_command_text(&world), " --tmpfs /tmp:rw,exec,nosuid,nodev");
    add_mount(&world, a_folder("/tmp/files"), false);
    assert_lacks(world_command_text(&world), " --tmpfs /tmp:");
}

TEST(odd_paths_are_quoted_as_csv)
{
    static const char *const rows[][2] = {
        {"/a b:é", "type=bind,source=/a b:é,target=/t"},
        {"/a,readonly", "type=bind,\"source=/a,readonly\",target=/t"},
        {"/a\"b", "type=bind,\"source=/a\"\"b\",target=/t"},
        {"/a\nb", "type=bind,\"source=/a\nb\",target=/t"},
    };
    EACH_IN_ARRAY (row, rows)
        assert_text(mount_option(&(Mount){.source = (*row)[0], .target = "/t", .writable = true}), (*row)[1]);
}

TEST(a_repository_has_room_beside_it_where_that_covers_nothing_else)
{
    static const char *const rows[][2] = {
        {"/home/me/src/a", "rw"},   {"/srv/a/b", "rw"},          {"/project", "absent"},
        {"/tmp/project", "absent"}, {"/opt/app", "absent"},      {"/etc/nixos", "absent"},
        {"/srv/docs/a", "ro"},      {"/srv/docs/a/b", "absent"}, {"/home/me/.config/a", "absent"},
    };
    EACH_IN_ARRAY (row, rows) {
        World world = world_new();
        world.facts.workspace = a_folder((*row)[0]);
        world.facts.repository.root = (*row)[0];
        add_mount(&world, a_folder("/srv/docs"), false);
        assert_text(world_plan(&world), "");
        const char *above = path_parent((*row)[0]);
        assert_text(mode_at(&world, above), (*row)[1]);
        /* It holds nothing of the host's, so nothing may be taken to be there. */
        assert_true(str_starts(above, "/srv/docs") ||
                    !plan_shares_path(&world.plan, path_join(above, "other")));
        world_set(&world, SET_READ_ONLY, "1");
        assert_text(world_plan(&world), "");
        assert_false(str_eq(mode_at(&world, above), "rw"));
    }
}
