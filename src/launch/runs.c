#include "sagent/runs.h"

#include <fcntl.h>
#include <unistd.h>

#include "sagent/channel.h"
#include "sagent/hoststate.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/report.h"
#include "sagent/run_folder.h"
#include "sagent/sandbox.h"
#include "sagent/text.h"
#include "session.h"

#define RECORD_FILE "run.json"

enum {
    RECORD_FORMAT = 3 /* 1 lacks what traces_check needs, and 2 the origin */,
    CALL_TIMEOUT_MS = 10000,
    SECONDS_TO_TAKE_THE_LOCK = 60
};

static Json *describe(const PlanInput *in, const Plan *plan)
{
    Json *record = json_object();
    json_set_number(record, "format", RECORD_FORMAT);
    json_set_string(record, "container", plan->container);
    json_set_string(record, "engine", in->engine->program);
    json_set_bool(record, "podman_cli", in->engine->podman_cli);
    json_set_string(record, "workspace", plan->workspace);
    json_set_string(record, "origin", in->facts->folder.origin);
    json_set_string(record, "agent", plan->request.agent->name);
    json_set_number(record, "started", clock_now());
    json_set_number(record, "started_ms", clock_now_ms());
    json_set_number(record, "pid", getpid());
    json_set_bool(record, "detached", plan->request.detaching != DETACH_NEVER);
    json_set_bool(record, "keeps_terminal", plan->keeps_terminal);
    json_set_bool(record, "unrouted", plan->unrouted);
    json_set_bool(record, "probe", plan->request.captured);
    traces_prepare(in, plan, record);
    json_set_bool(record, "nested", plan->nested);
    json_set_string(record, "gate", plan->gate);
    json_set_bool(record, "gate_has_volume", plan->gate_sockets.kind == MOUNT_GATE_VOLUME);
    json_set_bool(record, "brokered", plan->brokered);
    StrVec shared = {0};
    EACH (mount, &plan->mounts)
        if (plan_mount_is_shared_folder(plan, mount))
            vec_push(&shared, mount->source);
    json_set_strings(record, "shared_folders", shared.items);
    StrVec writable = {0}, mount_points = {0};
    EACH (mount, &plan->mounts)
        vec_add(&writable, (mount->kind == MOUNT_FOLDER || mount->kind == MOUNT_BESIDE) && mount->writable
                               ? mount->source
                               : NULL);
    json_set_strings(record, "writable", writable.items);
    EACH (folder, &in->facts->private_folders)
        for (const char *path = folder->place.physical; !file_exists(path); path = path_parent(path))
            vec_push(&mount_points, path);
    EACH (hooks, &in->facts->repository.hook_folders)
        for (const char *path = *hooks; !file_exists(path) && !setting_on(in->settings, SET_READ_ONLY);
             path = path_parent(path))
            vec_push(&mount_points, path);
    json_set_strings(record, "mount_points", mount_points.items);
    json_set_string(record, "copy", plan->request.copy);
    Json *confinement = json_set(record, "confinement", json_object());
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (settings_table[id].confinement == MUST_MATCH)
            json_set_string(confinement, settings_table[id].name, setting_text(in->settings, id));
        else if (settings_table[id].confinement == FEWER_IS_TIGHTER)
            json_set_strings(confinement, settings_table[id].name, setting_list(in->settings, id)->items);
        else if (settings_table[id].confinement != NOT_CONFINING)
            json_set_number(confinement, settings_table[id].name, setting_number(in->settings, id));
    }
    return record;
}

static bool save_record(const Run *run, Error *err)
{
    const Buf text = buf_of(json_print(run->record));
    return file_write(path_join(run->folder, RECORD_FILE), &text, 0600, err);
}

/* The engine would make them as root. */
static bool make_placeholders(const Run *run, Error *err)
{
    const StrVec folders = json_strings(run->record, "mount_points");
    EACH (folder, &folders)
        if (!folder_make(*folder, err))
            return false;
    return true;
}

/* Removing one would unmount it in any other sandbox that still uses it. */
static void remove_placeholders(const Run *run)
{
    const StrVec folders = json_strings(run->record, "mount_points");
    const Runs runs = runs_alive();
    EACH (other, &runs)
        if (!str_eq(path_name(other->folder), path_name(run->folder)) &&
            str_eq(json_string(other->record, "workspace", ""), json_string(run->record, "workspace", "")))
            return;
    EACH (folder, &folders) {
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
    const StrVec folders = json_strings(run->record, "shared_folders");
    EACH (folder, &folders) {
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
    *run = (Run){.folder = plan->request.run_folder, .record = describe(in, plan)};
    run->lock = file_open(path_join(run->folder, RUN_LOCK_FILE), O_RDWR, err);
    if (run->lock < 0)
        return false;
    if (!(lock_wait(run->lock) || fail_errno(err, "cannot lock %s", run->folder)) || !save_record(run, err))
        return false;
    add_keeper_files(run);
    return folder_make(path_join(run->folder, RUN_SHARED "/" SPOOL_FOLDER), err) && make_masks(run, err) &&
           make_placeholders(run, err);
}

const char *run_container(const Run *run)
{
    return json_string(run->record, "container", "");
}

/* The host's own agent reads these folders, and would follow a link in them. */
static void tidy_shared_folders(const Run *run)
{
    const StrVec folders = json_strings(run->record, "shared_folders");
    EACH (folder, &folders) {
        /* A file's time can lag the clock by a tick. */
        const size_t removed = transcripts_tidy(*folder, json_number(run->record, "started", 0) - 1);
        AUTO_FD kept = folder_open_physical(*folder);
        unlinkat(kept, keeper_name(run), 0);
        if (removed > 0)
            report_warning("removed %s that the sandbox left in %s", text_count(removed, "link"),
                           path_shown(*folder, place_home()));
    }
}

static void remove_gate(const Run *run)
{
    const char *gate = json_string(run->record, "gate", NULL);
    const Engine engine = run_engine(run);
    if (gate && !run->gate_is_gone)
        engine_remove(&engine, gate);
    if (json_true(run->record, "gate_has_volume"))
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
    channels_stop(run);
    if (!run->container_may_remain)
        remove_gate(run);
    tidy_shared_folders(run);
    conversations_collect(run->folder);
    run_finish_protection(run);
    worktrees_move_transcripts(run);
    if (json_first(json_at(run->record, "mount_points")))
        remove_placeholders(run);
    tree_remove(run->container_may_remain ? path_join(run->folder, RUN_SHARED) : run->folder);
    fd_close(&run->lock);
}

static Json *read_record(const char *folder)
{
    Json *record = json_parse(file_text(path_join(folder, RECORD_FILE)));
    const int64_t format = json_number(record, "format", 0);
    return format >= 1 && format <= RECORD_FORMAT ? record : NULL;
}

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
        PUSH(&runs, (Run){*folder, read_record(*folder), .lock = -1});
    return runs;
}

Runs runs_writing(const char *folder)
{
    const Runs alive = runs_alive();
    Runs writers = {0};
    EACH (run, &alive) {
        const StrVec writable = json_strings(run->record, "writable");
        bool writes = path_within_any(folder, writable.items);
        EACH (inner, &writable)
            writes |= path_within(*inner, folder);
        if (writes)
            PUSH(&writers, *run);
    }
    return writers;
}

size_t runs_count_alive(void)
{
    return folders_where(true).len;
}

Engine run_engine(const Run *run)
{
    return (Engine){.program = json_string(run->record, "engine", "docker"),
                    .podman_cli = json_true(run->record, "podman_cli"),
                    .timeout_ms = CALL_TIMEOUT_MS};
}

/* A record is written only once the lock is held. Without one, the run may be just opening. */
static bool sweep(const char *folder)
{
    POOL_SCOPE;
    AUTO_FD claim = folder_open(folder); /* against other sweepers */
    Run run = {folder, lock_try(claim) ? read_record(folder) : NULL, .lock = -1, .is_abandoned = true};
    if (!lock_try(claim) || lock_is_held(path_join(folder, RUN_LOCK_FILE)) ||
        (!run.record && clock_now() - file_modified(folder) < SECONDS_TO_TAKE_THE_LOCK))
        return false;
    const Engine engine = run_engine(&run);
    const char *container = json_string(run.record, "container", NULL);
    run.container_may_remain = container && !engine_remove(&engine, container);
    run_close(&run);
    return !run.container_may_remain;
}

size_t runs_sweep(void)
{
    size_t swept = 0;
    const StrVec dead = folders_where(false);
    EACH (folder, &dead)
        swept += sweep(*folder);
    return swept;
}
