#include "common.h"
#include "sagent/plan/steps.h"

/* Only the limits matter here, so it works in a folder that a launch would refuse. */
static void plan_limits_alone(Launch *launch)
{
    Error ignored = {0};
    launch_gather_facts(launch, &ignored);
    const PlanInput input = launch_plan_input(launch);
    launch->plan = plan_begin(&input, &launch->request);
    plan_security(&input, &launch->plan, &ignored);
    plan_limits(&input, &launch->plan, &ignored);
}

static void describe_engine(Launch *launch, Json *json, Table *table)
{
    Error err = {0};
    Json *versions = NULL;
    json_set_string(json, "engine", launch->engine.title);
    table_row(table, "engine", launch->engine.title);
    if (launch_find_image(launch, &err)) {
        json_set_string(json, "image", launch->image.tag);
        json_set_bool(json, "image_built", launch->image.present);
        table_row(table, "image",
                  strf("%s%s", launch->image.tag, launch->image.present ? "" : " (not built yet)"));
    } else {
        report_problem("the image is unknown", &err);
    }
    if (launch->image.present && !image_versions(&launch->engine, launch->image.tag, &versions, &err))
        report_problem("the agents' versions are unknown", &err);
    EACH_JSON (version, json_set(json, "versions", versions ? versions : json_object()))
        table_row(table, version->string, version->valuestring);
    plan_limits_alone(launch);
    json_set(json, "limits", limits_json(&launch->plan));
    table_row(table, "limits", plan_limits_text(&launch->plan));
}

int command_version(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    if (!load(call, &launch, &err))
        return exit_with(EXIT_USAGE, &err);
    Json *json = json_object();
    Table table = {0};
    json_set_string(json, "version", SAGENT_VERSION);
    EACH_STRING (key, STRINGS("engine", "image", "image_built", "versions", "limits"))
        json_set_string(json, *key, NULL);
    if (launch_find_engine(&launch, &err))
        describe_engine(&launch, json, &table);
    if (has_flag(call, "--json"))
        return print_json(json);
    puts("sagent " SAGENT_VERSION);
    table_print(&table, TABLE_LABELLED);
    return 0;
}
