/* The folders in which runs' reports are kept, and what a live run is doing. */
#include <stdlib.h>

#include "sagent/base/path.h"
#include "sagent/runs/journal.h"
#include "sagent/sys/places.h"

#define ACTIVITY_FILE "activity.json"
#define SWEPT_FILE ".swept"

enum { DAY_SECONDS = 24 * 60 * 60, KEPT_DAYS = 30 };

static const char *record_path(const Run *run)
{
    return path_join(run_report_folder(run), RUN_RECORD_FILE);
}

static void remove_old_reports(void)
{
    const char *all = place_state(REPORTS_FOLDER), *swept = path_join(all, SWEPT_FILE);
    if (clock_now() - file_modified(swept) < DAY_SECONDS || !file_write(swept, &(Buf){0}, 0600, NULL))
        return;
    const StrVec ids = folder_list(all);
    EACH (id, &ids)
        if (clock_now() - file_modified(path_join(all, *id)) > (int64_t)KEPT_DAYS * DAY_SECONDS &&
            !file_exists(place_state(path_join("runs", *id))))
            tree_remove(path_join(all, *id));
}

void run_report_begin(const Run *run)
{
    POOL_SCOPE;
    remove_old_reports();
    run_report_save(run);
    journal_take_notices(run);
}

void run_report_save(const Run *run)
{
    POOL_SCOPE;
    if (!run->record.is_probe)
        run_record_write(&run->record, record_path(run), NULL);
}

/* Whoever closes a run whose sagent has died has only the first record, which lacks the run's number. */
void run_report_end(Run *run)
{
    const RunRecord saved = run_record_read(record_path(run));
    if (!saved.is_read || saved.ended_ms)
        return;
    run->record.checkpoint = saved.checkpoint;
    run->record.conversation = run->record.conversation ? run->record.conversation : saved.conversation;
    run->record.ended_ms = clock_now_ms();
    run->record.summary = run->summary;
    if (!run->record.ending || !*run->record.ending)
        run->record.ending = run->is_abandoned
                                 ? "sagent was killed, or the computer stopped; this was noticed later"
                                 : "sagent was killed, and the sandbox with it";
    run_report_save(run);
}

void run_report_remove(const Run *run)
{
    tree_remove(run_report_folder(run));
}

static int newest_first(const void *a, const void *b)
{
    const int64_t first = ((const Run *)a)->record.started_ms, second = ((const Run *)b)->record.started_ms;
    return (first < second) - (first > second);
}

Runs runs_reported(void)
{
    Runs runs = {0};
    const StrVec ids = folder_list(place_state(REPORTS_FOLDER));
    EACH (id, &ids) {
        Run run = {place_state(path_join("runs", *id)), .lock = -1};
        run.record = run_record_read(record_path(&run));
        if (run.record.is_read)
            PUSH(&runs, run);
    }
    if (runs.items)
        qsort(runs.items, runs.len, sizeof(Run), newest_first);
    return runs;
}

const char *activity_name(ActivityKind kind)
{
    static const char *const names[] = {
        [ACTIVITY_WORKING] = "working", [ACTIVITY_WAITING] = "waiting", [ACTIVITY_IDLE] = "idle"};
    return names[kind];
}

Activity run_activity(const Run *run)
{
    const Json *json = json_parse(file_text(path_join(run->folder, ACTIVITY_FILE)));
    Activity activity = {ACTIVITY_IDLE, json_string(json, "doing", ""),
                         json_number(json, "since_ms", run->record.started_ms),
                         json_true(json, "between_calls")};
    while (activity.kind && !str_eq(activity_name(activity.kind), json_string(json, "activity", NULL)))
        activity.kind--;
    return activity;
}

void run_save_activity(const Run *run, const Activity *activity)
{
    POOL_SCOPE;
    Json *json = json_object();
    json_set_string(json, "activity", activity_name(activity->kind));
    json_set_string(json, "doing", activity->doing);
    json_set_number(json, "since_ms", activity->since_ms);
    json_set_bool(json, "between_calls", activity->is_between_calls);
    file_ensure(path_join(run->folder, ACTIVITY_FILE), json_print_compact(json), NULL);
}
