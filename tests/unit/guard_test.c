/* What the guard lets git be told. */
#include "../../src/guard/internal.h"
#include "unit.h"

TEST(only_settings_known_to_be_harmless_pass)
{
    static const char *const harmless[][2] = {
        {"user.name", "!x"},
        {"branch.a.b.remote", "origin"},
        {"remote.o.url", "git@example.test:r.git"},
        {"remote.o.url", "https://[::1]/r"},
        {"remote.o.url", "../r"},
        {"core.fsmonitor", "true"},
        {"submodule.s.update", "rebase"},
    };
    static const char *const others[][2] = {
        {"rebase.instructionformat", "%s"}, {"never.heard", "of"},
        {"remote.o.url", "ext::sh -c x"},   {"remote.o.pushurl", "helper://x"},
        {"branch.b.remote", "-oProxy=x"},   {"remote.o.url", "ssh://-oProxy=x/r"},
        {"remote.o.uploadpack", "x"},       {"core.fsmonitor", "true\nx"},
        {"submodule.s.update", "!x"},       {"options.strategy", "mine"},
        {"filter.lfs.clean", "x"},          {"includeif.onbranch:a.merge.path", "x"},
    };
    EACH_IN_ARRAY (row, harmless)
        assert_text(git_setting_is_harmless((*row)[0], (*row)[1]) ? NULL : (*row)[1], NULL);
    EACH_IN_ARRAY (row, others)
        assert_text(git_setting_is_harmless((*row)[0], (*row)[1]) ? (*row)[0] : NULL, NULL);
}

TEST(a_todo_list_may_do_anything_but_run_a_command)
{
    EACH_STRING (line, STRINGS("pick 1234 exec", "# exec x", "; exec x", "", "update-ref refs/heads/x"))
        assert_text(git_todo_is_harmless(*line) ? NULL : *line, NULL);
    EACH_STRING (line, STRINGS("exec x", "x x", " \texec\tx", "\rx x", "future x"))
        assert_text(git_todo_is_harmless(*line) ? *line : NULL, NULL);
}

TEST(the_files_that_any_agent_obeys_are_sensitive)
{
    EACH_STRING (path, STRINGS(".claude/settings.local.json", "a/.Codex/config.toml", ".mcp.json", ".gemini",
                               "opencode.json", "a/.opencode/plugins/x.js"))
        assert_true(guard_is_sensitive(*path));
    assert_false(guard_is_sensitive("my-opencode.json"));
    assert_false(guard_is_sensitive("node_modules/a/.gemini/settings.json"));
}

static int rounds_until_alarm(int64_t pause_ms, int64_t busy_ms)
{
    Alarm alarm = {0};
    int rounds = 0;
    for (int64_t now_ms = 1; !*alarm.reason && rounds < 1000; now_ms += pause_ms + busy_ms, rounds++) {
        alarm_count(&alarm, "core.fsmonitor", PLANT_BY_HAND, now_ms);
        alarm.busy_ms += busy_ms;
    }
    return rounds;
}

TEST(a_slow_disk_gives_a_race_no_more_rounds)
{
    assert_int_equal(rounds_until_alarm(0, 20000), rounds_until_alarm(0, 1));
    assert_true(rounds_until_alarm(20000, 1) > 20);
}
