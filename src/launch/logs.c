/* The output and the exit status of detached runs. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "sagent/detached.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "session.h"

#define RECORD_FILE "log.json"
#define STATUS_FILE "status"

enum { RECORD_FORMAT = 2, KEPT_SECONDS = 14 * 24 * 60 * 60, HIGHEST_STATUS = 255 };

const char *log_path(const Log *log, int stream)
{
    return path_join(log->folder, stream == STDOUT_FILENO ? "stdout" : "stderr");
}

static int newest_first(const void *a, const void *b)
{
    const int64_t first = json_number(((const Log *)a)->run.record, "started_ms", 0),
                  second = json_number(((const Log *)b)->run.record, "started_ms", 0);
    return (first < second) - (first > second);
}

Logs logs_all(void)
{
    Logs logs = {0};
    const StrVec ids = folder_list(place_state(LOGS_FOLDER));
    EACH (id, &ids) {
        const char *folder = place_state(path_join(LOGS_FOLDER, *id));
        Json *record = json_parse(file_text(path_join(folder, RECORD_FILE)));
        if (record)
            PUSH(&logs, (Log){folder, .run = {place_state(path_join("runs", *id)), record, .lock = -1}});
    }
    if (logs.len > 0)
        qsort(logs.items, logs.len, sizeof *logs.items, newest_first);
    return logs;
}

/* Format 1 has no origin, which was then the path. */
bool log_is_of(const Log *log, const ProjectFolder *folder)
{
    return str_eq(json_string(log->run.record, "origin", json_string(log->run.record, "workspace", "")),
                  folder->origin);
}

static void remove_old_logs(void)
{
    const Logs logs = logs_all();
    EACH (log, &logs)
        if (log_is_complete(log) && clock_now() - file_modified(log->folder) > KEPT_SECONDS)
            tree_remove(log->folder);
}

bool log_create(const Plan *plan, Log *log, Error *err)
{
    remove_old_logs();
    *log = (Log){place_state(path_join(LOGS_FOLDER, plan->request.run_id)),
                 .run = {plan->request.run_folder, json_object(), .lock = -1}};
    json_set_number(log->run.record, "format", RECORD_FORMAT);
    json_set_string(log->run.record, "origin", project_folder(plan->workspace).origin);
    json_set_string(log->run.record, "container", plan->container);
    json_set_string(log->run.record, "workspace", plan->workspace);
    json_set_string(log->run.record, "copy", plan->request.copy);
    json_set_number(log->run.record, "started_ms", clock_now_ms());
    return file_ensure(path_join(log->folder, RECORD_FILE), json_print(log->run.record), err);
}

void log_record_status(const Log *log, int status)
{
    file_ensure(path_join(log->folder, STATUS_FILE), strf("%d", status), NULL);
}

void log_show(Log *log, int stream)
{
    POOL_SCOPE;
    char chunk[64 * KIB];
    AUTO_FD file = open(log_path(log, stream), O_RDONLY | O_CLOEXEC);
    for (ssize_t len = 0; (len = pread(file, chunk, sizeof chunk, (off_t)log->shown[stream])) > 0;) {
        log->shown[stream] += len;
        if (!fd_write(stream, chunk, (size_t)len))
            return;
    }
}

void log_skip(Log *log, int stream)
{
    struct stat info;
    log->shown[stream] = stat(log_path(log, stream), &info) == 0 ? (int64_t)info.st_size : 0;
}

/* Whichever process sees the run to its end holds a lock on the record. */
bool log_is_complete(const Log *log)
{
    POOL_SCOPE;
    return log_status(log) >= 0 || !lock_is_held(path_join(log->folder, RECORD_FILE));
}

int log_hold(const Log *log)
{
    const int file = open(path_join(log->folder, RECORD_FILE), O_RDONLY | O_CLOEXEC);
    lock_wait(file);
    return file;
}

int log_status(const Log *log)
{
    int64_t status = 0;
    return str_to_number(file_text(path_join(log->folder, STATUS_FILE)), HIGHEST_STATUS, &status) ? (int)status
                                                                                                  : -1;
}
