/* Putting a tree into the store. We read each file ourselves and feed it to one `git fast-import`,
 * because git would follow a link that had just taken a file's place. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <sha1.h>

#include "internal.h"
#include "sagent/hash.h"
#include "sagent/os.h"
#include "sagent/path.h"
#include "sagent/report.h"
#include "sagent/text.h"

enum { BLOB_ID_SIZE = 41, QUIET_MS = 1000 };

typedef struct {
    const Store *store;
    Child git;
    Buf pending;
    SHA1_CTX hash;
    int64_t done, total, reported_ms;
} Import;

static void flush(Import *import)
{
    child_send(&import->git, import->pending.data, import->pending.len);
    import->pending.len = 0;
}

static void begin_blob(Import *import, size_t size)
{
    const char *header = strf("blob %zu", size);
    SHA1Init(&import->hash);
    SHA1Update(&import->hash, (const uint8_t *)header, strlen(header) + 1);
    buf_printf(&import->pending, "blob\ndata %zu\n", size);
}

static void add_bytes(Import *import, const char *bytes, size_t len)
{
    SHA1Update(&import->hash, (const uint8_t *)bytes, len);
    buf_add(&import->pending, bytes, len);
    import->done += (int64_t)len;
    if (import->pending.len > 64 * KIB)
        flush(import);
    if (import->total > import->done && clock_ms() - import->reported_ms > QUIET_MS) {
        report_notice("recording a checkpoint: %s of %s", text_bytes(import->done), text_bytes(import->total));
        import->reported_ms = clock_ms() + QUIET_MS;
    }
}

static void import_content(Import *import, const Buf *content, char *id)
{
    begin_blob(import, content->len);
    add_bytes(import, buf_text(content), content->len);
    SHA1End(&import->hash, id);
}

/* The size goes first, so a file that shrinks meanwhile is padded. Its new stamp has it read again. */
static bool import_file(Import *import, int folder, const char *name, char *id)
{
    AUTO_FD fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat info;
    if (fd < 0 || fstat(fd, &info) != 0 || !S_ISREG(info.st_mode))
        return false;
    begin_blob(import, (size_t)info.st_size);
    for (size_t left = (size_t)info.st_size; left > 0;) {
        char chunk[64 * KIB];
        const size_t wanted = left < sizeof chunk ? left : sizeof chunk;
        const ssize_t got = read(fd, chunk, wanted);
        const size_t len = got > 0 ? (size_t)got : wanted;
        add_bytes(import, got > 0 ? chunk : memset(chunk, 0, len), len);
        left -= len;
    }
    SHA1End(&import->hash, id);
    return true;
}

static void import_entry(Import *import, const char *tree, Entry *entry)
{
    char *id = pool_alloc(BLOB_ID_SIZE);
    POOL_SCOPE;
    AUTO_FD folder = folder_open_physical(path_parent(path_join(tree, entry->path)));
    const char *target = entry->kind == ENTRY_LINK ? link_target_at(folder, path_name(entry->path)) : NULL;
    const Buf link = buf_of(target ? target : "");
    entry->blob = id;
    if (target)
        import_content(import, &link, id);
    else if (entry->kind != ENTRY_FILE || !import_file(import, folder, path_name(entry->path), id))
        *entry = (Entry){entry->path, "-", .kind = ENTRY_LEFT_OUT};
}

static bool import_start(const Store *store, Import *import, Error *err)
{
    *import =
        (Import){.store = store,
                 .git = plain_git(store_git_folder(store), "fast-import", "--quiet", "--depth=0", "--done"),
                 .pending = buf_of(""),
                 .reported_ms = clock_ms()};
    import->git.keeps_input_open = true;
    return program_find("git") ? child_start(&import->git, err)
                               : fail(err, "git is not installed\ninstall it, or set SAGENT_CHECKPOINT=0");
}

static bool import_finish(Import *import, Error *err)
{
    buf_puts(&import->pending, "done\n");
    flush(import);
    child_dismiss(&import->git, 0);
    if (child_finish(&import->git, NULL))
        return true;
    store_mend(import->store); /* or what it did write would keep the disk full */
    return fail(err, "git could not write to the store: %s\nfree some disk space",
                text_excerpt(str_before(buf_text(&import->git.err), "\n")));
}

bool blob_write(const Store *store, const Buf *content, const char **blob, Error *err)
{
    Import import;
    char *id = pool_alloc(BLOB_ID_SIZE);
    *blob = id;
    if (!import_start(store, &import, err))
        return false;
    import_content(&import, content, id);
    return import_finish(&import, err);
}

static const char *blob_id_of(const Buf *content)
{
    SHA1_CTX hash;
    const char *header = strf("blob %zu", content->len);
    SHA1Init(&hash);
    SHA1Update(&hash, (const uint8_t *)header, strlen(header) + 1);
    SHA1Update(&hash, (const uint8_t *)buf_text(content), content->len);
    return SHA1End(&hash, pool_alloc(BLOB_ID_SIZE));
}

static const char *latest_path(const Store *store, const char *tree)
{
    return strf("%s/" LATEST_FOLDER "/%s", store->folder, hash_short(tree));
}

bool snapshot_take(const Store *store, const char *tree, const Manifest *base, Snapshot *snapshot, Error *err)
{
    Buf latest = {0};
    Manifest known = {0};
    if (!file_read(latest_path(store, tree), SIZE_MAX, &latest, NULL) || !manifest_parse(&latest, &known))
        known.len = 0;
    if (!tree_walk(tree, base, &known, &snapshot->manifest, err))
        return false;
    int64_t unread_bytes = 0;
    bool any_unread = false;
    EACH (entry, &snapshot->manifest) {
        any_unread |= !entry->blob;
        unread_bytes += entry->blob ? 0 : entry->size;
    }
    Buf text = any_unread ? buf_of("") : manifest_print(&snapshot->manifest);
    if (!any_unread && buf_equal(&text, &latest)) {
        snapshot->id = blob_id_of(&text);
        return true;
    }
    Import import;
    if (!import_start(store, &import, err))
        return false;
    import.total = unread_bytes;
    EACH (entry, &snapshot->manifest)
        if (!entry->blob)
            import_entry(&import, tree, entry);
    text = manifest_print(&snapshot->manifest);
    char *id = pool_alloc(BLOB_ID_SIZE);
    import_content(&import, &text, id);
    snapshot->id = id;
    return import_finish(&import, err) && file_write(latest_path(store, tree), &text, 0600, err);
}

bool snapshot_load(const Store *store, const char *id, Snapshot *snapshot, Error *err)
{
    Buf text = {0};
    snapshot->id = id;
    if (!file_read(latest_path(store, store->workspace), SIZE_MAX, &text, NULL) ||
        !str_eq(blob_id_of(&text), id))
        if (!blob_read(store, id, &text, err))
            return false;
    return manifest_parse(&text, &snapshot->manifest) ||
           fail(err, "the checkpoint in %s is damaged, or from a later version", store->folder);
}
