/* Which run a command means. */
#include <string.h>

#include "common.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/runs/journal.h"
#include "sagent/sys/places.h"

enum { SHORTEST_ID = 3 };

bool id_matches(const char *id, const char *container)
{
    const char *bare = strrchr(container, '-');
    return str_eq(container, id) || (strlen(id) >= SHORTEST_ID && bare && str_starts(bare + 1, id));
}

ProjectFolders folders_around(void)
{
    ProjectFolders around = {0};
    for (const char *path = place_working(); path && !str_eq(path, "/"); path = path_parent(path))
        PUSH(&around, project_folder(path));
    return around;
}

bool run_is_from(const RunRecord *record, const ProjectFolders *folders, const char *copy)
{
    EACH (folder, folders)
        if (str_eq(record->origin, folder->origin))
            return !copy || str_eq(record->copy, copy);
    return false;
}

const char *id_resolve(const char *id)
{
    int64_t number = 0;
    if (!id || !str_to_number(id, INT32_MAX, &number) || number == 0)
        return id;
    const Runs runs = runs_reported();
    const ProjectFolders around = folders_around();
    EACH (folder, &around)
        EACH (run, &runs)
            if (run->record.checkpoint == number && str_eq(run->record.origin, folder->origin))
                return run->record.container;
    return id;
}

bool find_reported_run(const char *id, const char *copy, Run *found)
{
    const char *name = id_resolve(id);
    const Runs runs = runs_reported();
    const ProjectFolders around = !id ? folders_around() : (ProjectFolders){0};
    EACH (run, &runs) {
        *found = *run;
        if (id ? id_matches(name, run->record.container) : run_is_from(&run->record, &around, copy))
            return true;
    }
    return false;
}

static bool run_is_selected(const Run *run, const char *id, const char *copy)
{
    const char *here = place_working();
    if (id)
        return id_matches(id, run->record.container);
    return here && run->record.is_read && path_within(here, run->record.workspace) &&
           (!copy || str_eq(run->record.copy, copy));
}

bool choose_sandbox(const char *id, const char *copy, Run *chosen, Error *err)
{
    const Runs runs = runs_alive();
    const char *name = id_resolve(id);
    StrVec names = {0};
    EACH (run, &runs) {
        if (!run_is_selected(run, name, copy) || run->record.is_probe || run_state(run) > RUN_RUNNING)
            continue;
        vec_push(&names, run->record.container);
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

const Run *run_of(const Runs *runs, const Sandbox *sandbox)
{
    EACH (run, runs)
        if (str_eq(run->record.container, sandbox->name))
            return run;
    return NULL;
}

bool find_sandboxes(const Launch *launch, const Runs *runs, Sandboxes *sandboxes, Error *err)
{
    if (!engine_sandboxes(&launch->engine, sandboxes, err))
        return false;
    EACH (run, runs) {
        bool is_listed = false;
        EACH (sandbox, sandboxes)
            is_listed |= str_eq(sandbox->name, run->record.container);
        if (!is_listed && run_state(run) != RUN_OVER &&
            str_eq(run_engine(run).program, launch->engine.program) && run->record.is_read)
            PUSH(sandboxes, (Sandbox){"", run->record.container, run->record.agent, run->record.workspace,
                                      .started = run->record.started});
    }
    return true;
}
