/* What each kind of setting accepts. */
#include "unit.h"

#include "sagent/settings/settings.h"

static const char *outcome(SettingId id, const char *text, Value *value)
{
    Error err = {0};
    return setting_apply(id, text, value, &err) ? value->text : strf("refused: %s", said(&err));
}

TEST(spellings_mean_the_same)
{
    const struct {
        SettingId id;
        int64_t number;
        const char *const *spellings;
    } rows[] = {
        {SET_MEMORY_LIMIT, (int64_t)2 << 30, STRINGS("2g", "2G", "2GB", "2 GiB", "2Gi", "2048m", "2147483648")},
        {SET_MEMORY_LIMIT, (int64_t)3 << 29, STRINGS("1.5g", "1,5g", " 1536 MB ")},
        {SET_CPU_LIMIT, 1500, STRINGS("1.5", "1,5", "1.50")},
        {SET_CPU_LIMIT, 50, STRINGS("0.05", ".05")},
        {SET_PIDS_LIMIT, 100, STRINGS("100", "0100")},
        {SET_YOLO, 1, STRINGS("1", "true", "YES", "On")},
        {SET_YOLO, 0, STRINGS("0", "False", "no", "OFF")},
    };
    EACH_IN_ARRAY (row, rows) {
        EACH_STRING (spelling, row->spellings) {
            Value value = {.number = -1}, again = {.number = -1};
            assert_lacks(outcome(row->id, *spelling, &value), "refused");
            assert_int_equal(value.number, row->number);
            assert_text(outcome(row->id, value.text, &again), value.text);
            assert_int_equal(again.number, row->number);
        }
    }
}

typedef struct {
    SettingId id;
    const char *text, *expected;
} Row;

TEST(a_choice_that_is_unset_is_not_taken_for_the_first)
{
    Settings settings = settings_defaults();
    assert_int_equal(setting_git_protocol(&settings), GIT_PROTOCOL_UNSET);
    outcome(SET_GIT_PROTOCOL, "HTTPS", &settings.values[SET_GIT_PROTOCOL]);
    assert_int_equal(setting_git_protocol(&settings), GIT_PROTOCOL_HTTPS);
    outcome(SET_GIT_PROTOCOL, "none", &settings.values[SET_GIT_PROTOCOL]);
    assert_int_equal(setting_git_protocol(&settings), GIT_PROTOCOL_UNSET);
}

TEST(values_get_their_usual_spelling)
{
    static const Row rows[] = {
        {SET_MEMORY_LIMIT, "2 GiB", "2g"},
        {SET_NETWORK, "NONE", "none"},
        {SET_PROTECT, "data/\u00a0, \u00a0*.sqlite", "data/, *.sqlite"},
        {SET_ENGINE, "Podman", "podman"},
        {SET_RUNTIME, "none", ""},
        {SET_DROP_DIR, "/srv//$x/", "/srv/$x"},
        {SET_EXTRA_MOUNTS, "/a:ro, /b/:RW,,/c\\,d, /e:rw:ro", "/a, /b:rw, /c\\,d, /e:rw:ro"},
        {SET_APT_PACKAGES, "g++ libc6:i386,jq", "g++, libc6:i386, jq"},
        {SET_ENV, "A, B=x=y", "A, B=x=y"},
        {SET_NODE_VERSION, "v22.1", "22.1"},
    };
    EACH_IN_ARRAY (row, rows)
        assert_text(outcome(row->id, row->text, &(Value){0}), row->expected);
}

TEST(bad_values_are_refused_with_the_cause)
{
    static const Row rows[] = {
        {SET_MEMORY_LIMIT, "8 gigs", "not a size"},
        {SET_MEMORY_LIMIT, "8gxyz", "not a size"},
        {SET_MEMORY_LIMIT, "g", "not a size"},
        {SET_MEMORY_LIMIT, "1,024m", "not a size"},
        {SET_MEMORY_LIMIT, "99999999999t", "not a size"},
        {SET_MEMORY_LIMIT, "8", "needs a unit"},
        {SET_MEMORY_LIMIT, "-1", "positive"},
        {SET_MEMORY_LIMIT, "0", "too small"},
        {SET_MEMORY_LIMIT, "", "no value"},
        {SET_CPU_LIMIT, "0", "positive"},
        {SET_CPU_LIMIT, "nan", "not a number"},
        {SET_CPU_LIMIT, "1.2.3", "not a number"},
        {SET_PIDS_LIMIT, "-1", "positive"},
        {SET_PIDS_LIMIT, "0", "positive"},
        {SET_PIDS_LIMIT, "1.5", "whole number"},
        {SET_PIDS_LIMIT, "99999999999999999999", "too large"},
        {SET_DOCKER, "2", "not a switch"},
        {SET_NETWORK, "host", "not one of the choices"},
        {SET_ENGINE, "lxc", "not an engine"},
        {SET_DROP_DIR, "drop", "relative"},
        {SET_EXTRA_MOUNTS, "/a, ../b", "relative"},
        {SET_EXTRA_MOUNTS, "/a, none", "put it first"},
        {SET_ENV, "1A=x", "not a variable name"},
        {SET_ENV, "A=x\nB=y", "line break"},
        /* These would reach an engine's arguments or the Dockerfile. */
        {SET_VOLUME_SUFFIX, ":/host", "not a name"},
        {SET_BASE_IMAGE, "--privileged", "not an image"},
        {SET_APT_PACKAGES, "jq;id", "not a package"},
        {SET_APT_PACKAGES, "-oDebug", "not a package"},
        {SET_APT_MIRROR, "http://mirror.test/$(id)", "not a plain URL"},
        {SET_CLAUDE_VERSION, "1 && id", "not a version"},
        {SET_NODE_VERSION, "22.", "not a version"},
    };
    EACH_IN_ARRAY (row, rows) {
        const char *result = outcome(row->id, row->text, &(Value){0});
        assert_has(result, strf("refused: %s", settings_table[row->id].name));
        assert_has(result, row->expected);
    }
}

TEST(lists_add_up_until_none)
{
    Value value = {0};
    assert_text(outcome(SET_ENV, "A", &value), "A");
    assert_text(outcome(SET_ENV, "B", &value), "A, B");
    assert_text(outcome(SET_ENV, "None, C", &value), "C");
    assert_text(outcome(SET_ENV, "none", &value), "none");
}

TEST(a_refused_variable_does_not_show_its_value)
{
    const char *result = outcome(SET_ENV, "MY-KEY=hunter2", &(Value){0});
    assert_has(result, "MY-KEY");
    assert_lacks(result, "hunter2");
}

TEST(every_setting_says_what_a_project_may_do_with_it)
{
    EACH_IN_ARRAY (setting, settings_table) {
        const bool adds =
            setting->project == PROJECT_ADDS_ACCESS || setting->project == PROJECT_ADDS_PROTECTION;
        const bool unguarded = setting->project == PROJECT_FREELY && setting->confinement != NOT_CONFINING;
        const bool wrong =
            setting->project == PROJECT_UNSTATED || unguarded || (adds && !setting->list_separators);
        assert_text(wrong ? setting->name : NULL, NULL);
        EACH_STRING (name, setting->blocked_by)
            assert_true(setting_find(*name, &(SettingId){0}, NULL));
    }
}

TEST(every_row_of_the_table_is_valid)
{
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const Setting *setting = &settings_table[id];
        SettingId found = SETTING_COUNT;
        assert_true(setting_find(str_lower(setting->name), &found, NULL));
        assert_int_equal(found, id);
        assert_lacks(outcome(id, setting->fallback, &(Value){0}), "refused");
        if (setting->example)
            assert_lacks(outcome(id, setting->example, &(Value){0}), "refused");
    }
}
