/* Listing and choosing the image's optional tools. */
#include "sagent/settings/tools.h"

#include "common.h"
#include "sagent/sys/places.h"

static int tools_list(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    if (!load(call, &launch, &err))
        return exit_with(EXIT_USAGE, &err);
    Json *json = json_object(), *entries = json_set(json, "tools", json_array());
    Table table = {0};
    table_row(&table, "TOOL", "GROUP", "ENABLED", "WHAT");
    for (const Tool *tool = tools_table; tool->name; tool++) {
        const bool enabled = tool_is_listed(tool, setting_list(&launch.settings, SET_TOOLS));
        Json *entry = json_append_object(entries);
        json_set_string(entry, "name", tool->name);
        json_set_string(entry, "group", tool->group);
        json_set_bool(entry, "enabled", enabled);
        json_set_strings(entry, "programs", str_split(tool->programs, " ").items);
        table_row(&table, tool->name, tool->group, enabled ? "yes" : "no", tool->title);
    }
    if (has_flag(call, "--json"))
        return print_json(json);
    table_print(&table, TABLE_HEADED);
    return 0;
}

static bool named_words(const Invocation *call, StrVec *words, Error *err)
{
    Value named = {0};
    if (!setting_apply(SET_TOOLS, strings_join(call->args.items + 1, ","), &named, err))
        return false;
    *words = named.items;
    return words->len > 0 ||
           fail(err, "no tool was named\n`%s tools disable all` turns them all off", report_name());
}

/* Removes tools from a list. A group that loses one is replaced by its remaining tools. */
static StrVec without(const StrVec *words, const StrVec *unwanted)
{
    StrVec kept = {0};
    EACH (word, words) {
        StrVec alone = {0}, rest = {0};
        bool whole = true;
        vec_push(&alone, *word);
        for (const Tool *tool = tools_table; tool->name; tool++) {
            if (tool_is_listed(tool, &alone) && tool_is_listed(tool, unwanted))
                whole = false;
            else if (tool_is_listed(tool, &alone))
                vec_push(&rest, tool->name);
        }
        EACH (name, whole ? &alone : &rest)
            vec_push_once(&kept, *name);
    }
    return kept;
}

/* The edit's value stays NULL when the section needs no change. Lists add up across sections, so a project
 * turns a tool off by starting again from `none`. */
static void plan_edit(const Settings *settings, const StrVec *written, const StrVec *named, SettingEdit *edit)
{
    StrVec words = {0};
    if (edit->append) {
        EACH (word, named)
            if (!strings_have(written->items, *word))
                vec_push_once(&words, *word);
    } else {
        const StrVec kept = without(edit->project ? setting_list(settings, SET_TOOLS) : written, named);
        if (edit->project || kept.len == 0)
            vec_push(&words, "none");
        vec_extend(&words, kept.items);
    }
    edit->value = words.len > 0 ? strings_join(words.items, ", ") : NULL;
}

static void report_outcome(const Settings *before, const Settings *after, const StrVec *named, bool enable)
{
    StrVec changed = {0}, overruled = {0};
    for (const Tool *tool = tools_table; tool->name; tool++) {
        const bool listed = tool_is_listed(tool, setting_list(after, SET_TOOLS));
        if (listed != tool_is_listed(tool, setting_list(before, SET_TOOLS)))
            vec_push(&changed, tool->name);
        if (listed != enable && tool_is_listed(tool, named))
            vec_push(&overruled, tool->name);
    }
    const char *state = enable ? "enabled" : "disabled";
    if (changed.len > 0)
        report_notice("%s %s\nthe next launch builds their layer; `%s build` does it now", state,
                      strings_join(changed.items, ", "), report_name());
    if (overruled.len > 0)
        report_notice("not %s here: %s\nSAGENT_TOOLS is also set in %s", state,
                      strings_join(overruled.items, ", "), after->values[SET_TOOLS].origin);
    if (changed.len + overruled.len == 0)
        report_notice("%s already", state);
}

static int tools_edit(const Invocation *call)
{
    Launch launch;
    Settings after;
    Error err = {0};
    StrVec named = {0}, written = {0};
    const bool enable = str_eq(call->args.items[0], "enable"), for_project = has_flag(call, "--project");
    SettingEdit edit = {.key = settings_table[SET_TOOLS].name,
                        .project = for_project ? place_working() : NULL,
                        .append = enable};
    if (for_project && !edit.project)
        error_set(&err, "the current folder no longer exists\nchange to the project's folder");
    if (err.cause || !named_words(call, &named, &err) || !load(call, &launch, &err) ||
        !settings_written_items(&edit, &written, &err))
        return exit_with(EXIT_USAGE, &err);
    plan_edit(&launch.settings, &written, &named, &edit);
    if ((edit.value && !settings_edit(&edit, &err)) ||
        !settings_load(call->agent, place_working(), &call->overrides, &after, &err))
        return exit_with(EXIT_USAGE, &err);
    report_outcome(&launch.settings, &after, &named, enable);
    return 0;
}

int command_tools(const Invocation *call)
{
    const Subcommand subcommands[] = {
        {"list", tools_list, 0, 0, "[--json]"},
        {"enable", tools_edit, 1, SIZE_MAX, "[--project] NAME..."},
        {"disable", tools_edit, 1, SIZE_MAX, "[--project] NAME..."},
        {0},
    };
    return run_subcommand(call, "tools", subcommands);
}
