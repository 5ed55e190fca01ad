/* Carrying out a plan so that it can be undone, and so that a second try ends where the first would have.
 * The record goes first, and says what is planned. A later try takes the first one's work back out of what it
 * sees, plans from there, and writes only what is still missing. */
#include "sagent/checkpoint/rewrite.h"

#include "internal.h"
#include "sagent/base/text.h"

/* A path is gone for a moment while it changes kind, and a new folder gets its mode after its name. */
static bool is_half_done(const Change *planned, const Entry *present)
{
    if (present)
        return present->kind == ENTRY_FOLDER && entry_is(planned->after, ENTRY_FOLDER);
    return entry_is(planned->before, ENTRY_FOLDER) != entry_is(planned->after, ENTRY_FOLDER);
}

static void rewind_first_try(Rewrite *rewrite, const Manifest *before, const Manifest *planned)
{
    const Changes plan = manifest_compare(before, planned);
    Changes back = {0};
    StrVec blocked = {0};
    EACH (change, &plan) {
        const Entry *present = manifest_find(&rewrite->now.manifest, change->path);
        if (entries_equal(present, change->before))
            continue;
        if (entries_equal(present, change->after) || is_half_done(change, present))
            PUSH(&back, (Change){change->path, present, change->before});
        else
            rewrite->resumes_first_try = false;
    }
    const Changes possible = changes_possible(&rewrite->now.manifest, &back, before, &blocked);
    rewrite->resumes_first_try &= blocked.len == 0;
    rewrite->start = manifest_apply(&rewrite->now.manifest, &possible);
}

bool rewrite_begin(Store *store, Rewrite *rewrite, const Manifest *base, Error *err)
{
    const Checkpoint *record = &rewrite->record;
    const bool is_retry = record->id && record->after;
    Snapshot before, planned;
    if ((is_retry && (!snapshot_load(store, record->before, &before, err) ||
                      !snapshot_load(store, record->after, &planned, err))) ||
        !snapshot_take(store, &record->tree, base, &rewrite->now, err))
        return false;
    rewrite->start = rewrite->now.manifest;
    rewrite->resumes_first_try = is_retry;
    if (is_retry)
        rewind_first_try(rewrite, &before.manifest, &planned.manifest);
    return true;
}

/* The user has edited what the first try wrote, so its record is kept: only that has the original contents. */
static bool close_first_try(const Store *store, Checkpoint *record, Error *err)
{
    Checkpoint first = *record;
    first.ended_ms = clock_now_ms();
    first.summary = "was cut short";
    record->id = 0;
    return checkpoint_save(store, &first, err);
}

bool rewrite_record(Store *store, Rewrite *rewrite, const Changes *plan, Error *err)
{
    Checkpoint *record = &rewrite->record;
    Snapshot before = rewrite->now;
    if (rewrite->resumes_first_try)
        before = (Snapshot){.manifest = rewrite->start};
    Snapshot planned = {.manifest = manifest_apply(&rewrite->start, plan)};
    if ((!before.id && !snapshot_save(store, &before, err)) || !snapshot_save(store, &planned, err) ||
        (record->id && !rewrite->resumes_first_try && !close_first_try(store, record, err)))
        return false;
    record->before = before.id;
    record->after = planned.id;
    record->summary = changes_summary(plan);
    rewrite->plan = *plan;
    rewrite->missing = manifest_compare(&rewrite->now.manifest, &planned.manifest);
    return checkpoint_save(store, record, err);
}

/* Times are set for the whole plan, because a first try may have written a part of it. */
bool rewrite_write(Store *store, const Rewrite *rewrite, Error *err)
{
    const Manifest result = manifest_apply(&rewrite->start, &rewrite->plan);
    if (!changes_write(store, &rewrite->record.tree, &rewrite->now.manifest, &rewrite->missing, err))
        return false;
    changes_set_times(&rewrite->record.tree, &rewrite->plan, &result, rewrite->source);
    return true;
}

bool rewrite_without_space(Store *store, Rewrite *rewrite, const Changes *plan, const Manifest *after_run,
                           Error *err)
{
    const Manifest planned = manifest_apply(&rewrite->start, plan);
    const Changes missing = manifest_compare(&rewrite->now.manifest, &planned);
    StrVec unheld = {0};
    EACH (change, &missing)
        if (entry_has_content(change->before) &&
            !entries_equal(change->before, manifest_find(after_run, change->path)))
            vec_push(&unheld, path_spelled_out(change->path));
    if (unheld.len > 0)
        return fail(err,
                    "the store cannot be written, so it cannot keep what these hold now:%s\n"
                    "free some disk space, or name other paths after --",
                    text_list(&unheld));
    rewrite->plan = *plan;
    rewrite->missing = missing;
    return checkpoint_begin_linked_undo(store, &rewrite->record, err) && rewrite_write(store, rewrite, err) &&
           checkpoint_end_linked_undo(store, &rewrite->record, err);
}
