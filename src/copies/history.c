/* Fetching a copy's commits into the workspace's repository. The agent could write the copy's configuration
 * and hooks, so git reads it through a view. Any other change to its git data keeps the copy from being
 * retired. */
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/guard/guard.h"

enum { TIMEOUT_MS = 60000 /* a FIFO can stand in for any file */, MOST_NUMBERED = 100, DEEPEST = 50 };

#define ALTERNATES "objects/info/alternates"
#define LARGE_FILES "lfs/objects"

/* A git folder as the manifest calls it. */
static const char *manifest_name(const Tree *copy, const char *physical)
{
    return copy->outside_git ? path_join(OUTSIDE_GIT, path_below(physical, copy->outside_git))
                             : path_below(physical, copy->top);
}

static bool has_link(int folder, const char *name, int depth)
{
    POOL_SCOPE;
    AUTO_FD inner = folder_open_at(folder, name);
    const FolderEntries entries = inner >= 0 ? folder_entries(inner) : (FolderEntries){0};
    EACH (entry, &entries)
        if (entry->is_link ||
            (entry->is_folder && (depth > DEEPEST || has_link(inner, entry->name, depth + 1))))
            return true;
    return false;
}

bool history_open(const Tree *copy, const Manifest *base, const Manifest *now, GitView *view, Error *err)
{
    const Checkout *checkout = &copy->checkout;
    const char *alternates = path_join(manifest_name(copy, checkout->common), ALTERNATES);
    const Entry *listed = manifest_find(now, alternates);
    bool points_elsewhere =
        file_exists(path_join(checkout->common, ALTERNATES)) &&
        !(entry_is(listed, ENTRY_FILE) && entries_equal(listed, manifest_find(base, alternates)));
    EACH_STRING (path, STRINGS(checkout->own, checkout->common)) {
        AUTO_FD folder = folder_open_physical(*path);
        EACH_STRING (part, STRINGS("objects", "refs", "reftable", "logs"))
            points_elsewhere |= folder < 0 || link_target_at(folder, *part) || has_link(folder, *part, 0);
    }
    return points_elsewhere ? fail(err, "the copy's .git leads to another repository")
                            : view_open(checkout, VIEW_HISTORY, view, err);
}

static bool lines_of(Child git, StrVec *lines, Error *err)
{
    git.timeout_ms = TIMEOUT_MS;
    git.is_cleanup = false;
    const bool ran = child_run(&git, err);
    vec_extend(lines, str_split(buf_text(&git.out), "\n").items);
    return ran;
}

bool history_refs(const GitView *view, StrVec *refs, Error *err)
{
    StrVec head = {0}, listed = {0}, stashes = {0};
    Child list = view_git(view, "for-each-ref", "--format=%(objectname) %(refname) %(symref)");
    list.timeout_ms = TIMEOUT_MS;
    if (!child_run(&list, err))
        return false;
    if (list.err.len > 0) /* git passes over a ref that it cannot read */
        return fail(err, "git: %s", str_before(buf_text(&list.err), "\n"));
    listed = str_split(buf_text(&list.out), "\n");
    if (lines_of(view_git(view, "rev-parse", "--verify", "--quiet", "HEAD"), &head, NULL) && head.len > 0)
        vec_push(refs, strf("%s HEAD", head.items[0]));
    EACH (line, &listed) {
        if (str_ends(*line, " refs/stash ") &&
            !lines_of(view_git(view, "rev-list", "--walk-reflogs", "refs/stash", "--"), &stashes, err))
            return false;
        vec_add(refs, str_ends(*line, " ") ? str_trim(*line) : NULL); /* a symbolic ref holds nothing itself */
    }
    EACH (stash, &stashes)
        vec_push_once(refs, strf("%s refs/stash", *stash));
    return true;
}

/* No command that this is used for starts a program, once hooks are off. */
#define workspace_git(request, ...) git_plain((request)->workspace.checkout.own, __VA_ARGS__)

/* Those of the objects that the workspace's repository has. Sorted. */
static StrVec present_among(const ApplyRequest *request, const StrVec *objects)
{
    StrVec lines = {0};
    Child git = workspace_git(request, "cat-file", "--batch-check=%(objectname)");
    git.input = buf_of(strf("%s\n", strings_join(objects->items, "\n")));
    if (objects->len > 0)
        lines_of(git, &lines, NULL); /* "ID missing" equals no id */
    vec_sort(&lines);
    return lines;
}

/* What is staged and is also in the work tree arrives with the files. */
static bool find_staged(const ApplyRequest *request, const GitView *view, History *history, Error *err)
{
    StrVec objects = {0};
    Child cached =
        view_git(view, "diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules");
    Child edited = view_git(view, "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules");
    cached.timeout_ms = edited.timeout_ms = TIMEOUT_MS;
    if (!child_run(&cached, err) || (cached.out.len > 0 && !child_run(&edited, err)))
        return false;
    const StrVec fields = buf_split_nul(&cached.out); /* ":MODE MODE OLD NEW STATUS", and then the path */
    StrVec edited_paths = buf_split_nul(&edited.out);
    vec_sort(&edited_paths);
    for (size_t i = 0; i + 1 < fields.len; i += 2) {
        const StrVec words = str_split(fields.items[i], " ");
        vec_push(&objects, words.len > 3 ? words.items[3] : "0");
    }
    const StrVec present = present_among(request, &objects);
    for (size_t i = 0; i < objects.len; i++)
        if (!str_only(objects.items[i], "0") && vec_sorted_has(&edited_paths, fields.items[2 * i + 1]) &&
            !vec_sorted_has(&present, objects.items[i]))
            vec_push(&history->staged, strf("%s (the version in the index)", fields.items[2 * i + 1]));
    return true;
}

/* A folder that was rebuildable when the copy was made stays out of its snapshots. */
static void find_newly_tracked(const GitView *view, const Manifest *theirs, History *history)
{
    StrVec tracked = {0};
    view_tracked(view, &tracked);
    EACH (entry, theirs)
        if (entry->kind == ENTRY_REBUILDABLE && tracked_covers(&tracked, entry->path))
            vec_push(&history->newly_tracked, strf("%s (in SAGENT_REBUILDABLE, but now tracked)", entry->path));
}

static StrVec objects_of(const StrVec *refs)
{
    StrVec objects = {0};
    EACH (ref, refs)
        vec_push(&objects, str_before(*ref, " "));
    return objects;
}

static bool transfer(const Store *store, const ApplyRequest *request, const GitView *view, const StrVec *wanted,
                     Error *err)
{
    const char *scratch = store_scratch(store);
    const StrVec known = objects_of(&request->copy->refs), shared = present_among(request, &known);
    Child list = view_git(view, "rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin");
    Child pack = view_git(view, "pack-objects", "--quiet", "--stdout");
    Child index = workspace_git(request, "index-pack", "--stdin", "--fsck-objects");
    Child check = workspace_git(request, "rev-list", "--objects", "--quiet", "--stdin", "--not", "--all");
    check.input = buf_of(strf("%s\n", strings_join(wanted->items, "\n")));
    if (child_run(&check, NULL))
        return true;
    list.input = buf_of(buf_text(&check.input));
    EACH (object, &shared)
        if (!strchr(*object, ' '))
            buf_printf(&list.input, "^%s\n", *object);
    pack.input_file = list.output_file = path_join(scratch, "objects");
    index.input_file = pack.output_file = path_join(scratch, "pack");
    list.is_cleanup = pack.is_cleanup = false;
    Child recheck = workspace_git(request, "rev-list", "--objects", "--quiet", "--missing=allow-promisor",
                                  "--stdin", "--not", "--all");
    recheck.input = check.input;
    return child_run(&list, err) && child_run(&pack, err) && child_run(&index, err) && child_run(&recheck, err);
}

static bool was_known(const Copy *copy, const StrVec *sorted, const char *ref)
{
    const char *object = str_before(ref, " ");
    if (!str_ends(ref, " HEAD"))
        return vec_sorted_has(sorted, ref) || vec_sorted_has(sorted, object);
    EACH (old, &copy->refs)
        if (str_starts(*old, object))
            return true;
    return false;
}

/* Whether this is a branch that the copy started with, at the same commit as HEAD. HEAD's ref
 * then covers it. */
static bool duplicates_head(const Copy *copy, const History *history, const char *ref)
{
    const char *name = strchr(ref, ' ');
    bool is_old_branch = copy->refs.len > 0 && !strchr(copy->refs.items[0], ' '); /* format 1 has no names */
    EACH (old, &copy->refs)
        is_old_branch |= str_ends(*old, name);
    return is_old_branch && str_starts(name, " refs/heads/") && history->new_refs.len > 0 &&
           str_eq(history->new_refs.items[0], strf("%s HEAD", str_before(ref, " ")));
}

bool history_fetch(Store *store, const ApplyRequest *request, const Manifest *base, const Manifest *theirs,
                   History *history, Error *err)
{
    const Tree tree = copy_tree(request->copy, &request->workspace);
    const Checkout *ours = &request->workspace.checkout;
    AUTO_VIEW view = {0};
    StrVec known = {0};
    if (!tree.checkout.own || !ours->own || !str_eq(ours->top, request->workspace.top))
        return true;
    if (!history_open(&tree, base, theirs, &view, err) || !history_refs(&view, &history->refs, err))
        return false;
    find_newly_tracked(&view, theirs, history);
    vec_extend(&known, request->copy->refs.items);
    vec_sort(&known);
    EACH (ref, &history->refs) {
        history->head = str_ends(*ref, " HEAD") ? str_before(*ref, " ") : history->head;
        if (!was_known(request->copy, &known, *ref) && !duplicates_head(request->copy, history, *ref))
            vec_push(&history->new_refs, *ref);
    }
    StrVec wanted = objects_of(&history->new_refs);
    vec_add(&wanted, request->with_commits ? history->head : NULL);
    history->objects_fetched = (wanted.len == 0 || transfer(store, request, &view, &wanted, err)) &&
                               find_staged(request, &view, history, err);
    return history->objects_fetched;
}

static const char *name_in_workspace(const char *copy, const char *ref)
{
    const char *branch = str_eq(ref, "refs/stash") ? "stash" : str_after(ref, "refs/heads/");
    if (str_eq(ref, "HEAD") || branch)
        return branch ? strf("refs/heads/sagent/%s-%s", copy, branch) : strf("refs/heads/sagent/%s", copy);
    return str_starts(ref, "refs/tags/") ? strf("refs/tags/sagent/%s/%s", copy, ref + strlen("refs/tags/"))
                                         : strf("refs/sagent/%s/%s", copy, ref + strlen("refs/"));
}

/* An existing ref is never moved: the new one gets a number instead. */
static const char *make_ref(const ApplyRequest *request, const char *name, const char *object, bool *is_new,
                            Error *err)
{
    for (int number = 1; number < MOST_NUMBERED; number++) {
        const char *ref = number > 1 ? strf("%s-%d", name, number) : name;
        Child look = workspace_git(request, "show-ref", "--verify", "--hash", ref);
        Child create = git_changing(request->workspace.checkout.own, "update-ref", "-m", "sagent changes apply",
                                    ref, object, "");
        const char *present = git_line(&look, NULL);
        *is_new = !present;
        if (!present || str_eq(present, object))
            return present || child_run(&create, err) ? ref : NULL;
    }
    error_set(err, "%s and all its numbered forms are taken\ndelete some", name);
    return NULL;
}

const char *history_make_head(const ApplyRequest *request, const History *history, bool *is_new, Error *err)
{
    return make_ref(request, name_in_workspace(request->copy->name, "HEAD"), history->head, is_new, err);
}

bool history_make_refs(const ApplyRequest *request, const History *history, bool with_head, StrVec *made,
                       Error *err)
{
    EACH (ref, &history->new_refs) {
        const char *name = strchr(*ref, ' ') + 1;
        bool is_new = false;
        if (!with_head && str_eq(name, "HEAD"))
            continue;
        const char *arrived = make_ref(request, name_in_workspace(request->copy->name, name),
                                       str_before(*ref, " "), &is_new, err);
        if (!arrived)
            return false;
        vec_push_once(made, arrived);
    }
    return true;
}

Changes history_large_files(const Applying *job)
{
    const Tree tree = copy_tree(job->request->copy, &job->request->workspace);
    const Manifest *ours = &job->rewrite.start;
    Changes added = {0};
    if (!job->history.objects_fetched)
        return added;
    const char *folder = path_join(manifest_name(&tree, tree.checkout.common), LARGE_FILES);
    EACH (change, &job->by_copy)
        if (path_within(change->path, folder) && entry_is(change->after, ENTRY_FILE) &&
            !manifest_find(ours, change->path))
            PUSH(&added, (Change){change->path, NULL, change->after});
    return changes_possible(ours, &added, &job->theirs.manifest, &(StrVec){0});
}

/* git rewrites these in passing, and they hold no work. */
static bool is_git_temporary(const char *path)
{
    const char *name = path_name(path);
    return path_is_git_index(path) || str_starts(name, "sharedindex.") ||
           strings_have(STRINGS("ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG", "AUTO_MERGE", "REBASE_HEAD",
                                "MERGE_RR", "gc.log", "gc.pid"),
                        name);
}

static bool is_covered_by_fetch(const Tree *copy, const Change *change)
{
    const char *path = change->path;
    EACH_STRING (folder, STRINGS(copy->checkout.own, copy->checkout.common)) {
        const char *inside = path_below(path, manifest_name(copy, *folder));
        if (inside && (path_within_any(inside, STRINGS("objects", "refs", "reftable", "logs", "packed-refs",
                                                       "info/refs")) ||
                       (path_within(inside, "lfs") && entry_is(change->after, ENTRY_FILE)) ||
                       (str_eq(inside, "HEAD") && str_eq(*folder, copy->checkout.own))))
            return true;
    }
    return false;
}

/* A path for messages, cut after "objects", so that a folder of git objects is listed once. */
static const char *brief_name(const char *path)
{
    const char *objects = strstr(path, "/objects/"),
               *shown = objects ? str_copy(path, (size_t)(objects - path) + strlen("/objects")) : path;
    return path_spelled_out(shown);
}

void history_list_withheld(const Tree *copy, const Changes *changes, const History *history, Merge *merge)
{
    EACH (change, changes) {
        if (!path_in_git(change->path) ||
            entry_is(change->after ? change->after : change->before, ENTRY_FOLDER))
            continue;
        /* A deletion holds no work that could be lost. */
        if (!change->after || is_git_temporary(change->path) ||
            (str_eq(path_name(path_parent(change->path)), "hooks") &&
             guard_is_lfs_hook(tree_path(copy, change->path))) ||
            (history->objects_fetched && is_covered_by_fetch(copy, change)))
            continue;
        if (merge->withheld.len == 0 ||
            !str_eq(merge->withheld.items[merge->withheld.len - 1], brief_name(change->path)))
            vec_push(&merge->withheld, brief_name(change->path));
    }
    vec_extend(&merge->withheld, history->staged.items);
    vec_extend(&merge->not_covered, history->newly_tracked.items);
}
