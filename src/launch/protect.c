/* The checkpoint and the guard, around one run. What they need at the end is in the run folder, so
 * whichever process closes the run can finish the job. */
#include <unistd.h>

#include "sagent/checkpoint.h"
#include "sagent/guard.h"
#include "sagent/path.h"
#include "sagent/report.h"
#include "session.h"

#define BASELINE_FILE "guard.json"
#define CHECKPOINT_FILE "checkpoint"

/* A whole check waits many times as long as it takes, so that a busy agent costs little. */
enum { LEAST_REST_MS = 500, REST_PER_WORK = 30, MOST_WATCHED = 100 };

static bool take_checkpoint(const Session *session, Error *err)
{
    const Plan *plan = &session->launch->plan;
    AUTO_STORE store = {0};
    Snapshot before;
    Checkpoint checkpoint = {.what = plan->request.shell ? "shell" : plan->request.agent->name};
    if (!store_open(plan->workspace, &store, err) ||
        !snapshot_take(&store, plan->workspace, NULL, &before, err) ||
        !checkpoint_begin(&store, &before, &checkpoint, err))
        return false;
    const Buf id = buf_of(strf("%lld", (long long)checkpoint.id));
    return file_write(path_join(session->run.folder, CHECKPOINT_FILE), &id, 0600, err);
}

/* Only when there are more than before, since on macOS each costs a descriptor every time. */
static void watch_folders(Session *session, const StrVec *folders)
{
    GuardWatch *guard = &session->guard;
    for (size_t i = 0; folders->len > guard->watched && i < folders->len && i < MOST_WATCHED; i++)
        watch_add(session->watch, folders->items[i]);
    if (folders->len > guard->watched)
        guard->watched = folders->len < MOST_WATCHED ? folders->len : SIZE_MAX;
}

static bool start_guard(Session *session, Error *err)
{
    const Json *baseline = guard_baseline(&session->launch->facts, &session->launch->plan);
    const Buf text = buf_of(json_print_compact(baseline));
    const StrVec folders = guard_folders(baseline);
    watch_folders(session, &folders);
    session->guard.active = true;
    return file_write(path_join(session->run.folder, BASELINE_FILE), &text, 0600, err);
}

/* False only when the user asked for it: a default that fails is a warning. */
static bool tolerate(const Settings *settings, SettingId id, const char *consequence, Error *err)
{
    if (setting_chosen(settings, id))
        return fail_within(err, "%s is set, but cannot be applied", settings_table[id].name);
    report_problem(consequence, err);
    return true;
}

static bool begin(Session *session, Error *err)
{
    const Launch *launch = session->launch;
    const Settings *settings = &launch->settings;
    const bool writes_here =
        !setting_on(settings, SET_READ_ONLY) && !launch->request.copy && !launch->request.captured;
    guard_report(launch->plan.workspace);
    return (!setting_on(settings, SET_GUARD) || start_guard(session, err) ||
            tolerate(settings, SET_GUARD, "this run has no guard", err)) &&
           (!writes_here || !setting_on(settings, SET_CHECKPOINT) || take_checkpoint(session, err) ||
            tolerate(settings, SET_CHECKPOINT, "this run has no checkpoint", err));
}

bool protect_begin(Session *session, Error *err)
{
    /* A large tree's lists would otherwise stay in memory for the whole run. */
    Buf problem = buf_of("");
    {
        POOL_SCOPE;
        if (!begin(session, err))
            buf_printf(&problem, "%s\n%s", err->cause, err->fix ? err->fix : "");
    }
    *err = (Error){0};
    return problem.len == 0 || fail(err, "%s", problem.data);
}

int protect_serve(Session *session, bool stirred)
{
    POOL_SCOPE;
    GuardWatch *guard = &session->guard;
    guard->owes_check |= guard->active && (stirred || session->watch < 0);
    const int64_t started = clock_ms();
    const bool whole = guard->owes_check && started >= guard->rested_ms;
    if (guard->active && (stirred || whole)) {
        const Json *baseline = json_parse(file_text(path_join(session->run.folder, BASELINE_FILE)));
        const StrVec folders = guard_check(baseline, whole ? CHECK_WHOLE : CHECK_QUICK);
        watch_folders(session, &folders);
        if (!session->launch->plan.terminal) /* otherwise it would be drawn over, so it waits for the end */
            guard_report(session->launch->plan.workspace);
    }
    if (whole) {
        guard->owes_check = session->watch < 0;
        guard->rested_ms = clock_ms() + LEAST_REST_MS + (clock_ms() - started) * REST_PER_WORK;
    }
    return !guard->owes_check ? -1 : guard->rested_ms > clock_ms() ? (int)(guard->rested_ms - clock_ms()) : 0;
}

static bool open_checkpoint(const Run *run, Store *store, int64_t *id)
{
    Error ignored = {0};
    return str_to_number(file_text(path_join(run->folder, CHECKPOINT_FILE)), INT64_MAX, id) &&
           store_open(json_string(run->record, "workspace", ""), store, &ignored);
}

void protect_withdraw(const Run *run)
{
    AUTO_STORE store = {0};
    int64_t id = 0;
    /* The file goes first, because another run may then take the number. */
    if (open_checkpoint(run, &store, &id) && unlink(path_join(run->folder, CHECKPOINT_FILE)) == 0)
        checkpoint_drop(&store, id);
}

const char *protect_finish(const Run *run)
{
    const Json *baseline = json_parse(file_text(path_join(run->folder, BASELINE_FILE)));
    if (baseline)
        guard_check(baseline, CHECK_LAST);
    AUTO_STORE store = {0};
    Error err = {0};
    int64_t id = 0;
    if (!open_checkpoint(run, &store, &id))
        return "";
    const Checkpoints checkpoints = checkpoints_list(&store);
    EACH (checkpoint, &checkpoints) {
        if (checkpoint->id != id || checkpoint->after)
            continue;
        if (checkpoint_end(&store, checkpoint, &err))
            return checkpoint->summary;
        report_problem("the end of this run was not recorded", &err);
    }
    return "";
}
