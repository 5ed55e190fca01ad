/* The list of checkpoints: a file for each in `runs`. An empty one stands for a run that had no checkpoint. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"

#define RECORD ".json"
#define REVERSING ".reversing"
#define REVERSED ".reversed"

enum { RECORD_FORMAT = 3 };

static const char *record_path(const Store *store, int64_t id, const char *ending)
{
    return strf("%s/runs/%010lld%s", store->folder, (long long)id, ending);
}

static Checkpoint from_json(const ProjectFolder *folder, const Json *record, int64_t id)
{
    const int64_t format = json_number(record, "format", 1), started = json_number(record, "started", 0);
    const char *after = json_string(record, "after", NULL);
    return (Checkpoint){id,
                        started,
                        format == 1 && after ? started * 1000 : json_number(record, "ended_ms", 0),
                        json_string(record, "what", ""),
                        json_string(record, "before", NULL),
                        after,
                        json_string(record, "summary", ""),
                        tree_from_json(json_at(record, "tree"), folder),
                        json_strings(record, "unsettled"),
                        .is_damaged = format > RECORD_FORMAT || !json_string(record, "before", NULL),
                        .ended_late = json_true(record, "ended_late"),
                        .overlapped = json_true(record, "overlapped"),
                        .container = json_string(record, "container", NULL),
                        .ends_between_calls = json_true(record, "ends_between_calls"),
                        .last_command = json_string(record, "last_command", NULL),
                        .part = json_string(record, "part", NULL),
                        .undoes = json_number(record, "undoes", 0),
                        .paths = json_strings(record, "paths"),
                        .copy = json_string(record, "copy", NULL),
                        .copy_id = json_string(record, "copy_id", NULL),
                        .copy_base = json_string(record, "copy_base", NULL),
                        .with_commits = json_true(record, "with_commits"),
                        .onto = json_string(record, "onto", NULL),
                        .by_git = json_strings(record, "by_git"),
                        .cleared = json_strings(record, "cleared")};
}

static Json *to_json(const Checkpoint *checkpoint)
{
    Json *record = json_object();
    json_set_number(record, "format", RECORD_FORMAT);
    json_set_number(record, "id", checkpoint->id);
    json_set_number(record, "started", checkpoint->started);
    json_set_number(record, "ended_ms", checkpoint->ended_ms);
    json_set_string(record, "what", checkpoint->what);
    json_set_string(record, "before", checkpoint->before);
    json_set_string(record, "after", checkpoint->after);
    json_set_string(record, "summary", checkpoint->summary);
    json_set(record, "tree", tree_to_json(&checkpoint->tree));
    json_set_bool(record, "ended_late", checkpoint->ended_late);
    json_set_bool(record, "overlapped", checkpoint->overlapped);
    json_set_string(record, "container", checkpoint->container);
    json_set_bool(record, "ends_between_calls", checkpoint->ends_between_calls);
    json_set_string(record, "last_command", checkpoint->last_command);
    json_set_string(record, "part", checkpoint->part);
    json_set_number(record, "undoes", checkpoint->undoes);
    json_set_strings(record, "paths", checkpoint->paths.items);
    json_set_string(record, "copy", checkpoint->copy);
    json_set_string(record, "copy_id", checkpoint->copy_id);
    json_set_string(record, "copy_base", checkpoint->copy_base);
    json_set_bool(record, "with_commits", checkpoint->with_commits);
    json_set_string(record, "onto", checkpoint->onto);
    json_set_strings(record, "by_git", checkpoint->by_git.items);
    json_set_strings(record, "cleared", checkpoint->cleared.items);
    json_set_strings(record, "unsettled", checkpoint->unsettled.items);
    return record;
}

static Checkpoint read_record(const ProjectFolder *folder, const char *path, int64_t id)
{
    struct stat info = {0};
    if (stat(path, &info) == 0 && info.st_size == 0)
        return (Checkpoint){id, info.st_mtime, (int64_t)info.st_mtime * 1000, "", .summary = ""};
    const Json *record = json_parse(file_text(path));
    const Checkpoint run = from_json(folder, record, id);
    if (str_ends(path, RECORD) || run.is_damaged)
        return run;
    return (Checkpoint){id,
                        info.st_ctime,
                        str_ends(path, REVERSED) ? file_changed_ns(&info) / 1000000 : 0,
                        BY_UNDO,
                        run.after,
                        run.before,
                        "made on a full disk",
                        run.tree,
                        .undoes = json_number(record, "id", 0)};
}

static bool id_in(const char *name, int64_t *id)
{
    return str_to_number(str_before(name, "."), INT32_MAX, id) &&
           (str_ends(name, RECORD) || str_ends(name, REVERSING) || str_ends(name, REVERSED));
}

Checkpoints checkpoints_list(const Store *store)
{
    Checkpoints checkpoints = {0};
    const char *folder = store_path(store, "runs");
    const StrVec names = folder_list(folder);
    const ProjectFolder workspace = project_folder(store->workspace);
    int64_t id = 0;
    EACH (name, &names)
        if (id_in(*name, &id) && !checkpoints_find(&checkpoints, id))
            PUSH(&checkpoints, read_record(&workspace, path_join(folder, *name), id));
    return checkpoints;
}

const Checkpoint *checkpoints_find(const Checkpoints *all, int64_t id)
{
    EACH (checkpoint, all)
        if (checkpoint->id == id)
            return checkpoint;
    return NULL;
}

bool checkpoint_read(const Store *store, int64_t id, Checkpoint *checkpoint)
{
    const ProjectFolder workspace = project_folder(store->workspace);
    *checkpoint = read_record(&workspace, record_path(store, id, RECORD), id);
    return checkpoint->before && !checkpoint->is_damaged;
}

bool checkpoint_changed_nothing(const Checkpoint *checkpoint)
{
    return checkpoint->before && checkpoint->ended_ms && !*checkpoint->summary;
}

static int64_t next_id(const Store *store)
{
    const StrVec names = folder_list(store_path(store, "runs"));
    int64_t last = 0, id = 0;
    EACH (name, &names)
        last = id_in(*name, &id) ? id : last;
    return last + 1;
}

bool checkpoint_save(const Store *store, Checkpoint *checkpoint, Error *err)
{
    if (!checkpoint->id) {
        checkpoint->id = next_id(store);
        checkpoint->started = clock_now();
    }
    const Buf text = buf_of(json_print(to_json(checkpoint)));
    /* Without its end a record can still be undone, so only its beginning must survive a power cut. */
    return (checkpoint->ended_ms ? file_write : file_write_durable)(record_path(store, checkpoint->id, RECORD),
                                                                    &text, 0600, err);
}

static bool take_closing_snapshot(Store *store, const Checkpoint *checkpoint, const Snapshot *before,
                                  Snapshot *after, Error *err)
{
    const bool has_plan = checkpoint->after && checkpoint->tree.outside.len > 0;
    Snapshot planned, now;
    if ((has_plan && !snapshot_load(store, checkpoint->after, &planned, err)) ||
        !snapshot_take(store, &checkpoint->tree, &before->manifest, &now, err))
        return false;
    *after = now;
    after->manifest = manifest_without_growth(&checkpoint->tree, &before->manifest, &now.manifest,
                                              has_plan ? &planned.manifest : NULL);
    if (after->manifest.items == now.manifest.items)
        return true;
    after->id = before->id;
    return manifest_compare(&before->manifest, &after->manifest).len == 0 || snapshot_save(store, after, err);
}

bool checkpoint_end(Store *store, Checkpoint *checkpoint, Changes *changes, Error *err)
{
    Snapshot before, after;
    if (!snapshot_load(store, checkpoint->before, &before, err) ||
        !take_closing_snapshot(store, checkpoint, &before, &after, err))
        return false;
    *changes = manifest_compare(&before.manifest, &after.manifest);
    checkpoint->after = after.id;
    checkpoint->summary = changes_summary(changes);
    if (!*checkpoint->summary && staging_differs(store, &checkpoint->tree, changes))
        checkpoint->summary = "git's index changed";
    checkpoint->ended_ms = clock_now_ms();
    steps_close(store, checkpoint->id);
    return checkpoint_save(store, checkpoint, err);
}

void checkpoint_drop(const Store *store, int64_t id)
{
    steps_drop(store, id);
    EACH_STRING (ending, STRINGS(REVERSING, REVERSED, RECORD))
        unlink(record_path(store, id, *ending));
}

void checkpoint_note_missing(const Store *store)
{
    if (!store->folder || store->lock < 0)
        return;
    int file = file_open(record_path(store, next_id(store), RECORD), O_WRONLY | O_EXCL, NULL);
    fd_close(&file);
}

bool checkpoint_begin_linked_undo(const Store *store, Checkpoint *undo, Error *err)
{
    if (!undo->id || !file_exists(record_path(store, undo->id, REVERSING)))
        undo->id = next_id(store);
    const char *path = record_path(store, undo->id, REVERSING);
    return file_exists(path) || link(record_path(store, undo->undoes, RECORD), path) == 0 ||
           fail_errno(err, "cannot write %s", path);
}

bool checkpoint_end_linked_undo(const Store *store, const Checkpoint *undo, Error *err)
{
    const char *path = record_path(store, undo->id, REVERSED);
    return rename(record_path(store, undo->id, REVERSING), path) == 0 ||
           fail_errno(err, "cannot write %s", path);
}
