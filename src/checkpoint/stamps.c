/* Finding which of a manifest's entries have not changed on the disk. It is nearly all the work of a
 * checkpoint, so threads share it. They must not use the pool. */
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"

enum { MOST_THREADS = 8, ENTRIES_PER_THREAD = 5000 };

typedef struct {
    const Entry *entries;
    bool *unchanged;
    size_t count, skipped; /* the latter is the length of the root's name in each path */
    pthread_t thread;
    int top;
    bool has_thread;
} Share;

uint64_t stamp_of(const struct stat *info)
{
    return ((uint64_t)file_changed_ns(info) * 31 + (uint64_t)info->st_ino) * 1000003 + (uint64_t)info->st_size;
}

/* This may follow a link in a parent folder. That is safe: the walk follows none, so it never uses such a
 * result. */
static void *check_share(void *argument)
{
    const Share *share = argument;
    char open_path[PATH_MAX] = "";
    AUTO_FD folder = -1;
    for (size_t i = 0; i < share->count; i++) {
        const Entry *entry = &share->entries[i];
        const char *path = entry->path + share->skipped, *name = path_name(path);
        const size_t len = (size_t)(name - path);
        struct stat info;
        if (!entry->stamp || entry_is_left_out(entry) || len >= sizeof open_path)
            continue;
        if (len > 0 && (open_path[len] || strncmp(open_path, path, len) != 0)) {
            memcpy(open_path, path, len);
            open_path[len] = '\0';
            fd_close(&folder);
            folder = folder_open_at(share->top, open_path);
        }
        share->unchanged[i] = fstatat(len > 0 ? folder : share->top, name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
                              stamp_of(&info) == entry->stamp;
    }
    return NULL;
}

static void check_root(const char *physical, const Manifest *known, size_t skipped, bool *unchanged)
{
    AUTO_FD top = folder_open_physical(physical);
    Share shares[MOST_THREADS];
    size_t count = known->len / ENTRIES_PER_THREAD + 1;
    count = count < MOST_THREADS ? count : MOST_THREADS;
    count = (int64_t)count < os_cpu_count() ? count : (size_t)os_cpu_count();
    for (size_t i = 0; known->items && i < count; i++) {
        const size_t start = known->len * i / count, end = known->len * (i + 1) / count;
        Share *share = &shares[i];
        bool *marks = unchanged + start;
        *share = (Share){known->items + start, marks, end - start, skipped, .top = top};
        share->has_thread = i + 1 < count && pthread_create(&share->thread, NULL, check_share, share) == 0;
        if (!share->has_thread)
            check_share(share);
    }
    for (size_t i = 0; known->items && i < count; i++)
        if (shares[i].has_thread)
            pthread_join(shares[i].thread, NULL);
}

const bool *stamps_check(const Tree *tree, const Manifest *known)
{
    bool *unchanged = pool_alloc(known->len + 1);
    size_t at = 0;
    while (at < known->len && *known->items[at].path == '/') {
        const Entry *root = &known->items[at++];
        const char *physical = tree_path(tree, root->path);
        const size_t count = (size_t)(manifest_skip(known, root) - root) - 1;
        if (physical && count > 0)
            check_root(physical, &(Manifest){known->items + at, .len = count}, strlen(root->path) + 1,
                       unchanged + at);
        at += count;
    }
    if (at < known->len)
        check_root(tree->top, &(Manifest){known->items + at, .len = known->len - at}, 0, unchanged + at);
    return unchanged;
}
