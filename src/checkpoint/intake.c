/* Putting content into the store. We read each file ourselves, because git would follow a link that had just
 * taken a file's place. Small contents go to one `git fast-import`. The blocks of large ones are plain files:
 * they cost no compression, can share the disk with the original, and are stored once however
 * often it grows. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/clone.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"

enum { QUIET_MS = 1000, ENTRIES_PER_PIECE = 1024 };

SHA1_CTX blob_hash(size_t size)
{
    SHA1_CTX hash;
    char header[32];
    SHA1Init(&hash);
    SHA1Update(&hash, (const uint8_t *)header, (size_t)snprintf(header, sizeof header, "blob %zu", size) + 1);
    return hash;
}

static void blob_id(const char *bytes, size_t len, char *id)
{
    SHA1_CTX hash = blob_hash(len);
    SHA1Update(&hash, (const uint8_t *)bytes, len);
    SHA1End(&hash, id);
}

Intake intake_open(Store *store)
{
    Intake intake = {
        .pending = buf_of(""), .block = buf_of(""), .new_blocks = buf_of(""), .reported_ms = clock_ms()};
    if (store && !store->is_dry_run) {
        intake.store = store;
        intake.git = store_git(store, "fast-import", "--quiet", "--depth=0", "--done");
        intake.git.keeps_input_open = true;
    }
    return intake;
}

bool intake_should_stop(Intake *intake)
{
    if (intake->store && !intake->store->is_closing && signals_stop())
        intake->failure = EINTR;
    return intake->failure || (intake->git_started && child_poll(&intake->git));
}

static void flush(Intake *intake)
{
    if (!intake->git_started && !child_start(&intake->git, NULL))
        intake->failure = errno;
    intake->git_started = true;
    child_send(&intake->git, intake->pending.data, intake->pending.len);
    intake->pending.len = 0;
}

static void note_progress(Intake *intake, size_t len)
{
    intake->done += (int64_t)len;
    if (intake->total > intake->done && intake->store && !intake->store->is_for_step &&
        clock_ms() - intake->reported_ms > QUIET_MS) {
        report_notice("recording a checkpoint: %s of %s", text_bytes(intake->done), text_bytes(intake->total));
        intake->reported_ms = clock_ms() + QUIET_MS;
    }
}

/* The file may have changed since it was read, so the clone is compared. */
static bool clone_block(int from, int64_t offset, const char *bytes, size_t len, int to)
{
    POOL_SCOPE;
    Buf cloned = {0};
    return from >= 0 && fd_clone_part(from, offset, len, to) && fd_read(to, len, &cloned) &&
           cloned.len == len && memcmp(cloned.data, bytes, len) == 0;
}

static bool write_block(Intake *intake, const char *id, const char *bytes, size_t len, int from, int64_t offset)
{
    const char *blocks = store_path(intake->store, BLOCKS_FOLDER);
    const char *path = path_join(blocks, id), *temporary = path_join(blocks, UNFINISHED_BLOCK);
    struct stat info;
    if (stat(path, &info) == 0 && (size_t)info.st_size == len)
        return true;
    AUTO_FD file = file_open(temporary, O_RDWR | O_TRUNC, NULL);
    if (file < 0 ||
        !(clone_block(from, offset, bytes, len, file) ||
          (ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0 && fd_append_sparse(file, bytes, len))))
        return false;
    intake->store->bytes_added += (int64_t)len;
    buf_add(&intake->new_blocks, path, strlen(path) + 1);
    return rename(temporary, path) == 0;
}

static void take_blob(Intake *intake, const char *bytes, size_t len, const char *known, char *id)
{
    blob_id(bytes, len, id);
    if (!intake->store || str_eq(id, known))
        return;
    if (intake->store->is_for_step) {
        POOL_SCOPE;
        const size_t to_sync =
            intake->new_blocks.len; /* no checkpoint rests on it, so it need not be durable */
        if (!write_block(intake, id, bytes, len, -1, 0))
            intake->failure = errno;
        intake->new_blocks.len = to_sync;
        return;
    }
    buf_printf(&intake->pending, "blob\ndata %zu\n", len);
    buf_add(&intake->pending, bytes, len);
    if (intake->pending.len > 64 * KIB)
        flush(intake);
}

static void take_list(Intake *intake, const Buf *list, const char *known, char *id)
{
    id[0] = '+';
    take_blob(intake, buf_text(list), list->len, known ? str_after(known, "+") : NULL, id + 1);
}

/* `from` is the file that it was read from, or -1. */
static void take_block(Intake *intake, const char *bytes, size_t len, int from, int64_t offset, Buf *list)
{
    POOL_SCOPE;
    char id[CONTENT_ID_SIZE] = NO_CONTENT;
    const bool is_zero = bytes_are_zero(bytes, len);
    if (!is_zero)
        blob_id(bytes, len, id);
    if (!is_zero && intake->store && !write_block(intake, id, bytes, len, from, offset))
        intake->failure = errno;
    buf_printf(list, "%c %s %zu\n", is_zero ? PIECE_OF_ZEROS : PIECE_IN_BLOCKS, id, len);
}

void intake_bytes(Intake *intake, const Buf *bytes, const char *known, char *id)
{
    if (bytes->len <= BLOCK_SIZE) {
        take_blob(intake, buf_text(bytes), bytes->len, known, id);
        return;
    }
    Buf list = buf_of("");
    for (size_t at = 0; at < bytes->len; at += BLOCK_SIZE)
        take_block(intake, bytes->data + at, bytes->len - at < BLOCK_SIZE ? bytes->len - at : BLOCK_SIZE, -1, 0,
                   &list);
    take_list(intake, &list, known, id);
}

static bool read_block(Intake *intake, int fd, int64_t left)
{
    const size_t wanted = left < (int64_t)BLOCK_SIZE ? (size_t)left : BLOCK_SIZE;
    intake->block.len = 0;
    buf_reserve(&intake->block, wanted);
    const ssize_t got = fd_read_full(fd, intake->block.data, wanted);
    intake->block.len = got > 0 ? (size_t)got : 0;
    note_progress(intake, intake->block.len);
    return got >= 0;
}

bool intake_file(Intake *intake, int fd, int64_t *size, const char *known, char *id)
{
    const int64_t most = *size;
    if (!read_block(intake, fd, most))
        return false;
    *size = (int64_t)intake->block.len;
    if (most <= (int64_t)BLOCK_SIZE || intake->block.len < BLOCK_SIZE) {
        take_blob(intake, intake->block.data, intake->block.len, known, id);
        return true;
    }
    Buf list = buf_of("");
    for (*size = 0; intake->block.len > 0 && !intake_should_stop(intake);) {
        take_block(intake, intake->block.data, intake->block.len, fd, *size, &list);
        *size += (int64_t)intake->block.len;
        if (!read_block(intake, fd, most - *size))
            return false;
    }
    take_list(intake, &list, known, id);
    return true;
}

/* Decided by a hash of the end of the entry's path, so that pieces keep their bounds from one snapshot to the
 * next, and most are stored only once. */
static bool ends_piece(const char *record, size_t len)
{
    uint32_t hash = 0;
    for (size_t i = len > 24 ? len - 24 : 0; i < len; i++)
        hash = (hash ^ (uint8_t)record[i]) * 16777619U;
    return (hash >> 12) % ENTRIES_PER_PIECE == 0;
}

void intake_manifest(Intake *intake, const Buf *text, char *id)
{
    Buf list = buf_of("");
    for (size_t start = 0, at = 0; at < text->len;) {
        const size_t len = strlen(text->data + at);
        const bool is_last = ends_piece(text->data + at, len) || at - start > BLOCK_SIZE / 2;
        at = at + len < text->len ? at + len + 1 : text->len;
        if (is_last || at == text->len) {
            take_blob(intake, text->data + start, at - start, NULL, id);
            buf_printf(&list, "%c %s %zu\n", PIECE_IN_GIT, id, at - start);
            start = at;
        }
    }
    take_list(intake, &list, NULL, id);
}

/* Later checkpoints trust any block that exists, so after a failure the new ones are removed. */
static void sync_new_blocks(Intake *intake)
{
    const StrVec paths = buf_split_nul(&intake->new_blocks);
    EACH (path, &paths) {
        AUTO_FD file = open(*path, O_RDONLY | O_CLOEXEC);
        if (!intake->failure && fsync(file) != 0)
            intake->failure = errno;
    }
    for (size_t i = 0; intake->failure && i < paths.len; i++)
        unlink(paths.items[i]);
}

static bool finish_git(Intake *intake, Error *err)
{
    if (!intake->git_started && intake->pending.len == 0)
        return true;
    if (!intake->failure) {
        buf_puts(&intake->pending, "done\n");
        flush(intake);
    }
    if (!intake->git_started)
        return true;
    child_close_input(&intake->git, 0);
    if (intake->failure)
        child_kill(&intake->git);
    if (child_finish(&intake->git, NULL))
        return true;
    return program_find("git") ? fail(err, "git could not write to the store: %s\nfree some disk space",
                                      text_excerpt(str_before(buf_text(&intake->git.err), "\n")))
                               : fail(err, "git is not installed\ninstall it, or set SAGENT_CHECKPOINT=0");
}

bool intake_close(Intake *intake, Error *err)
{
    if (!intake->store)
        return true;
    intake->store->has_grown |= intake->git_started || intake->pending.len > 0;
    const int failure = intake->failure;
    const bool git_is_done = finish_git(intake, err);
    if (!git_is_done && !failure)
        intake->failure = EIO;
    sync_new_blocks(intake);
    if (!intake->failure)
        return true;
    store_repair(intake->store); /* or what was written would keep the disk full */
    errno = intake->failure;
    return (git_is_done || failure) &&
           fail_errno(err, "cannot write to the store in %s", intake->store->folder);
}

const char *content_id_of(const Buf *bytes)
{
    Intake intake = intake_open(NULL);
    char *id = pool_alloc(CONTENT_ID_SIZE);
    intake_bytes(&intake, bytes, NULL, id);
    return id;
}

const char *content_id_at(int folder, const char *name)
{
    const char *target = link_target_at(folder, name);
    if (target) {
        const Buf bytes = buf_of(target);
        return content_id_of(&bytes);
    }
    char *id = pool_alloc(CONTENT_ID_SIZE);
    POOL_SCOPE;
    struct stat info;
    AUTO_FD file = file_open_regular_at(folder, name, O_RDONLY, &info);
    Intake intake = intake_open(NULL);
    int64_t size = file >= 0 ? info.st_size : 0;
    return file >= 0 && intake_file(&intake, file, &size, NULL, id) ? id : NULL;
}
