/* Listing sandboxes, and the ended runs that are still to be looked at. */
#include "common.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/copies/copies.h"
#include "sagent/launch/channel.h"
#include "sagent/launch/detached.h"
#include "sagent/sys/places.h"

enum { RECENT_SECONDS = 24 * 60 * 60 };

static const char *state_text(const Run *run)
{
    const RunState state = run ? run_state(run) : RUN_RUNNING;
    const bool is_detached = run && run->record.detached && !run_is_attached(run);
    return state == RUN_RUNNING && is_detached ? "detached" : run_state_name(state);
}

static const char *ports_text(const Run *run, Json *entry)
{
    StrVec texts = {0};
    Json *list = json_set(entry, "ports", json_array());
    const Ports ports = run ? channel_ports(run) : (Ports){0};
    EACH (port, &ports) {
        port_add_json(list, port);
        vec_push(&texts, strf("%s%d%s", port->kind == PORT_OF_HOST ? "host:" : "", port->on_host,
                              port->on_host == port->inside ? "" : strf(":%d", port->inside)));
    }
    return texts.len ? strings_join(texts.items, ",") : "-";
}

static const char *activity_text(const Run *run, Json *entry)
{
    const Activity activity =
        run && run_state(run) == RUN_RUNNING ? run_activity(run) : (Activity){.doing = ""};
    const int64_t seconds = (clock_now_ms() - activity.since_ms) / 1000;
    json_set_string(entry, "activity", activity_name(activity.kind));
    json_set_string(entry, "doing", *activity.doing ? activity.doing : NULL);
    json_set(entry, "activity_seconds",
             activity.kind ? cJSON_CreateNumber((double)seconds) : cJSON_CreateNull());
    if (!activity.kind)
        return "-";
    return strf("%s %s%s%s", activity_name(activity.kind), duration_text(seconds), *activity.doing ? ": " : "",
                text_excerpt(activity.doing));
}

/* The latest run in each copy that is not applied, and the detached ones of the last day. */
static Runs runs_to_review(void)
{
    const Runs all = runs_reported();
    Runs chosen = {0};
    StrVec copies = {0};
    EACH (run, &all) {
        const RunRecord *record = &run->record;
        const char *key = record->copy ? strf("%s/%s", record->origin, record->copy) : NULL;
        const bool is_latest = key && !strings_have(copies.items, key);
        const Copies of_folder =
            is_latest ? copies_of_folder(&(ProjectFolder){.origin = record->origin}) : (Copies){0};
        const Copy *copy = copies_find(&of_folder, record->copy, COPY_IN_USE);
        vec_add(&copies, is_latest ? key : NULL);
        if (record->ended_ms &&
            (key ? copy && copy->made_ms <= record->ended_ms
                 : record->detached && clock_now() - record->ended_ms / 1000 < RECENT_SECONDS))
            PUSH(&chosen, *run);
    }
    return chosen;
}

static Table ended_table(Json *list)
{
    const Runs runs = runs_to_review();
    Table table = {0};
    if (runs.len > 0)
        table_row(&table, "ENDED", "AGENT", "AGO", "WORKSPACE", "WORK", "HOW");
    EACH (run, &runs) {
        const RunRecord *record = &run->record;
        const int64_t seconds = clock_now() - record->ended_ms / 1000;
        Json *entry = json_append_object(list);
        json_set_string(entry, "id", record->container);
        json_set_string(entry, "agent", record->agent);
        json_set_string(entry, "workspace", record->workspace);
        json_set_string(entry, "copy", record->copy);
        json_set_number(entry, "ended_seconds", seconds);
        json_set_string(entry, "ending", record->ending);
        table_row(&table, record->container, record->agent, duration_text(seconds),
                  path_shown(record->workspace, place_home()),
                  record->copy       ? strf("in the copy %s, not applied", record->copy)
                  : *record->summary ? record->summary
                                     : "none",
                  record->ending);
    }
    return table;
}

int command_ps(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    Sandboxes sandboxes = {0};
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    const Runs runs = runs_alive();
    if (!find_sandboxes(&launch, &runs, &sandboxes, &err))
        return exit_with(EXIT_REFUSED, &err);
    engine_measure(&launch.engine, &sandboxes);

    Json *json = json_object(), *list = json_set(json, "sandboxes", json_array());
    Table table = {0};
    table_row(&table, "ID", "AGENT", "AGE", "CPU", "MEMORY", "WORKSPACE", "STATE", "COPY", "PORTS", "ACTIVITY");
    EACH (sandbox, &sandboxes) {
        const int64_t age = sandbox->started ? clock_now() - sandbox->started : 0;
        const bool measured = sandbox->memory > 0;
        Json *entry = json_append_object(list);
        json_set_string(entry, "id", sandbox->name);
        json_set_string(entry, "agent", sandbox->agent);
        json_set_string(entry, "workspace", sandbox->workspace);
        json_set_number(entry, "age_seconds", age);
        json_set(entry, "cpu_percent",
                 measured ? cJSON_CreateNumber(sandbox->cpu_percent) : cJSON_CreateNull());
        json_set(entry, "memory", measured ? cJSON_CreateNumber((double)sandbox->memory) : cJSON_CreateNull());
        const Run *run = run_of(&runs, sandbox);
        const char *copy = run ? run->record.copy : NULL, *state = state_text(run);
        json_set_string(entry, "state", state);
        json_set_string(entry, "copy", copy);
        const char *ports = ports_text(run, entry), *activity = activity_text(run, entry);
        table_row(&table, sandbox->name, sandbox->agent, duration_text(age),
                  measured ? strf("%.0f%%", sandbox->cpu_percent) : "-",
                  measured ? text_bytes(sandbox->memory) : "-", path_shown(sandbox->workspace, place_home()),
                  state, copy ? copy : "-", ports, activity);
    }
    const Table ended = ended_table(json_set(json, "ended", json_array()));
    if (has_flag(call, "--json"))
        return print_json(json);
    if (sandboxes.len == 0)
        report_notice("no sandbox is running");
    else
        table_print(&table, TABLE_HEADED);
    if (sandboxes.len > 0 && ended.len > 0)
        putchar('\n');
    table_print(&ended, TABLE_HEADED);
    return 0;
}
