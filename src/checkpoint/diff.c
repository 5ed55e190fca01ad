/* A patch between two snapshots: both sides are written out, and git compares the folders. */
#include <fcntl.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/checkpoint/rewrite.h"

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

bool changes_diff_into(Store *store, const Changes *changes, DiffForm form, int *file, StrVec *notes,
                       Error *err)
{
    Manifest before = {0}, after = {0};
    const bool is_of_workspace = changes->len > 0 && *changes->items[changes->len - 1].path != '/';
    EACH (change, changes) {
        const char *reason = path_in_git(change->path) ? "" : why_no_patch(change);
        if (!reason && *change->path == '/' && is_of_workspace)
            reason =
                change_is_implied(changes, change) ? "" : "outside the workspace; name it after -- to see it";
        if (reason && *reason)
            vec_push(notes, strf("%s %s (%s)", change_verb(change), path_spelled_out(change->path), reason));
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
    if (!reader_open(store, &reader, err) ||
        !entries_write_out(&reader, path_join(scratch, "a"), &before, 0, err) ||
        !entries_write_out(&reader, path_join(scratch, "b"), &after, 0, err) ||
        !(child_run(&diff, err) || (diff.status == 1 && diff.err.len == 0)))
        return false;
    *file = file_open(diff.output_file, O_RDONLY, err);
    return *file >= 0;
}
