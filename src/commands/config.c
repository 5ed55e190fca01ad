#include "common.h"
#include "sagent/base/path.h"
#include "sagent/sys/places.h"

static int config_list(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    if (!load(call, &launch, &err))
        return exit_with(EXIT_USAGE, &err);
    Json *json = json_object();
    Table table = {0};
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *origin = launch.settings.values[id].origin, *value = setting_shown(&launch.settings, id);
        Json *entry = json_set(json, settings_table[id].name, json_object());
        json_set_string(entry, "value", value);
        json_set_string(entry, "origin", origin ? origin : "default");
        table_row(&table, settings_table[id].name, value, origin ? strf("(%s)", origin) : "");
    }
    if (has_flag(call, "--json"))
        return print_json(json);
    table_print(&table, TABLE_LABELLED);
    return 0;
}

static int config_get(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    SettingId id = 0;
    if (!load(call, &launch, &err) || !setting_find(call->args.items[1], &id, &err))
        return exit_with(EXIT_USAGE, &err);
    puts(setting_text(&launch.settings, id));
    return 0;
}

/* A change that makes no difference here would otherwise look like a fault. */
static void note_what_still_applies(const Invocation *call, const SettingEdit *edit)
{
    Settings settings;
    Error err = {0};
    SettingId id = 0;
    Value written = {0};
    if (!settings_load(call->agent, place_working(), &(Overrides){0}, &settings, &err))
        report_problem("the settings still have a problem", &err);
    else if (setting_find(edit->key, &id, NULL) && setting_chosen(&settings, id) &&
             (!edit->value ||
              (!settings_table[id].list_separators && setting_apply(id, edit->value, &written, NULL) &&
               !str_eq(setting_text(&settings, id), written.text))))
        report_notice("here %s is still %s, from %s", settings_table[id].name, setting_shown(&settings, id),
                      settings.values[id].origin);
}

static void note_running_sandboxes(const SettingEdit *edit)
{
    const Runs runs = runs_alive();
    size_t count = 0;
    EACH (run, &runs)
        count += run->record.is_read && !run->record.is_probe && run_state(run) <= RUN_RUNNING &&
                 (!edit->project || path_within(run->record.workspace, edit->project));
    if (count > 0)
        report_notice("%s %s the old value; `sagent restart` continues one with the new",
                      count == 1 ? "a running sandbox" : strf("%zu running sandboxes", count),
                      count == 1 ? "keeps" : "keep");
}

static int config_edit(const Invocation *call)
{
    Error err = {0};
    const bool for_project = has_flag(call, "--project");
    const SettingEdit edit = {.key = call->args.items[1],
                              .value = call->args.items[2],
                              .project = for_project ? place_working() : NULL};
    if (for_project && !edit.project)
        error_set(&err, "the current folder no longer exists\nchange to the project's folder");
    if (err.cause || !settings_edit(&edit, &err))
        return exit_with(EXIT_USAGE, &err);
    note_what_still_applies(call, &edit);
    note_running_sandboxes(&edit);
    return 0;
}

static int config_path(const Invocation *call)
{
    (void)call;
    puts(settings_path());
    return 0;
}

int command_config(const Invocation *call)
{
    const Subcommand subcommands[] = {
        {"list", config_list, 0, 0, "[--json]"},
        {"get", config_get, 1, 1, "KEY"},
        {"set", config_edit, 2, 2, "[--project] KEY VALUE"},
        {"unset", config_edit, 1, 1, "[--project] KEY"},
        {"path", config_path, 0, 0, ""},
        {"example", config_example, 0, 0, ""},
        {0},
    };
    return run_subcommand(call, "config", subcommands);
}
