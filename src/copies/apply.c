/* Applying a copy: take snapshots, plan, write, and only then advance the copy's base. Each step is safe to
 * repeat. */
#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/signals.h"

static bool merge_files(Store *store, MergeInput input, Merge *merge, Error *err)
{
    TextTools tools;
    if (!text_tools_open(store, &tools, err))
        return false;
    input.merge_text = text_merge;
    input.context = &tools;
    *merge = merge_plan(&input);
    return text_tools_close(&tools, err);
}

static StrVec outward_links(const ApplyRequest *request, const Changes *changes)
{
    StrVec links = {0};
    const char *top = copy_top(request->copy);
    EACH (change, changes)
        if (entry_is(change->after, ENTRY_LINK) && *change->path != '/' &&
            !path_within_any(path_resolve(path_join(top, change->path)).physical,
                             STRINGS(top, request->workspace.top)))
            vec_push(&links, change->path);
    vec_sort(&links);
    return links;
}

const Checkpoint *copy_unfinished_apply(const Checkpoints *all, const Copy *copy)
{
    const Checkpoint *last = NULL;
    EACH (checkpoint, all)
        if (str_eq(checkpoint->copy_id, copy->id))
            last = checkpoint;
    return last && str_eq(last->what, BY_APPLY) && !last->ended_ms ? last : NULL;
}

static bool start_record(Applying *job, Error *err)
{
    const ApplyRequest *request = job->request;
    const Copy *copy = request->copy;
    const Checkpoints all = checkpoints_list(job->store);
    const Checkpoint *first = copy_unfinished_apply(&all, copy);
    Checkpoint *record = &job->rewrite.record;
    *record = first ? *first
                    : (Checkpoint){.what = BY_APPLY,
                                   .paths = request->only,
                                   .copy = copy->name,
                                   .copy_id = copy->id,
                                   .copy_base = copy->base,
                                   .with_commits = request->with_commits};
    record->tree = request->workspace;
    if (first && first->with_commits && first->after) /* an earlier release planned it in another way */
        return fail(err, "an apply of this copy was cut short\ntake it back with `sagent changes undo %lld`",
                    (long long)first->id);
    if (record->with_commits == request->with_commits &&
        str_eq(strings_join(record->paths.items, "\n"), strings_join(request->only.items, "\n")))
        return true;
    return fail(
        err,
        "another apply of this copy was cut short\nfinish it with `sagent changes apply %s%s%s%s`, or take it back with `sagent changes undo %lld`",
        record->with_commits ? "--commits " : "", copy->name, record->paths.len > 0 ? " -- " : "",
        shell_join(record->paths.items), (long long)record->id);
}

static bool take_snapshots(Applying *job, Error *err)
{
    const ApplyRequest *request = job->request;
    Copy copy = *request->copy;
    copy.base = job->rewrite.record.copy_base;
    if (!copy_load(job->store, &copy, &request->workspace, &job->base, &job->theirs, err))
        return false;
    job->by_copy = manifest_compare(&job->base.manifest, &job->theirs.manifest);
    if (request->only.len == 0)
        history_fetch(job->store, request, &job->base.manifest, &job->theirs.manifest, &job->history,
                      &job->applied->git_problem);
    if (signals_stop())
        return fail(err, "interrupted");
    if (request->with_commits && (!job->history.objects_fetched || !job->history.head))
        return fail(err, "--commits cannot be done: %s\nleave it out to take the files",
                    job->applied->git_problem.cause ? job->applied->git_problem.cause
                                                    : "the copy has no commits of this folder's repository");
    Rewrite *rewrite = &job->rewrite;
    Snapshot before;
    rewrite->source = (Source){&job->theirs.manifest, copy.made_ms};
    if (!rewrite_begin(job->store, rewrite, &job->base.manifest, err))
        return false;
    if (!request->with_commits || !rewrite->record.id)
        return true;
    /* What git wrote in the first try is in no plan, so this one plans from the checkpoint. */
    if (!snapshot_load(job->store, rewrite->record.before, &before, err))
        return false;
    rewrite->start = before.manifest;
    return true;
}

static StrVec ignored_on_both_sides(const Applying *job)
{
    StrVec paths = {0};
    EACH (change, &job->by_copy) {
        const Entry *ours = manifest_find(&job->rewrite.start, change->path);
        if (entry_is(ours, ENTRY_FILE) && !entries_equal(ours, change->before) && !path_in_git(change->path))
            vec_push(&paths, change->path);
    }
    return tree_ignored(&job->request->workspace, &paths);
}

static bool plan(Applying *job, Error *err)
{
    const ApplyRequest *request = job->request;
    const Manifest *base = &job->base.manifest, *theirs = &job->theirs.manifest, *ours = &job->rewrite.start;
    Merge *merge = &job->applied->merge;
    MergeInput input = {request->copy->name,
                        copy_top(request->copy),
                        base,
                        theirs,
                        ours,
                        request->only,
                        request->git_reads,
                        .outward_links = outward_links(request, &job->by_copy),
                        .hidden = request->copy->hidden,
                        .ignored = ignored_on_both_sides(job),
                        .units = units_find(&request->workspace, VERSIONS(base, theirs, ours), &job->by_copy)};
    units_note_open(&request->workspace, ours, &input.units);
    if (request->with_commits && !job->rewrite.record.id &&
        !(merge_files(job->store, input, merge, err) && commits_foresee(job, &input, err)))
        return false;
    input.by_git = job->rewrite.record.by_git;
    return merge_files(job->store, input, merge, err);
}

static bool write_files(Applying *job, Error *err)
{
    Changes *changes = &job->applied->merge.changes;
    const Changes large_files = history_large_files(job);
    job->applied->summary = changes_summary(changes);
    EACH (change, &large_files)
        PUSH(changes, *change);
    changes_sort(changes);
    return rewrite_record(job->store, &job->rewrite, changes, err) &&
           rewrite_write(job->store, &job->rewrite, err);
}

/* Only what was carried over joins the base, so that a later apply finds the rest again. */
static bool advance_base(Applying *job, Error *err)
{
    StrVec blocked = {0};
    const Changes carried =
        changes_possible(&job->base.manifest, &job->applied->merge.carried, &job->theirs.manifest, &blocked);
    Snapshot base = {.manifest = manifest_apply(&job->base.manifest, &carried)};
    Copy copy = *job->request->copy;
    if (!snapshot_save(job->store, &base, err))
        return false;
    copy.base = base.id;
    return copy_save(&copy, err);
}

static void bring_refs(Applying *job)
{
    const ApplyRequest *request = job->request;
    Applied *applied = job->applied;
    const Tree tree = copy_tree(request->copy, &request->workspace);
    if (job->history.objects_fetched)
        job->history.objects_fetched =
            history_make_refs(request, &job->history, !request->with_commits || applied->merge_is_open,
                              &applied->refs, &applied->git_problem);
    if (request->only.len == 0)
        history_list_withheld(&tree, &job->by_copy, &job->history, &applied->merge);
}

bool copy_apply(Store *store, const ApplyRequest *request, Applied *applied, Error *err)
{
    Applying job = {store, request, .applied = applied};
    *applied = (Applied){0};
    if (!start_record(&job, err) || !take_snapshots(&job, err) || !plan(&job, err) ||
        !(request->with_commits ? commits_merge : write_files)(&job, err))
        return false;
    bring_refs(&job);
    const Merge *merge = &applied->merge;
    applied->copy_stays =
        request->is_in_use ||
        request->only.len + merge->withheld.len + merge->not_covered.len + merge->left.len > 0;
    applied->record = job.rewrite.record;
    return advance_base(&job, err) && (applied->copy_stays || copy_retire(store, request->copy, err));
}
