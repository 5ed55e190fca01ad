/* A patch between two snapshots: both sides are written out, and git compares the folders. */
#include <fcntl.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/path.h"
#include "sagent/rewrite.h"
#include "sagent/text.h"

#define LARGEST_COMPARED ((int64_t)32 << 20) /* git holds both sides in memory */

/* Why a change has no patch, or NULL. */
static const char *why_no_patch(const Change *change)
{
    const Entry *const sides[] = {change->after, change->before};
    EACH_IN_ARRAY (side, sides) {
        if (entry_is_left_out(*side))
            return strf("not in the checkpoint: %s", entry_why_left_out(*side));
        if (entry_has_content(*side) && (*side)->size > LARGEST_COMPARED)
            return strf("too large to compare: %s", text_bytes((*side)->size));
    }
    return NULL;
}

static bool write_entry(Reader *reader, const char *side, const Entry *entry)
{
    POOL_SCOPE;
    const char *path = path_join(side, entry->path);
    Buf target;
    AUTO_FD folder = folder_open_physical(path_parent(path));
    if (entry->kind == ENTRY_LINK)
        return content_read(reader, entry->content, &target) &&
               symlinkat(target.data, folder, path_name(path)) == 0;
    AUTO_FD file =
        openat(folder, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600 | (entry->mode & 0100));
    user_chown(folder, path_name(path));
    return file >= 0 && content_write(reader, entry->content, file);
}

/* Every folder is made before any link, so that none is made through one. */
static bool write_side(Reader *reader, const char *side, const Manifest *entries, Error *err)
{
    if (!folder_make(side, err))
        return false;
    EACH (entry, entries)
        if (!folder_make(path_parent(path_join(side, entry->path)), err))
            return false;
    EACH (entry, entries)
        if (!write_entry(reader, side, entry))
            return reader->state == READER_OK ? fail_errno(err, "cannot write to %s", side)
                                              : reader_fail(reader, err);
    return true;
}

bool changes_diff_into(Store *store, const Changes *changes, DiffForm form, int *file, StrVec *notes,
                       Error *err)
{
    Manifest before = {0}, after = {0};
    EACH (change, changes) {
        const char *reason = path_in_git(change->path) ? "" : why_no_patch(change);
        if (reason && *reason)
            vec_push(notes, strf("%s %s (%s)", change_verb(change), change->path, reason));
        if (!reason && entry_has_content(change->before))
            PUSH(&before, *change->before);
        if (!reason && entry_has_content(change->after))
            PUSH(&after, *change->after);
    }
    const char *scratch = store_scratch(store);
    Child diff =
        git_plain(NULL, "diff", "--no-index", "--no-prefix", "--no-renames", "--no-ext-diff", "--no-textconv");
    vec_add(&diff.argv, form == DIFF_NUMBERS ? "--numstat" : NULL, "-z"); /* -z only after --numstat */
    vec_add(&diff.argv, "a", "b");
    diff.folder = scratch;
    diff.output_file = path_join(scratch, "output");
    diff.is_cleanup = false;
    AUTO_READER reader = {0};
    if (!reader_open(store, &reader, err) || !write_side(&reader, path_join(scratch, "a"), &before, err) ||
        !write_side(&reader, path_join(scratch, "b"), &after, err) ||
        !(child_run(&diff, err) || (diff.status == 1 && diff.err.len == 0)))
        return false;
    *file = file_open(diff.output_file, O_RDONLY, err);
    return *file >= 0;
}
