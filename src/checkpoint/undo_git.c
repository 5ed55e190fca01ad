/* What an undo leaves alone in git's own data. No I/O.
 *
 * A repository's files make sense only together. So if git has been used in it since the run, such as for a
 * commit, whatever that may depend on is not undone. */
#include <string.h>

#include "internal.h"
#include "sagent/path.h"

/* The outermost git folder that the path is in. */
static const char *repository_of(const char *path)
{
    const char *inside = path_in_git(path);
    return *path == '/' ? OUTSIDE_GIT : *inside ? str_copy(path, (size_t)(inside - path) - 1) : path;
}

static bool any_has(const GitUse *use, const char *path)
{
    return manifest_find(use->before, path) || manifest_find(use->after, path) || manifest_find(use->now, path);
}

/* The innermost git folder that the path is in: a worktree and a submodule each have their own. */
static const char *git_folder_of(const GitUse *use, const char *path)
{
    const char *repository = repository_of(path), *folder = path;
    while (strlen(folder) > strlen(repository) &&
           !(any_has(use, path_join(folder, "HEAD")) &&
             (any_has(use, path_join(folder, "commondir")) || any_has(use, path_join(folder, "objects")))))
        folder = path_parent(folder);
    return folder;
}

static bool has_moved(const GitUse *use, const char *folder, const char *name)
{
    const char *path = path_join(folder, name);
    return !entries_equal(manifest_find(use->after, path), manifest_find(use->now, path));
}

/* Whether something was committed or checked out in this git folder since the run. */
static bool checkout_has_moved(const GitUse *use, const char *folder)
{
    return has_moved(use, folder, "HEAD") || has_moved(use, folder, "logs/HEAD") ||
           has_moved(use, folder, "reftable/tables.list");
}

GitUse git_use_find(const Manifest *before, const Manifest *after, const Manifest *now, const Changes *since)
{
    GitUse use = {before, after, .now = now};
    EACH (change, since) {
        if (!path_in_git(change->path))
            continue;
        const char *folder = git_folder_of(&use, change->path);
        const Entry *head = manifest_find(now, path_join(folder, "HEAD"));
        vec_push_once(&use.needs_objects, repository_of(change->path));
        if (path_is_git_index(change->path)) /* `git status` alone rewrites that */
            continue;
        vec_push_once(&use.used, repository_of(change->path));
        if (head && !manifest_find(before, folder))
            vec_push_once(&use.new_and_used, repository_of(change->path));
        if (head && (!manifest_find(before, folder) || checkout_has_moved(&use, folder)))
            vec_push_once(&use.staying_heads, head->content);
    }
    EACH (entry, before) /* the run may have packed a left-out object anew */
        if (entry_is_left_out(entry) && entry->kind != ENTRY_SPECIAL && path_in_git(entry->path))
            vec_push_once(&use.needs_objects, repository_of(entry->path));
    return use;
}

static bool ref_must_stay(const GitUse *use, const char *folder, const char *ref)
{
    const Buf pointer = buf_of(strf("ref: %s\n", ref));
    /* It may have moved without its own file showing it, if the refs were packed since. */
    return has_moved(use, folder, ref) || has_moved(use, folder, "packed-refs") ||
           strings_have(use->staying_heads.items, content_id_of(&pointer));
}

static bool later_use_depends_on(const GitUse *use, const Change *by_run, const char *folder)
{
    const char *part = path_below(by_run->path, folder);
    const char *ref = str_starts(part, "logs/refs/") ? part + strlen("logs/") : part;
    if (!manifest_find(use->before, folder))
        return strings_have(use->new_and_used.items, repository_of(folder));
    if (path_within(ref, "refs"))
        return !entry_is(by_run->before, ENTRY_FOLDER) && ref_must_stay(use, folder, ref);
    if (path_within_any(part, STRINGS("objects", "config", "hooks", "info", "modules", "worktrees")) || !*part)
        return has_moved(use, folder, part) && !entry_is(by_run->before, ENTRY_FOLDER);
    /* HEAD, the index, and the state of a merge or a rebase go back together, or not at all. */
    return checkout_has_moved(use, folder) || (has_moved(use, folder, part) && !str_eq(part, "index")) ||
           (str_eq(part, "packed-refs") && use->staying_heads.len > 0);
}

/* Data that refs and indexes point to. Keeping too much of it does no harm. */
static bool is_object_data(const char *part)
{
    return path_within(part, "objects") || path_within(part, "lfs") || str_starts(part, "sharedindex.") ||
           str_eq(part, "shallow");
}

bool git_use_keeps(const GitUse *use, const Change *by_run, bool is_partial, StrVec *named)
{
    const char *path = by_run->path;
    if (path_within(path, OUTSIDE_BRANCHES)) {
        vec_add(named, has_moved(use, "", path) && by_run->before ? path_in_git(path) : NULL);
        return has_moved(use, "", path) || !by_run->before; /* another worktree may have made it */
    }
    const char *repository = repository_of(path), *folder = git_folder_of(use, path),
               *part = path_below(path, folder);
    if (!by_run->before && entry_has_content(by_run->after) && !*path_in_git(path))
        return use->new_and_used.len > 0; /* a `.git` file, which may lead to a folder that stays */
    if (by_run->before && str_ends(path, ".lock"))
        return true; /* a restored lock would only block git */
    if (!by_run->before && is_object_data(part) && manifest_find(use->before, folder) &&
        (is_partial || strings_have(use->needs_objects.items, repository)))
        return true;
    if (!strings_have(use->used.items, repository) || !later_use_depends_on(use, by_run, folder))
        return false;
    if (!manifest_find(use->before, folder))
        vec_push_once(named, folder);
    else if (path_is_git_ref(path) || strings_have(STRINGS("index", "config", "reftable/tables.list"), part))
        vec_add(named, entry_is(by_run->after ? by_run->after : by_run->before, ENTRY_FOLDER) ? NULL : path);
    return true;
}
