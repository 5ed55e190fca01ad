/* A run's folder, from its making to its removal. */
#include <fcntl.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/launch/channel.h"
#include "sagent/plan/run_folder.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "session.h"

enum { SECONDS_TO_TAKE_THE_LOCK = 60 };

/* The engine would make them as root. */
static bool make_placeholders(const Run *run, Error *err)
{
    EACH (folder, &run->record.mount_points)
        if (!folder_make(*folder, err))
            return false;
    return true;
}

/* Removing one would unmount it in any other sandbox that still uses it. */
static void remove_placeholders(const Run *run)
{
    const Runs runs = runs_alive();
    EACH (other, &runs)
        if (!str_eq(path_name(other->folder), path_name(run->folder)) &&
            str_eq(other->record.workspace, run->record.workspace) && run_state(other) < RUN_CLOSING)
            return;
    EACH (folder, &run->record.mount_points) {
        AUTO_FD parent = folder_open_physical(path_parent(*folder));
        unlinkat(parent, path_name(*folder), AT_REMOVEDIR);
    }
}

static const char *keeper_name(const Run *run)
{
    return strf(KEEPER_FILE "-%s", path_name(run->folder));
}

/* Puts a file in each. The host's Claude Code removes empty ones, which would unmount them in the sandbox. */
static void add_keeper_files(const Run *run)
{
    EACH (folder, &run->record.shared_folders) {
        AUTO_FD kept = folder_make(*folder, NULL) ? folder_open_physical(*folder) : -1;
        file_write_at(kept, keeper_name(run), &(Buf){0}, 0600);
    }
}

static bool make_masks(const Run *run, Error *err)
{
    const char *unreadable = path_join(run->folder, RUN_UNREADABLE_FOLDER);
    return folder_make(path_join(run->folder, RUN_EMPTY_FOLDER), err) &&
           file_write(path_join(run->folder, RUN_EMPTY_FILE), &(Buf){0}, 0400, err) &&
           folder_make(unreadable, err) &&
           (chmod(unreadable, 0) == 0 || fail_errno(err, "cannot close %s", unreadable)) &&
           file_write(path_join(run->folder, RUN_UNREADABLE_FILE), &(Buf){0}, 0, err);
}

bool run_open(const PlanInput *in, const Plan *plan, Run *run, Error *err)
{
    *run = (Run){.folder = plan->request.run_folder, .record = run_describe(in, plan)};
    run->lock = file_open(path_join(run->folder, RUN_LOCK_FILE), O_RDWR, err);
    if (run->lock < 0)
        return false;
    if (!(lock_wait(run->lock) || fail_errno(err, "cannot lock %s", run->folder)) ||
        !run_record_write(&run->record, path_join(run->folder, RUN_RECORD_FILE), err))
        return false;
    run_report_begin(run);
    add_keeper_files(run);
    return folder_make(path_join(run->folder, RUN_SHARED "/" SPOOL_FOLDER), err) && make_masks(run, err) &&
           make_placeholders(run, err);
}

/* The host's own agent reads these folders, and would follow a link in them. */
static void tidy_shared_folders(const Run *run)
{
    EACH (folder, &run->record.shared_folders) {
        /* A file's time can lag the clock by a tick. */
        const size_t removed = transcripts_tidy(*folder, run->record.started - 1);
        AUTO_FD kept = folder_open_physical(*folder);
        unlinkat(kept, keeper_name(run), 0);
        if (removed > 0)
            report_warning("removed %s that the sandbox left in %s", text_count(removed, "link"),
                           path_shown(*folder, place_home()));
    }
}

static void remove_gate(const Run *run)
{
    const char *gate = run->record.gate;
    const Engine engine = run_engine(run);
    if (gate && !run->gate_is_gone)
        engine_remove(&engine, gate);
    if (run->record.gate_has_volume)
        engine_remove_gate_volume(&engine, gate);
}

void run_finish_protection(Run *run)
{
    run_advance(run, RUN_CLOSING);
    if (!run->summary)
        run->summary = protect_finish(run);
}

void run_close(Run *run)
{
    run_advance(run, RUN_CLOSING);
    journal_take_notices(run);
    channels_stop(run);
    if (!run->container_may_remain)
        remove_gate(run);
    tidy_shared_folders(run);
    conversations_collect(run->folder);
    run_finish_protection(run);
    worktrees_move_transcripts(run);
    if (run->record.mount_points.len > 0)
        remove_placeholders(run);
    run_report_end(run);
    tree_remove(run->container_may_remain ? path_join(run->folder, RUN_SHARED) : run->folder);
    fd_close(&run->lock);
}

/* A record is written only once the lock is held. Without one, the run may be just opening. */
static bool sweep(const char *folder)
{
    POOL_SCOPE;
    AUTO_FD claim = folder_open(folder); /* against other sweepers */
    Run run = {folder, run_record_read(path_join(folder, RUN_RECORD_FILE)), .lock = -1, .is_abandoned = true};
    if (!lock_try(claim) || lock_is_held(path_join(folder, RUN_LOCK_FILE)) ||
        (!run.record.is_read && clock_now() - file_modified(folder) < SECONDS_TO_TAKE_THE_LOCK))
        return false;
    const Engine engine = run_engine(&run);
    run.container_may_remain = *run.record.container && !engine_remove(&engine, run.record.container);
    run_close(&run);
    return !run.container_may_remain;
}

size_t runs_sweep(void)
{
    size_t swept = 0;
    const StrVec dead = runs_dead();
    EACH (folder, &dead)
        swept += sweep(*folder);
    return swept;
}
