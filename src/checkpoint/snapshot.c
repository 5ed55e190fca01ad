/* Taking, saving and loading snapshots. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/checkpoint/units.h"

/* A file in LATEST_FOLDER is a manifest with its stamps, followed by its id. A truncated one lacks the id. */
#define LATEST_ID_LENGTH ((size_t)CONTENT_ID_SIZE - 1)

enum { MOST_LOOKS = 4 };

static const char *latest_path(const Store *store, const char *top)
{
    return strf("%s/%s-%s", store_path(store, LATEST_FOLDER), path_name(store->folder), hash_short(top));
}

static bool is_manifest_id(const char *text)
{
    return strlen(text) == LATEST_ID_LENGTH && *text == '+' && str_only(text + 1, HEX_DIGITS);
}

static const Snapshot *latest_of(Store *store, const char *top)
{
    if (str_eq(store->latest_of, top))
        return &store->latest;
    Buf text = {0};
    store->latest_of = top;
    store->latest = (Snapshot){0};
    if (file_read(latest_path(store, top), SIZE_MAX, &text, NULL) && text.len > LATEST_ID_LENGTH) {
        text.len -= LATEST_ID_LENGTH;
        const char *id = text.data + text.len;
        Manifest manifest;
        if (is_manifest_id(id) && manifest_parse(&text, &manifest) == MANIFEST_FORMAT)
            store->latest = (Snapshot){id, .manifest = manifest};
    }
    return &store->latest;
}

StrVec latest_ids(const Store *store, const Stores *sharing)
{
    StrVec ids = {0};
    const StrVec names = folder_list(store_path(store, LATEST_FOLDER));
    EACH (name, &names) {
        const char *path = path_join(store_path(store, LATEST_FOLDER), *name);
        char *id = pool_alloc(CONTENT_ID_SIZE);
        AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC);
        bool is_wanted = false;
        EACH (owner, sharing)
            is_wanted |= str_starts(*name, path_name(owner->folder));
        if (is_wanted && lseek(file, -(off_t)LATEST_ID_LENGTH, SEEK_END) > 0 &&
            read(file, id, LATEST_ID_LENGTH) > 0 && is_manifest_id(id))
            vec_push(&ids, id);
        else
            unlink(path); /* it could name contents that are about to be deleted */
    }
    return ids;
}

/* A failure to write is harmless: the older file is still valid. */
static void keep_as_latest(Store *store, const char *top, const Snapshot *snapshot)
{
    store->latest_of = top;
    store->latest = *snapshot;
    POOL_SCOPE;
    Buf text = manifest_print(&snapshot->manifest, PRINT_WITH_STAMPS);
    buf_puts(&text, snapshot->id);
    file_write(latest_path(store, top), &text, 0600, NULL);
}

void snapshot_forget_tree(Store *store, const char *top)
{
    unlink(latest_path(store, top));
    store->latest_of = NULL;
}

typedef struct {
    const Tree *tree;
    const Manifest *base, *known;
    Intake intake;
    Buf folder_path;
    int folder;
} Reading;

static int open_for_reading(const Reading *reading, const Entry *entry, const char *physical, struct stat *info)
{
    AUTO_SAVED_MODES(modes);
    const int file = file_open_regular_at(reading->folder, path_name(physical), O_RDONLY, info);
    if (file >= 0 || errno != EACCES || !reading->base ||
        entry_is(manifest_find(reading->base, entry->path), ENTRY_UNREADABLE))
        return file;
    mode_force_at(&modes, reading->folder, path_name(physical), physical, R_OK);
    return file_open_regular_at(reading->folder, path_name(physical), O_RDONLY, info);
}

/* Leaves the entry without content if it has vanished. */
static void read_entry(Reading *reading, Entry *entry)
{
    char *id = pool_alloc(CONTENT_ID_SIZE);
    POOL_SCOPE;
    const char *physical = tree_path(reading->tree, entry->path), *parent = path_parent(physical);
    if (!str_eq(parent, reading->folder_path.data)) {
        reading->folder_path.len = 0;
        buf_puts(&reading->folder_path, parent);
        fd_close(&reading->folder);
        reading->folder = folder_open_physical(parent);
    }
    const Entry *known = manifest_find(reading->known, entry->path);
    const char *target =
        entry->kind == ENTRY_LINK ? link_target_at(reading->folder, path_name(physical)) : NULL;
    struct stat info = {0};
    AUTO_FD file = entry->kind == ENTRY_FILE ? open_for_reading(reading, entry, physical, &info) : -1;
    const bool has_outgrown = info.st_size - entry->size > reading->tree->limit;
    entry->size = target ? (int64_t)strlen(target) : info.st_size;
    entry->content = id;
    if (target) {
        const Buf link = buf_of(target);
        intake_bytes(&reading->intake, &link, known ? known->content : NULL, id);
    } else if (file < 0 || has_outgrown ||
               !intake_file(&reading->intake, file, &entry->size, known ? known->content : NULL, id)) {
        const bool is_there = fstatat(reading->folder, path_name(physical), &info, AT_SYMLINK_NOFOLLOW) == 0;
        *entry = (Entry){entry->path, is_there ? NO_CONTENT : NULL, (uint64_t)file_modified_ns(&info),
                         .kind = has_outgrown ? ENTRY_TOO_LARGE : ENTRY_UNREADABLE};
    } else if (fstat(file, &info) != 0 || stamp_of(&info) != entry->stamp) {
        entry->stamp = 0;
    }
}

static void read_entries(Reading *reading, Manifest *manifest)
{
    size_t kept = 0;
    EACH (entry, manifest)
        reading->intake.total += entry->content ? 0 : entry->size;
    EACH (entry, manifest) {
        if (!entry->content && !intake_should_stop(&reading->intake))
            read_entry(reading, entry);
        if (entry->content)
            manifest->items[kept++] = *entry;
    }
    manifest->len = kept;
    fd_close(&reading->folder);
}

typedef enum { SAME, OTHER_STAMPS, OTHER_CONTENT } Likeness;

static Likeness likeness(const Manifest *a, const Manifest *b)
{
    Likeness result = a->len == b->len ? SAME : OTHER_CONTENT;
    for (size_t i = 0; i < a->len && result != OTHER_CONTENT; i++) {
        const Entry *x = &a->items[i], *y = &b->items[i];
        if (x->kind != y->kind || x->mode != y->mode || x->identity != y->identity ||
            x->modified_ns != y->modified_ns || path_order(x->path, y->path) ||
            (x->content != y->content && !str_eq(x->content, y->content)))
            result = OTHER_CONTENT;
        else if (x->stamp != y->stamp)
            result = entry_is_left_out(x) ? OTHER_CONTENT : OTHER_STAMPS;
    }
    return result;
}

static const char *take_manifest(Intake *intake, const Manifest *manifest)
{
    char *id = pool_alloc(CONTENT_ID_SIZE);
    POOL_SCOPE;
    const Buf text = manifest_print(manifest, PRINT_FOR_STORE);
    intake_manifest(intake, &text, id);
    return id;
}

bool tree_scan(Store *store, const Tree *tree, const Manifest *known, Manifest *found, Error *err)
{
    AUTO_SAVED_MODES(modes);
    if (!tree_walk(store, tree, known, known, &modes, found, err))
        return false;
    Reading reading = {tree, known, known, intake_open(store), buf_of(""), -1};
    read_entries(&reading, found);
    return intake_close(&reading.intake, err);
}

/* A tree without its top has a cache of its own, or it would push out that of the whole. */
static const char *cache_name(const Tree *tree)
{
    return tree->skips_top ? "outside" : tree->top;
}

static bool take_once(Store *store, const Tree *tree, const Manifest *base, Snapshot *snapshot, Error *err)
{
    const Snapshot latest = *latest_of(store, cache_name(tree));
    *snapshot = (Snapshot){0};
    AUTO_SAVED_MODES(modes);
    if (!tree_walk(store, tree, base, &latest.manifest, &modes, &snapshot->manifest, err))
        return false;
    Reading reading = {tree, base, &latest.manifest, intake_open(store), buf_of(""), -1};
    read_entries(&reading, &snapshot->manifest);
    const Likeness like = latest.id ? likeness(&snapshot->manifest, &latest.manifest) : OTHER_CONTENT;
    snapshot->id = like == OTHER_CONTENT ? take_manifest(&reading.intake, &snapshot->manifest) : latest.id;
    if (!intake_close(&reading.intake, err))
        return false;
    if (like != SAME && !store->is_dry_run)
        keep_as_latest(store, cache_name(tree), snapshot);
    return true;
}

/* A unit's parts are read one after another. They fit together if none has changed lately, or if a second look
 * finds them all the same. */
bool snapshot_take(Store *store, const Tree *tree, const Manifest *base, Snapshot *snapshot, Error *err)
{
    if (!take_once(store, tree, base, snapshot, err))
        return false;
    Changes recent = {0};
    EACH (entry, &snapshot->manifest)
        if (entry->kind == ENTRY_FILE && !entry->stamp)
            PUSH(&recent, (Change){entry->path, NULL, entry});
    const Units units = units_find(tree, VERSIONS(&snapshot->manifest), &recent);
    Units doubtful = {0};
    EACH (unit, &units)
        if (!unit->is_repository) /* git replaces each of its files in one step */
            PUSH(&doubtful, *unit);
    for (int looks = 1; doubtful.len > 0 && looks < MOST_LOOKS; looks++) {
        const Manifest earlier = snapshot->manifest;
        size_t still = 0;
        if (!take_once(store, tree, base, snapshot, err))
            return false;
        EACH (unit, &doubtful)
            if (unit_differs(unit, &earlier, &snapshot->manifest))
                doubtful.items[still++] = *unit;
        doubtful.len = still;
    }
    EACH (unit, &doubtful)
        vec_push(&snapshot->unsettled, unit->path);
    return true;
}

bool snapshot_save(Store *store, Snapshot *snapshot, Error *err)
{
    Intake intake = intake_open(store);
    snapshot->id = take_manifest(&intake, &snapshot->manifest);
    return intake_close(&intake, err);
}

static bool cut_into_blocks(Reader *reader, Intake *intake, Entry *entry, Error *err)
{
    const char *path = path_join(store_scratch(reader->store), "whole");
    char *id = pool_alloc(CONTENT_ID_SIZE);
    AUTO_FD file = file_open(path, O_RDWR, err);
    if (file < 0 || !content_write(reader, entry->content, file) || lseek(file, 0, SEEK_SET) != 0 ||
        !intake_file(intake, file, &entry->size, NULL, id))
        return reader->state == READER_OK ? fail_errno(err, "cannot write %s", path) : reader_fail(reader, err);
    entry->content = id;
    return true;
}

/* Format 1 noted no sizes, and kept a large file as one blob, under another id than it has now. */
static bool upgrade(Reader *reader, Manifest *manifest, Error *err)
{
    StrVec ids = {0}, sizes = {0};
    EACH (entry, manifest)
        vec_add(&ids, entry_has_content(entry) ? entry->content : NULL);
    if (!store_blob_sizes(reader->store, &ids, &sizes, err))
        return false;
    Intake intake = intake_open(reader->store);
    size_t at = 0;
    bool upgraded = true;
    EACH (entry, manifest) {
        const char *size = at < sizes.len ? str_after(sizes.items[at], strf("%s ", entry->content)) : NULL;
        if (size && str_to_number(size, INT64_MAX, &entry->size))
            at++;
        if (entry->size > (int64_t)BLOCK_SIZE)
            upgraded = upgraded && cut_into_blocks(reader, &intake, entry, err);
    }
    return intake_close(&intake, upgraded ? err : NULL) && upgraded;
}

bool snapshot_load(Store *store, const char *id, Snapshot *snapshot, Error *err)
{
    const Snapshot *latest = latest_of(store, store->latest_of ? store->latest_of : store->workspace);
    if (str_eq(latest->id, id)) {
        *snapshot = *latest;
        return true;
    }
    AUTO_READER reader = {0};
    Buf text;
    *snapshot = (Snapshot){.id = id};
    if (!reader_open(store, &reader, err))
        return false;
    if (!content_read(&reader, id, &text))
        return reader_fail(&reader, err);
    const int format = manifest_parse(&text, &snapshot->manifest);
    if (!format)
        return fail(err, "a checkpoint in %s is from a later version of sagent\nupdate sagent", store->folder);
    return format > 1 || upgrade(&reader, &snapshot->manifest, err);
}
