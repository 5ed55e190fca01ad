#include "common.h"

#include <time.h>

#include "sagent/copies/copies.h"
#include "sagent/sys/signals.h"

int exit_with(int status, const Error *err)
{
    if (signals_stop())
        return EXIT_SIGNAL_BASE + signals_stop();
    report_error(err);
    return status;
}

bool load(const Invocation *call, Launch *launch, Error *err)
{
    *launch = launch_new(call->agent);
    launch->request.copy = call->copy;
    if ((call->copy && !copy_check_name(call->copy, err)) ||
        !launch_load_settings(launch, &call->overrides, err))
        return false;
    EACH (warning, &launch->settings.warnings)
        report_warning("%s", *warning);
    return true;
}

int load_with_engine(const Invocation *call, Launch *launch)
{
    Error err = {0};
    if (!load(call, launch, &err))
        return exit_with(EXIT_USAGE, &err);
    runs_await_tidying();
    return launch_find_engine(launch, &err) ? 0 : exit_with(EXIT_REFUSED, &err);
}

const char *time_text(int64_t seconds)
{
    char text[32] = "";
    struct tm local;
    if (localtime_r(&(time_t){(time_t)seconds}, &local))
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &local);
    return strf("%s", text);
}

int print_json(const Json *json)
{
    puts(json_print(json));
    return 0;
}

static void add_limit(Json *limits, const char *name, const Limit *limit, double unit)
{
    Json *json = json_set(limits, name, json_object());
    json_set(json, "requested", cJSON_CreateNumber((double)limit->requested / unit));
    json_set(json, "effective",
             limit->effective ? cJSON_CreateNumber((double)limit->effective / unit) : cJSON_CreateNull());
}

Json *limits_json(const Plan *plan)
{
    Json *limits = json_object();
    add_limit(limits, "memory", &plan->memory, 1);
    add_limit(limits, "cpus", &plan->cpus, 1000);
    add_limit(limits, "pids", &plan->pids, 1);
    return limits;
}

Json *error_json(const Error *err)
{
    Json *json = json_object();
    json_set_string(json, "cause", err->cause);
    json_set_string(json, "fix", err->fix);
    return json;
}

const char *duration_text(int64_t seconds)
{
    const long long minutes = seconds / 60;
    return minutes < 1    ? strf("%llds", (long long)seconds)
           : minutes < 60 ? strf("%lldm", minutes)
                          : strf("%lldh%02lldm", minutes / 60, minutes % 60);
}
