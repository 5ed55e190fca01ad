/* Agents as words of the command line, and the command that lists them. */
#include "../commands/common.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "tables.h"

bool word_is_agent(const char *word)
{
    return word && !command_named(word) && agent_exists(settings_agents_folder(), word);
}

Agents runnable_agents(void)
{
    const Agents all = agents_all(settings_agents_folder());
    Agents runnable = {0};
    EACH (agent, &all)
        if (!command_named(agent->name))
            PUSH(&runnable, *agent);
    return runnable;
}

static bool check_description(const char *folder, const char *name, Error *err)
{
    const Agent *agent = NULL;
    return agent_load(folder, name, &agent, err) &&
           (!command_named(name) ||
            fail(err, "%s: `sagent %s` is a command, so it cannot run an agent\nremove the file",
                 path_shown(agent->file, place_home()), name));
}

static void describe(const Agent *agent, Json *entry, Table *table)
{
    json_set_string(entry, "name", agent->name);
    json_set_string(entry, "title", agent->title);
    json_set_string(entry, "command", agent->command);
    json_set_string(entry, "package", agent->package);
    json_set_bool(entry, "built_in", !agent->file);
    json_set_string(entry, "file", agent->file);
    table_row(table, agent->name, agent->title, agent->command, agent->package,
              agent->file ? path_shown(agent->file, place_home()) : "built in");
}

int command_agents(const Invocation *call)
{
    const char *folder = settings_agents_folder();
    const Agents agents = runnable_agents();
    const StrVec names = agents_described_in(folder);
    Json *json = json_object(), *entries = json_set(json, "agents", json_array()),
         *problems = json_set(json, "problems", json_array());
    Table table = {0};
    table_row(&table, "AGENT", "TITLE", "RUN WITH", "PACKAGE", "DESCRIPTION");
    EACH (agent, &agents)
        describe(agent, json_append_object(entries), &table);
    EACH (name, &names) {
        Error err = {0};
        if (check_description(folder, *name, &err))
            continue;
        cJSON_AddItemToArray(problems, error_json(&err));
        report_error(&err);
    }
    if (has_flag(call, "--json"))
        print_json(json);
    else
        table_print(&table, TABLE_HEADED);
    return problems->child ? EXIT_CHECK_FAILED : 0;
}

bool fail_unknown_command(const char *word, Error *err)
{
    StrVec names = {0};
    for (const CommandRow *row = command_rows; row->name; row++)
        vec_push(&names, row->name);
    const Agents agents = runnable_agents();
    EACH (agent, &agents)
        vec_push(&names, agent->name);
    const char *near = text_nearest(word, names.items);
    return fail(err, "unknown command \"%s\"\n%s", text_excerpt(word),
                near ? strf("did you mean %s?", near) : strf("`%s help` lists them", report_name()));
}
