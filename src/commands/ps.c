/* Listing and stopping sandboxes. */
#include <signal.h>
#include <string.h>

#include "common.h"
#include "sagent/channel.h"
#include "sagent/detached.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/text.h"

static const char *age_text(int64_t seconds)
{
    const long long minutes = seconds / 60;
    return minutes < 1    ? strf("%llds", (long long)seconds)
           : minutes < 60 ? strf("%lldm", minutes)
                          : strf("%lldh%02lldm", minutes / 60, minutes % 60);
}

static const Run *run_of(const Runs *runs, const Sandbox *sandbox)
{
    EACH (run, runs)
        if (str_eq(run_container(run), sandbox->name))
            return run;
    return NULL;
}

/* Lists the engine's sandboxes, other users' too, and adds our runs whose container does not
 * exist right now. */
static bool find_sandboxes(const Launch *launch, const Runs *runs, Sandboxes *sandboxes, Error *err)
{
    if (!engine_sandboxes(&launch->engine, sandboxes, err))
        return false;
    EACH (run, runs) {
        bool is_listed = false;
        EACH (sandbox, sandboxes)
            is_listed |= str_eq(sandbox->name, run_container(run));
        if (!is_listed && run_state(run) != RUN_OVER &&
            str_eq(run_engine(run).program, launch->engine.program) && run->record)
            PUSH(sandboxes, (Sandbox){"", run_container(run), json_string(run->record, "agent", ""),
                                      json_string(run->record, "workspace", ""),
                                      .started = json_number(run->record, "started", 0)});
    }
    return true;
}

static const char *state_text(const Run *run)
{
    const RunState state = run ? run_state(run) : RUN_RUNNING;
    const bool is_detached = run && json_true(run->record, "detached") && !run_is_attached(run);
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
    table_row(&table, "ID", "AGENT", "AGE", "CPU", "MEMORY", "WORKSPACE", "STATE", "COPY", "PORTS");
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
        const char *copy = run ? json_string(run->record, "copy", NULL) : NULL, *state = state_text(run);
        json_set_string(entry, "state", state);
        json_set_string(entry, "copy", copy);
        table_row(&table, sandbox->name, sandbox->agent, age_text(age),
                  measured ? strf("%.0f%%", sandbox->cpu_percent) : "-",
                  measured ? text_bytes(sandbox->memory) : "-", path_shown(sandbox->workspace, place_home()),
                  state, copy ? copy : "-", ports_text(run, entry));
    }
    if (has_flag(call, "--json"))
        return print_json(json);
    if (sandboxes.len == 0)
        report_notice("no sandbox is running");
    else
        table_print(&table, TABLE_HEADED);
    return 0;
}

static bool is_selected(const Sandbox *sandbox, const Invocation *call, const Launch *launch, const Runs *runs)
{
    const Run *run = run_of(runs, sandbox);
    if (call->copy && !(run && str_eq(json_string(run->record, "copy", NULL), call->copy)))
        return false;
    if (call->args.len == 0)
        return has_flag(call, "--all") || str_eq(sandbox->workspace, launch->facts.workspace.physical);
    const char *id = call->args.items[0];
    return id_matches(id, sandbox->name) || (strlen(id) >= 3 && str_starts(sandbox->id, id));
}

static bool choose(const Invocation *call, Launch *launch, const Runs *runs, const Sandboxes *sandboxes,
                   StrVec *names, Error *err)
{
    if (call->args.len + call->flags.len > 1)
        return fail(err, "`stop` takes one ID, or --all\nusage: %s stop [ID | --all]", report_name());
    launch_gather_facts(launch, NULL);
    EACH (sandbox, sandboxes)
        if (is_selected(sandbox, call, launch, runs))
            vec_push(names, sandbox->name);
    return call->args.len == 0 || names->len == 1 ||
           fail(err, "%s sandbox has the id \"%s\"\n`%s ps` lists them",
                names->len ? "more than one" : "no running", text_excerpt(call->args.items[0]), report_name());
}

/* Returns once each run is closed, so that undo can follow at once. A run that is still
 * starting gets SIGTERM. */
static bool stop_all(const Launch *launch, const Runs *runs, const StrVec *names, Error *err)
{
    EACH (run, runs) {
        if (!strings_have(names->items, run_container(run)))
            continue;
        if (run_state(run) < RUN_RUNNING)
            run_signal(run, SIGTERM);
        run_advance(run, RUN_STOPPING);
    }
    if (!engine_stop(&launch->engine, names, err))
        return false;
    EACH (run, runs)
        if (strings_have(names->items, run_container(run)))
            run_await(run, RUN_OVER, RUN_END_MS);
    return true;
}

int command_stop(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    Sandboxes sandboxes = {0};
    StrVec names = {0};
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    const Runs runs = runs_alive();
    if (!find_sandboxes(&launch, &runs, &sandboxes, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (!choose(call, &launch, &runs, &sandboxes, &names, &err))
        return exit_with(EXIT_USAGE, &err);
    if (names.len == 0)
        report_notice("no sandbox is running%s", has_flag(call, "--all") ? "" : " for this folder");
    else if (!stop_all(&launch, &runs, &names, &err))
        return exit_with(EXIT_REFUSED, &err);
    EACH (name, &names)
        printf("stopped %s\n", *name);
    return 0;
}
