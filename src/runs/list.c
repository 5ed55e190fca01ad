/* Finding the runs that are alive. */
#include <fcntl.h>
#include <sys/file.h>

#include "sagent/base/path.h"
#include "sagent/runs/runs.h"
#include "sagent/sys/places.h"
#include "sagent/sys/signals.h"

#define TIDYING_FILE "tidying"

enum { CALL_TIMEOUT_MS = 10000, PAUSE_MS = 10 };

static StrVec folders_where(bool alive)
{
    StrVec folders = {0};
    const char *all = place_state("runs");
    const StrVec ids = folder_list(all);
    EACH (id, &ids)
        if (lock_is_held(strf("%s/%s/" RUN_LOCK_FILE, all, *id)) == alive)
            vec_push(&folders, path_join(all, *id));
    return folders;
}

Runs runs_alive(void)
{
    Runs runs = {0};
    const StrVec folders = folders_where(true);
    EACH (folder, &folders)
        PUSH(&runs, (Run){*folder, run_record_read(path_join(*folder, RUN_RECORD_FILE)), .lock = -1});
    return runs;
}

Runs runs_writing(const char *folder)
{
    const Runs alive = runs_alive();
    Runs writers = {0};
    EACH (run, &alive) {
        bool writes = path_within_any(folder, run->record.writable.items);
        EACH (inner, &run->record.writable)
            writes |= path_within(*inner, folder);
        if (writes)
            PUSH(&writers, *run);
    }
    return writers;
}

StrVec runs_dead(void)
{
    return folders_where(false);
}

size_t runs_count_alive(void)
{
    return folders_where(true).len;
}

int runs_begin_tidying(void)
{
    AUTO_FD lock = file_open(place_state(TIDYING_FILE), O_RDWR, NULL);
    return lock >= 0 && flock(lock, LOCK_SH) == 0 ? fd_take(&lock) : -1;
}

void runs_await_tidying(void)
{
    AUTO_FD lock = open(place_state(TIDYING_FILE), O_RDONLY | O_CLOEXEC);
    for (const int64_t deadline = clock_ms() + CALL_TIMEOUT_MS;
         lock >= 0 && !lock_try(lock) && !signals_stop() && clock_ms() < deadline;)
        signals_sleep(PAUSE_MS);
}

Engine run_engine(const Run *run)
{
    return (Engine){
        .program = run->record.engine, .podman_cli = run->record.podman_cli, .timeout_ms = CALL_TIMEOUT_MS};
}
