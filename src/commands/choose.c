/* Which run a command means. */
#include <string.h>

#include "common.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/text.h"

enum { SHORTEST_ID = 3 };

bool id_matches(const char *id, const char *container)
{
    const char *bare = strrchr(container, '-');
    return str_eq(container, id) || (strlen(id) >= SHORTEST_ID && bare && str_starts(bare + 1, id));
}

static bool run_is_selected(const Run *run, const char *id, const char *copy)
{
    const char *here = place_working();
    if (id)
        return id_matches(id, run_container(run));
    return here && path_within(here, json_string(run->record, "workspace", "/nowhere")) &&
           (!copy || str_eq(json_string(run->record, "copy", NULL), copy));
}

bool choose_sandbox(const char *id, const char *copy, Run *chosen, Error *err)
{
    const Runs runs = runs_alive();
    StrVec names = {0};
    EACH (run, &runs) {
        if (!run_is_selected(run, id, copy) || json_true(run->record, "probe") || run_state(run) > RUN_RUNNING)
            continue;
        vec_push(&names, run_container(run));
        *chosen = *run;
    }
    if (names.len > 1)
        return fail(err, "more than one sandbox fits\nname one by its id: %s", strings_join(names.items, ", "));
    if (names.len == 0)
        return id ? fail(err, "no running sandbox has the id \"%s\"\n`%s ps` lists them", text_excerpt(id),
                         report_name())
                  : fail(err, "no sandbox is running for this folder\n`%s ps` lists the others", report_name());
    run_await(chosen, RUN_RUNNING, INT32_MAX);
    return run_state(chosen) == RUN_RUNNING || fail(err, "the sandbox %s has just ended", names.items[0]);
}
