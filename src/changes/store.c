/* A workspace's store: its lock, its blobs, and its list of checkpoints. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#include "internal.h"
#include "sagent/hash.h"
#include "sagent/os.h"
#include "sagent/path.h"
#include "sagent/places.h"

enum { KEPT_CHECKPOINTS = 20, MOST_PACK_FILES = 200 };

const char *store_folder(const char *workspace)
{
    return place_state(path_join(STORES_FOLDER, hash_short(workspace)));
}

const char *store_git_folder(const Store *store)
{
    return path_join(store->folder, "git");
}

StrVec stored_workspaces(void)
{
    StrVec workspaces = {0};
    const StrVec names = folder_list(place_state(STORES_FOLDER));
    EACH (name, &names) {
        const char *workspace = file_text(place_state(strf(STORES_FOLDER "/%s/workspace", *name)));
        vec_add(&workspaces, *workspace ? workspace : NULL);
    }
    return workspaces;
}

bool store_open(const char *workspace, Store *store, Error *err)
{
    *store = (Store){workspace, store_folder(workspace),
                     file_open(path_join(store_folder(workspace), "lock"), O_RDWR, err)};
    if (store->lock < 0)
        return false;
    /* Not lock_wait: a run that a signal has ended must still be recorded. */
    if (flock(store->lock, LOCK_EX) != 0)
        return fail_errno(err, "cannot lock %s", store->folder);
    store_mend(store);
    return git_folder_make(store_git_folder(store), false, err) &&
           file_ensure(path_join(store->folder, "workspace"), workspace, err);
}

void store_close(Store *store)
{
    if (store->folder)
        fd_close(&store->lock);
}

typedef struct {
    BlobVisitor *each;
    void *context;
    size_t index, missing;
} Batch;

static void on_batch_output(Child *git)
{
    Batch *batch = git->context;
    size_t used = 0;
    for (const char *newline;
         git->out.len > used && (newline = memchr(git->out.data + used, '\n', git->out.len - used));) {
        const char *type = strchr(git->out.data + used, ' ');
        const bool found = type && str_starts(type, " blob ");
        const size_t start = (size_t)(newline - git->out.data) + 1,
                     size = found ? strtoull(type + strlen(" blob "), NULL, 10) : 0;
        if (start + size + found > git->out.len)
            break;
        if (found) {
            git->out.data[start + size] = '\0';
            batch->each(batch->index, &(Buf){git->out.data + start, size, 0}, batch->context);
        }
        batch->index++;
        batch->missing += !found;
        used = start + size + found;
    }
    if (used > 0)
        memmove(git->out.data, git->out.data + used, git->out.len - used + 1);
    git->out.len -= used;
}

bool blobs_read(const Store *store, const StrVec *blobs, BlobVisitor *each, void *context, Error *err)
{
    Batch batch = {each, context, 0, 0};
    Child git = plain_git(store_git_folder(store), "cat-file", "--batch", "--buffer");
    git.input = buf_of(strf("%s\n", strings_join(blobs->items, "\n")));
    git.on_output = on_batch_output;
    git.context = &batch;
    return blobs->len == 0 ||
           (child_run(&git, err) &&
            (batch.missing == 0 || fail(err, "the store in %s has lost some content", store->folder)));
}

bool blob_read(const Store *store, const char *blob, Buf *content, Error *err)
{
    Child git = plain_git(store_git_folder(store), "cat-file", "blob", blob);
    const bool found = child_run(&git, err);
    *content = git.out;
    return found || fail_within(err, "the store in %s is damaged", store->folder);
}

static const char *record_path(const Store *store, int64_t id)
{
    return strf("%s/runs/%010lld.json", store->folder, (long long)id);
}

Checkpoints checkpoints_list(const Store *store)
{
    Checkpoints checkpoints = {0};
    const StrVec names = folder_list(path_join(store->folder, "runs"));
    EACH (name, &names) {
        const Json *record = json_parse(file_text(strf("%s/runs/%s", store->folder, *name)));
        if (json_string(record, "before", NULL) && **name != '.')
            PUSH(&checkpoints,
                 (Checkpoint){json_number(record, "id", 0), json_number(record, "started", 0),
                              json_string(record, "what", ""), json_number(record, "undoes", 0),
                              json_string(record, "before", NULL), json_string(record, "after", NULL),
                              json_string(record, "summary", "")});
    }
    return checkpoints;
}

static bool save(const Store *store, const Checkpoint *checkpoint, Error *err)
{
    Json *record = json_object();
    json_set_number(record, "id", checkpoint->id);
    json_set_number(record, "started", checkpoint->started);
    json_set_string(record, "what", checkpoint->what);
    json_set_number(record, "undoes", checkpoint->undoes);
    json_set_string(record, "before", checkpoint->before);
    json_set_string(record, "after", checkpoint->after);
    json_set_string(record, "summary", checkpoint->summary);
    const Buf text = buf_of(json_print(record));
    return file_write(record_path(store, checkpoint->id), &text, 0600, err);
}

bool checkpoint_begin(const Store *store, const Snapshot *before, Checkpoint *checkpoint, Error *err)
{
    const Checkpoints earlier = checkpoints_list(store);
    checkpoint->id = earlier.len > 0 ? earlier.items[earlier.len - 1].id + 1 : 1;
    checkpoint->started = clock_now();
    checkpoint->before = before->id;
    return save(store, checkpoint, err);
}

void checkpoint_drop(const Store *store, int64_t id)
{
    tree_remove(record_path(store, id));
}

/* Only finished ones go, since a long run may be overtaken by many short ones. */
static void forget_old(const Store *store)
{
    const Checkpoints all = checkpoints_list(store);
    for (size_t i = 0; i + KEPT_CHECKPOINTS < all.len; i++)
        if (all.items[i].after)
            tree_remove(record_path(store, all.items[i].id));
    if (folder_list(path_join(store_git_folder(store), "objects/pack")).len > MOST_PACK_FILES)
        store_compact(store, NULL);
}

bool checkpoint_end(const Store *store, Checkpoint *checkpoint, Error *err)
{
    Snapshot before, after;
    if (!snapshot_load(store, checkpoint->before, &before, err) ||
        !snapshot_take(store, store->workspace, &before.manifest, &after, err))
        return false;
    const Changes changes = manifest_compare(&before.manifest, &after.manifest);
    checkpoint->after = after.id;
    checkpoint->summary = changes_summary(&changes);
    if (!save(store, checkpoint, err))
        return false;
    forget_old(store);
    return true;
}

static void list_blobs(size_t index, const Buf *text, void *context)
{
    POOL_SCOPE;
    (void)index;
    Manifest manifest;
    manifest_parse(text, &manifest);
    Buf lines = {0};
    EACH (entry, &manifest)
        if (*entry->blob != '-')
            buf_printf(&lines, "%s\n", entry->blob);
    child_send(context, lines.data, lines.len);
}

bool store_compact(const Store *store, Error *err)
{
    const char *packs = path_join(store_git_folder(store), "objects/pack");
    const Checkpoints checkpoints = checkpoints_list(store);
    const StrVec old_files = folder_list(packs);
    StrVec manifests = copy_bases(store->workspace);
    EACH (checkpoint, &checkpoints)
        vec_add(&manifests, checkpoint->before, checkpoint->after);
    Child pack =
        plain_git(store_git_folder(store), "pack-objects", "--quiet", "--window=0", path_join(packs, "pack"));
    pack.keeps_input_open = true;
    if (!child_start(&pack, err))
        return false;
    EACH (manifest, &manifests)
        child_send(&pack, strf("%s\n", *manifest), strlen(*manifest) + 1);
    const bool listed = blobs_read(store, &manifests, list_blobs, &pack, err);
    child_dismiss(&pack, 0);
    if (!child_finish(&pack, listed ? err : NULL) || !listed)
        return false;
    tree_remove(path_join(store->folder, LATEST_FOLDER)); /* first: it may name blobs that are about to go */
    EACH (file, &old_files)
        if (!strstr(*file, str_trim(buf_text(&pack.out))))
            tree_remove(path_join(packs, *file));
    return true;
}
