/* Capabilities, nested mode and limits. */
#include "world.h"

/* The words of `a` that `b` lacks, sorted. */
static const char *only_in(const Child *a, const Child *b)
{
    StrVec extra = {0};
    EACH (word, &a->argv)
        if (!strings_have(b->argv.items, *word))
            vec_push_once(&extra, *word);
    vec_sort(&extra);
    return joined(&extra);
}

TEST(exactly_eight_capabilities_are_added_back)
{
    World world = world_new();
    const Child command = world_command(&world);
    StrVec added = {0};
    EACH (word, &command.argv)
        vec_add(&added, str_after(*word, "--cap-add="));
    vec_sort(&added);
    assert_text(joined(&added), "CHOWN DAC_OVERRIDE FOWNER FSETID NET_BIND_SERVICE SETGID SETUID SYS_CHROOT");

    const char *text = world_command_text(&world);
    EACH_STRING (part, STRINGS(" --rm ", " --cap-drop=ALL ", " label=disable ", " --network sagent ",
                               " --user agent ", " nofile=8192:8192 ", " sagent.role=sandbox "))
        assert_has(text, *part);
    EACH_STRING (part, STRINGS("no-new-privileges", "--privileged", "--pid=", "--pid ", "nproc"))
        assert_lacks(text, *part);
}

TEST(nested_mode_adds_two_devices_and_lifts_apparmor)
{
    World world = world_new();
    world.engine.has_apparmor = true;
    world_set(&world, SET_PIDS_LIMIT, "100");
    world_set(&world, SET_PIDS_LIMIT_NESTED, "200");
    const Child nested = world_command(&world);
    world_set(&world, SET_DOCKER, "0");
    const Child plain = world_command(&world);
    assert_text(only_in(&nested, &plain),
                "--device --pids-limit=200 /dev/fuse /dev/net/tun apparmor=unconfined");
    assert_text(only_in(&plain, &nested), "--pids-limit=100");
}

TEST(a_missing_device_turns_all_of_nested_mode_off)
{
    World lacking = world_new(), plain = world_new();
    lacking.engine.has_apparmor = plain.engine.has_apparmor = true;
    lacking.facts.missing_device = "/dev/fuse";
    world_set(&lacking, SET_PIDS_LIMIT_NESTED, "200");
    world_set(&plain, SET_DOCKER, "0");
    assert_text(world_command_text(&lacking), world_command_text(&plain));
    assert_has(joined(&lacking.plan.warnings), "no /dev/fuse");
}

TEST(a_named_profile_wins_and_needs_apparmor)
{
    World world = world_new();
    assert_lacks(world_command_text(&world), "apparmor");
    world_set(&world, SET_APPARMOR, "strict");
    assert_has(world_plan(&world), "does not enforce AppArmor");
    world.engine.has_apparmor = true;
    assert_has(world_command_text(&world), " apparmor=strict ");
    assert_lacks(world_command_text(&world), "apparmor=unconfined");
}

TEST(a_runtime_must_be_one_that_the_engine_knows)
{
    World world = world_new();
    world_set(&world, SET_RUNTIME, "runsc");
    vec_push(&world.engine.runtimes, "runc");
    assert_has(world_plan(&world), "no such runtime");
    vec_push(&world.engine.runtimes, "runsc");
    assert_has(world_command_text(&world), " docker run --runtime runsc ");
    world.engine.podman_cli = true;
    world.engine.default_runtime = "runc";
    assert_has(world_command_text(&world), " --runtime runsc run ");
}

TEST(limits_are_cut_to_the_engine_and_never_raised)
{
    static const struct {
        int64_t gib, cpus;
        const char *limits, *notice;
        size_t notices;
    } rows[] = {
        {64, 16, "8 GiB memory, 4 CPUs", "", 0},
        {8, 4, "8 GiB memory, 4 CPUs", "", 0},
        {2, 16, "2 GiB memory, 4 CPUs", "MEMORY_LIMIT cut from 8 GiB to 2 GiB", 1},
        {64, 1, "8 GiB memory, 1 CPU,", "CPU_LIMIT cut from 4 to 1", 1},
        {2, 2, "2 GiB memory, 2 CPUs", "cut from", 2},
        {0, -1, "8 GiB memory, 4 CPUs", "reports no CPU total, so CPU_LIMIT stays at 4", 2},
    };
    EACH_IN_ARRAY (row, rows) {
        World world = world_new();
        world.engine.memory = row->gib << 30;
        world.engine.cpus = row->cpus;
        assert_text(world_plan(&world), "");
        assert_has(plan_limits_text(&world.plan), row->limits);
        assert_has(joined(&world.plan.said_once_for_engine), row->notice);
        assert_int_equal(world.plan.said_once_for_engine.len, row->notices);
        assert_int_equal(world.plan.notices.len, 0);
        assert_int_equal(world.plan.memory.requested, (int64_t)8 << 30);
    }
}

TEST(swap_counts_towards_memory_where_the_kernel_allows)
{
    World world = world_new();
    world_set(&world, SET_MEMORY_LIMIT, "1g");
    world_set(&world, SET_CPU_LIMIT, "0.25");
    assert_has(world_command_text(&world), " --memory=1073741824 --memory-swap=1073741824 --cpus=0.25 ");
    world.engine.limits_swap = false;
    assert_lacks(world_command_text(&world), "--memory-swap");
    assert_has(joined(&world.plan.warnings), "swap");
}

TEST(an_unenforced_limit_warns_by_default_and_stops_when_chosen)
{
    static const SettingId limits[] = {SET_MEMORY_LIMIT, SET_CPU_LIMIT, SET_PIDS_LIMIT_NESTED};
    EACH_IN_ARRAY (id, limits) {
        World world = world_new();
        world.engine.limits_memory = world.engine.limits_cpu = world.engine.limits_pids = false;
        EACH_STRING (flag, STRINGS("--memory", "--cpus", "--pids-limit"))
            assert_lacks(world_command_text(&world), *flag);
        assert_has(joined(&world.plan.warnings), "memory, CPU, task");
        world_set(&world, *id, settings_table[*id].fallback);
        assert_has(world_plan(&world), strf("you set %s", settings_table[*id].name));
    }
}
