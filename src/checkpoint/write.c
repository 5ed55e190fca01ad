/* Writing changes into a tree that the agent could write. Every step goes through open folders, follows no
 * link, and is safe to repeat. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/checkpoint/rewrite.h"
#include "sagent/sys/signals.h"

typedef struct {
    Store *store;
    const Tree *tree;
    Reader reader;
    StrVec failures;
    bool is_full;
    Units units;
    bool *is_begun; /* for each of them */
} Writer;

static bool stage(Writer *writer, int folder, const char *staged, const Entry *entry)
{
    Buf target;
    unlinkat(folder, staged, 0);
    if (entry->kind == ENTRY_LINK) {
        if (!content_read(&writer->reader, entry->content, &target) ||
            symlinkat(target.data, folder, staged) != 0)
            return false;
        user_chown(folder, staged);
        return true;
    }
    AUTO_FD file = openat(folder, staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    user_chown(folder, staged);
    if (file >= 0 && content_write(&writer->reader, entry->content, file) &&
        fchmod(file, entry->mode & 0777) == 0)
        return true;
    const int code = errno;
    unlinkat(folder, staged, 0);
    errno = code;
    return false;
}

static bool make_folder(int folder, const char *name, const Entry *entry)
{
    struct stat info;
    if (mkdirat(folder, name, (mode_t)entry->mode) == 0)
        user_chown(folder, name);
    else if (errno != EEXIST || fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
             !S_ISDIR(info.st_mode))
        return false;
    return fchmodat(folder, name, (mode_t)entry->mode, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool write_path(Writer *writer, const Change *change, const char *physical)
{
    AUTO_SAVED_MODES(modes);
    const char *name = path_name(physical), *staged = store_staging_name(writer->store);
    const Entry *after = change->after;
    AUTO_FD folder = folder_force_open(&modes, path_parent(physical), W_OK);
    if (folder < 0)
        return !after && errno == ENOENT;
    if (entry_is(after, ENTRY_FOLDER) && !entry_has_content(change->before))
        return make_folder(folder, name, after);
    const Held held = held_in_store(&writer->reader, change->before);
    const Replacement replacement =
        entry_has_content(after) ? (Replacement){staged, after->content, after->identity} : (Replacement){0};
    if (replacement.name && !stage(writer, folder, staged, after))
        return false;
    const size_t folder_modes = modes.taken.len;
    if (entry_is(change->before, ENTRY_FILE))
        mode_force_at(&modes, folder, name, physical, replacement.inode ? R_OK | W_OK : R_OK);
    if (!path_replace(folder, name, held, &replacement))
        return false;
    modes.taken.len = folder_modes; /* the old file is gone, so its mode needs no restoring */
    return !entry_is(after, ENTRY_FOLDER) || make_folder(folder, name, after);
}

/* Gives 0, or an errno. */
static int write_change(Writer *writer, const Change *change)
{
    POOL_SCOPE;
    const char *physical = tree_path(writer->tree, change->path);
    if (path_within(change->path, OUTSIDE_BRANCHES))
        return branch_write(writer->tree, change) ? 0 : EBUSY;
    return !physical ? ENOENT : write_path(writer, change, physical) ? 0 : errno ? errno : EIO;
}

static void attempt(Writer *writer, const Change *change)
{
    /* A signal waits for the end of a unit that has been begun. */
    const Unit *unit = units_around(&writer->units, change->path);
    bool *is_begun = unit ? &writer->is_begun[unit - writer->units.items] : &(bool){false};
    if ((signals_stop() && !*is_begun) || writer->is_full)
        return;
    *is_begun = true;
    const bool was_broken = writer->reader.state == READER_BROKEN;
    writer->reader.state = was_broken ? READER_BROKEN : READER_OK;
    const int code = write_change(writer, change);
    /* A folder in which something has appeared since simply stays. */
    if (!code ||
        (!change->after && entry_is(change->before, ENTRY_FOLDER) && (code == ENOTEMPTY || code == EEXIST)))
        return;
    if (code == EEXIST)
        store_forget_stamps(writer->store); /* a stamp may have hidden the change */
    writer->is_full = code == ENOSPC || code == EDQUOT;
    vec_push(&writer->failures, strf("%s: %s", path_spelled_out(change->path),
                                     writer->reader.state != READER_OK
                                         ? "the store is damaged, and has lost content that this needs"
                                     : code == EEXIST ? "it has just changed"
                                                      : strerror(code)));
}

/* Removals come first, to make way. git's objects sort before its refs, so no ref leads to nothing if the work
 * is cut short. */
typedef enum { REMOVE, WRITE, MOVE_BRANCHES, PHASE_COUNT } Phase;

static Phase phase_of(const Change *change)
{
    return !change->after ? REMOVE : change->after->kind == ENTRY_BRANCH ? MOVE_BRANCHES : WRITE;
}

bool changes_write(Store *store, const Tree *tree, const Manifest *now, const Changes *changes, Error *err)
{
    const Manifest result = manifest_apply(now, changes);
    Writer writer = {.store = store, .tree = tree};
    writer.units = units_find(tree, VERSIONS(now, &result), changes);
    writer.is_begun = pool_alloc(writer.units.len + 1);
    if (!reader_open(store, &writer.reader, err))
        return false;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        for (size_t i = 0; i < changes->len; i++) {
            const Change *change = &changes->items[phase == REMOVE ? changes->len - 1 - i : i];
            if (phase_of(change) == phase)
                attempt(&writer, change);
        }
    }
    reader_close(&writer.reader);
    if (signals_stop())
        return fail(err, "interrupted");
    return writer.failures.len == 0 ||
           fail(err, "some paths could not be written:%s\n%s, then run this again", text_list(&writer.failures),
                writer.is_full ? "free some disk space" : "see to those");
}
