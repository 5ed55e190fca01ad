/* A workspace's store: its folder and its lock. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "internal.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"

#define GIT_CONFIG \
    "[core]\nbare = true\ncompression = 1\nbigFileThreshold = 8m\n[fastimport]\nunpackLimit = 0\n"

enum { SILENT_WAIT_MS = 1000, RETRY_MS = 5 };

static bool take_lock(const Store *store)
{
    for (const int64_t since = clock_ms(); clock_ms() - since < SILENT_WAIT_MS; signals_sleep(RETRY_MS))
        if (lock_try(store->lock))
            return true;
    if (!store->is_for_step)
        report_notice("waiting for another sagent, which is working on this project's checkpoints");
    while (!lock_wait(store->lock))
        if (errno != EINTR || !store->is_closing)
            return false;
        else if (flock(store->lock, LOCK_EX) == 0)
            break;
    return true;
}

bool store_open(const char *workspace, Store *store, Error *err)
{
    project_keep(workspace, NULL); /* on a full disk, undo must still find the store */
    *store = (Store){workspace, store_folder(workspace), .is_closing = store->is_closing,
                     .is_for_step = store->is_for_step};
    store->lock = contents_link(store, err) ? file_open(store_path(store, LOCK_FILE), O_RDWR, err) : -1;
    if (store->lock < 0)
        return false;
    if (!take_lock(store)) {
        error_set_errno(err, "cannot lock %s", store->folder);
        fd_close(&store->lock);
        return false;
    }
    if (!contents_take_over(store, err))
        return false;
    store_repair(store);
    return folder_make(store_path(store, PACKS_FOLDER), err) &&
           folder_make(store_path(store, GIT_FOLDER "/refs"), err) &&
           file_ensure(store_path(store, GIT_FOLDER "/config"), GIT_CONFIG, err) &&
           file_ensure(store_path(store, GIT_FOLDER "/HEAD"), "ref: refs/heads/none\n", err);
}

void store_close(Store *store)
{
    if (!store->folder || store->lock < 0)
        return;
    tree_remove(store_path(store, SCRATCH_FOLDER));
    fd_close(&store->lock);
}

bool store_blob_sizes(const Store *store, const StrVec *ids, StrVec *found, Error *err)
{
    Child git = store_git(store, "cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer");
    git.input = buf_of(strf("%s\n", strings_join(ids->items, "\n")));
    if (ids->len > 0 && !child_run(&git, err))
        return false;
    const StrVec lines = str_split(buf_text(&git.out), "\n");
    EACH (line, &lines)
        vec_add(found, str_ends(*line, " missing") ? NULL : *line);
    return true;
}
