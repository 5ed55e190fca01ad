/* Listing and stopping sandboxes. */
#include <string.h>

#include "common.h"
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

int command_ps(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    Sandboxes sandboxes = {0};
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    if (!engine_sandboxes(&launch.engine, &sandboxes, &err))
        return exit_with(EXIT_REFUSED, &err);
    engine_measure(&launch.engine, &sandboxes);

    Json *json = json_object(), *list = json_set(json, "sandboxes", json_array());
    Table table = {0};
    table_row(&table, "ID", "AGENT", "AGE", "CPU", "MEMORY", "WORKSPACE");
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
        table_row(&table, sandbox->name, sandbox->agent, age_text(age),
                  measured ? strf("%.0f%%", sandbox->cpu_percent) : "-",
                  measured ? text_bytes(sandbox->memory) : "-", path_shown(sandbox->workspace, place_home()));
    }
    if (has_flag(call, "--json"))
        return print_json(json);
    if (sandboxes.len == 0)
        report_notice("no sandbox is running");
    else
        table_print(&table, TABLE_HEADED);
    return 0;
}

static bool is_meant(const Sandbox *sandbox, const Invocation *call, const Launch *launch)
{
    if (call->args.len == 0)
        return has_flag(call, "--all") || str_eq(sandbox->workspace, launch->facts.workspace.physical);
    const char *id = call->args.items[0], *bare = strrchr(sandbox->name, '-');
    return str_eq(sandbox->name, id) ||
           (strlen(id) >= 3 && ((bare && str_starts(bare + 1, id)) || str_starts(sandbox->id, id)));
}

static bool choose(const Invocation *call, Launch *launch, const Sandboxes *sandboxes, StrVec *names,
                   Error *err)
{
    if (call->args.len + call->flags.len > 1)
        return fail(err, "`stop` takes one ID, or --all\nusage: %s stop [ID | --all]", report_name());
    launch_gather_facts(launch, NULL);
    EACH (sandbox, sandboxes)
        if (is_meant(sandbox, call, launch))
            vec_push(names, sandbox->name);
    return call->args.len == 0 || names->len == 1 ||
           fail(err, "%s sandbox has the id \"%s\"\n`%s ps` lists them",
                names->len ? "more than one" : "no running", text_excerpt(call->args.items[0]), report_name());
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
    if (!engine_sandboxes(&launch.engine, &sandboxes, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (!choose(call, &launch, &sandboxes, &names, &err))
        return exit_with(EXIT_USAGE, &err);
    if (names.len == 0)
        report_notice("no sandbox is running%s", has_flag(call, "--all") ? "" : " for this folder");
    else if (!engine_stop(&launch.engine, &names, &err))
        return exit_with(EXIT_REFUSED, &err);
    EACH (name, &names)
        printf("stopped %s\n", *name);
    return 0;
}
