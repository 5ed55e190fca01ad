/* The times of the files that an undo or an apply has written. A build tool compares times, so a source must be
 * newer than whatever was built from another version of it, and an output must not look newer than it is.
 *
 * Outputs therefore get the time that they had, and sources the present, in the order that they had. A compiled
 * program is an output, and a file that git tracks is a source. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/checkpoint/rewrite.h"

#define SECOND_NS ((int64_t)1000000000)
enum { MILLISECOND_NS = 1000000, STEP_NS = 1000, START_SIZE = 4 };

/* ELF, Mach-O, a Java class or a Mach-O for several processors, and a static library. */
static const char *const compiled_starts[] = {"\177ELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "!<ar", NULL};

static int open_file(const Tree *tree, const char *path)
{
    POOL_SCOPE;
    const char *physical = tree_path(tree, path);
    struct stat info;
    AUTO_FD folder = folder_open_physical(path_parent(physical));
    return file_open_regular_at(folder, path_name(physical), O_RDONLY, &info);
}

static bool is_compiled(const Tree *tree, const char *path)
{
    char start[START_SIZE + 1] = "";
    AUTO_FD file = open_file(tree, path);
    return file >= 0 && fd_read_full(file, start, START_SIZE) > 0 && strings_have(compiled_starts, start);
}

static void set_time(const Tree *tree, const char *path, int64_t time_ns)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {time_ns / SECOND_NS, time_ns % SECOND_NS}};
    AUTO_FD file = open_file(tree, path);
    futimens(file, times);
}

/* git's data, conversations and the drop folder are built from nothing. */
static bool may_be_built(const char *path)
{
    return !path_in_git(path) && outside_kind(path) != OUTSIDE_DROP &&
           outside_kind(path) != OUTSIDE_TRANSCRIPTS;
}

static StrVec files_among(const Changes *changes)
{
    StrVec paths = {0};
    EACH (change, changes)
        vec_add(&paths,
                entry_is(change->after, ENTRY_FILE) && may_be_built(change->path) ? change->path : NULL);
    return paths;
}

/* What stays in the tree, as far as it bears on the times of what was written. */
typedef struct {
    StrVec compiled;   /* perhaps from another version than the source's */
    bool has_outputs;  /* those, or anything else that may have been built from one */
    int64_t newest_ns; /* of all the rest */
} Remainder;

static Remainder find_remainder(const Tree *tree, const Changes *written, const Manifest *result, Source source)
{
    const Changes differences = manifest_compare(source.manifest, result);
    const StrVec paths = files_among(&differences), ignored = tree_ignored(tree, &paths);
    Remainder rest = {.has_outputs = ignored.len > 0};
    EACH (path, &paths)
        vec_add(&rest.compiled, !changes_find(written, *path) && is_compiled(tree, *path) ? *path : NULL);
    rest.has_outputs |= rest.compiled.len > 0;
    EACH (entry, result) {
        rest.has_outputs |= entry->kind == ENTRY_REBUILDABLE || entry->kind == ENTRY_TOO_LARGE;
        if (entry->modified_ns > rest.newest_ns && may_be_built(entry->path) &&
            !changes_find(written, entry->path) && !vec_sorted_has(&ignored, entry->path) &&
            !strings_have(rest.compiled.items, entry->path))
            rest.newest_ns = entry->modified_ns;
    }
    return rest;
}

/* One whose time is not known, such as a merged one, comes last. */
static int by_time(const void *a, const void *b)
{
    const uint64_t x = (uint64_t)((const Entry *)a)->modified_ns - 1,
                   y = (uint64_t)((const Entry *)b)->modified_ns - 1;
    return (x > y) - (x < y);
}

static void set_to_present(const Tree *tree, Manifest *files)
{
    if (!files->items)
        return;
    qsort(files->items, files->len, sizeof(Entry), by_time);
    int64_t time_ns = clock_now_ms() * MILLISECOND_NS;
    for (size_t i = files->len; i-- > 0;) {
        set_time(tree, files->items[i].path, time_ns);
        time_ns -= i > 0 && files->items[i - 1].modified_ns != files->items[i].modified_ns ? STEP_NS : 0;
    }
}

void changes_set_times(const Tree *tree, const Changes *written, const Manifest *result, Source source)
{
    const StrVec paths = files_among(written), ignored = tree_ignored(tree, &paths),
                 tracked = tree_tracked(tree, &paths);
    const Remainder rest =
        tracked.len < paths.len ? find_remainder(tree, written, result, source) : (Remainder){0};
    int64_t oldest_ns = INT64_MAX; /* of the possible sources that keep their time */
    const int64_t latest_ns = source.parted_ms ? (source.parted_ms - 1) * MILLISECOND_NS : INT64_MAX;
    Manifest sources = {0};
    EACH (change, written) {
        const char *path = change->path;
        if (!entry_is(change->after, ENTRY_FILE) || path_in_git(path))
            continue;
        const int64_t own_ns = change->after->modified_ns < latest_ns ? change->after->modified_ns : latest_ns;
        /* A file that git does not track may be either. It can be an output that is out of date only if it is
         * older than one that stays; and as a source it needs the present only if an output stays. */
        const bool may_be_stale = own_ns < rest.newest_ns, is_ignored = vec_sorted_has(&ignored, path);
        const bool keeps_time =
            is_ignored ? may_be_stale || !rest.has_outputs : may_be_stale && !rest.has_outputs;
        if (is_compiled(tree, path)) {
            set_time(tree, path, own_ns ? own_ns : SECOND_NS);
        } else if (own_ns && (!may_be_built(path) || (keeps_time && !vec_sorted_has(&tracked, path)))) {
            set_time(tree, path, own_ns);
            oldest_ns = may_be_built(path) && own_ns < oldest_ns ? own_ns : oldest_ns;
        } else {
            PUSH(&sources, *change->after);
        }
    }
    for (size_t i = 0; oldest_ns < INT64_MAX && i < rest.compiled.len; i++)
        set_time(tree, rest.compiled.items[i], oldest_ns - STEP_NS);
    set_to_present(tree, &sources);
}
