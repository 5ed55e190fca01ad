#include "sagent/runs/logs.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"

#define RECORD_FILE "log.json"
#define STATUS_FILE "status"
#define PART_SIZE (8 * MIB)

enum { KEPT_SECONDS = 14 * 24 * 60 * 60, HIGHEST_STATUS = 255, LAST_CHUNKS = 64 };

static const char *log_path(const Log *log, int stream)
{
    return path_join(log->folder, stream == STDOUT_FILENO ? "stdout" : "stderr");
}

static int newest_first(const void *a, const void *b)
{
    const int64_t first = ((const Log *)a)->run.record.started_ms,
                  second = ((const Log *)b)->run.record.started_ms;
    return (first < second) - (first > second);
}

Logs logs_all(void)
{
    Logs logs = {0};
    const StrVec ids = folder_list(place_state(LOGS_FOLDER));
    EACH (id, &ids) {
        const char *folder = place_state(path_join(LOGS_FOLDER, *id));
        const RunRecord record = run_record_read(path_join(folder, RECORD_FILE));
        if (record.is_read)
            PUSH(&logs, (Log){folder, .run = {place_state(path_join("runs", *id)), record, .lock = -1}});
    }
    if (logs.len > 0)
        qsort(logs.items, logs.len, sizeof *logs.items, newest_first);
    return logs;
}

bool log_is_of(const Log *log, const ProjectFolder *folder)
{
    return str_eq(log->run.record.origin, folder->origin);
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
    const RunRecord record = {.container = plan->container,
                              .workspace = plan->workspace,
                              .origin = project_folder(plan->workspace).origin,
                              .copy = plan->request.copy,
                              .keeps_terminal = plan->keeps_terminal,
                              .started_ms = clock_now_ms()};
    *log = (Log){place_state(path_join(LOGS_FOLDER, plan->request.run_id)),
                 .run = {plan->request.run_folder, record, .lock = -1}};
    return run_record_write(&record, path_join(log->folder, RECORD_FILE), err);
}

static void record_status(const Log *log, int status)
{
    file_ensure(path_join(log->folder, STATUS_FILE), strf("%d", status), NULL);
}

/* False when there is nothing to read. */
static bool take_chunk(const Log *log, int stream, int *from)
{
    POOL_SCOPE;
    char chunk[64 * KIB];
    const ssize_t len = read(*from, chunk, sizeof chunk);
    if (len == 0)
        fd_close(from);
    if (len > 0)
        bounded_append(log_path(log, stream), chunk, (size_t)len, PART_SIZE);
    return len > 0;
}

/* `from` has the pipe for the status, and then those of the two streams under their own numbers. */
static _Noreturn void keep_log(const Log *log, int *from)
{
    unsigned char status = 0;
    streams_detach();
    os_name_process("sandbox-log");
    os_return_memory();
    for (;;) {
        struct pollfd fds[] = {
            {from[0], POLLIN, 0}, {from[STDOUT_FILENO], POLLIN, 0}, {from[STDERR_FILENO], POLLIN, 0}};
        poll(fds, COUNT(fds), -1);
        for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
            for (int left = fds[0].revents ? LAST_CHUNKS : 1;
                 left > 0 && take_chunk(log, stream, &from[stream]);)
                left--;
        if (fds[0].revents && read(from[0], &status, 1) == 1)
            record_status(log, status);
        if (fds[0].revents)
            _exit(0);
    }
}

bool log_take_output(const Log *log, int *finisher, Error *err)
{
    int pipes[3][2], from[3];
    for (int i = 0; i < 3; i++) {
        if (!pipe_open(pipes[i]))
            return fail_errno(err, "cannot make a pipe");
        fd_set_nonblocking(from[i] = pipes[i][0]);
    }
    const pid_t pid = fork();
    for (int i = 0; pid >= 0 && i < 3; i++)
        close(pipes[i][pid == 0]);
    if (pid == 0)
        keep_log(log, from);
    if (pid < 0)
        return fail_errno(err, "cannot start a process");
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        dup2(pipes[stream][1], stream);
        close(pipes[stream][1]);
    }
    *finisher = pipes[0][1];
    return true;
}

void log_finish(const Log *log, int finisher, int status)
{
    if (!fd_write(finisher, &(unsigned char){(unsigned char)status}, 1))
        record_status(log, status);
}

static bool show_chunk(Log *log, int stream)
{
    POOL_SCOPE;
    Buf chunk;
    bool has_gap = false;
    const bool has_more = bounded_read(log_path(log, stream), &log->shown[stream], &chunk, &has_gap);
    if (has_gap)
        report_notice(
            "a part of the output is left out here: a log keeps its first %s, and at least as much of its end",
            text_bytes(PART_SIZE));
    return has_more && fd_write(stream, chunk.data, chunk.len);
}

void log_show(Log *log, int stream)
{
    while (show_chunk(log, stream))
        continue;
}

void log_skip(Log *log, int stream)
{
    POOL_SCOPE;
    log->shown[stream] = bounded_end(log_path(log, stream));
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
