/* Which paths an undo touches: those that the run changed, and no others. No I/O. */
#include <string.h>

#include "sagent/checkpoint.h"
#include "sagent/path.h"

bool path_is_selected(const char *path, const StrVec *only)
{
    EACH (wanted, only)
        if (!**wanted || path_within(path, *wanted))
            return true;
    return only->len == 0;
}

/* The part below a repository's own folder, for a submodule too. */
static bool is_git_part(const char *path, const char *part)
{
    const char *inside = path_in_git(path);
    return inside && strstr(strf("/%s/", inside), strf("/%s/", part));
}

static bool is_ref(const char *path)
{
    return is_git_part(path, "refs") || is_git_part(path, "HEAD") || is_git_part(path, "packed-refs") ||
           is_git_part(path, "reftable");
}

/* A ref may have moved without its own file showing it, if the refs were packed since. */
static bool refs_were_packed(const char *path, const Manifest *after, const Manifest *now)
{
    const char *refs = strstr(path, "/refs/");
    const char *packed = refs ? strf("%.*s/packed-refs", (int)(refs - path), path) : "";
    return !entries_equal(manifest_find(after, packed), manifest_find(now, packed));
}

static bool is_left_out(const Entry *entry)
{
    return entry && entry->kind == ENTRY_LEFT_OUT;
}

static bool is_folder(const Entry *entry)
{
    return entry && entry->kind == ENTRY_FOLDER;
}

static void plan_path(const Change *by_run, const Manifest *after, const Manifest *now, Undo *undo)
{
    const char *path = by_run->path;
    const Entry *present = manifest_find(now, path);
    const bool edited_since = !entries_equal(by_run->after, present);
    if (entries_equal(by_run->before, present))
        return;
    if (is_left_out(by_run->before) || (!by_run->before && is_left_out(present))) {
        vec_push(&undo->not_covered, path);
    } else if (is_ref(path) && !is_folder(by_run->before) &&
               (edited_since || refs_were_packed(path, after, now))) {
        vec_add(&undo->moved_refs, is_git_part(path, "logs") ? NULL : path);
    } else if (by_run->before || !(is_git_part(path, "objects") && undo->keeps_objects)) {
        PUSH(&undo->changes, (Change){path, present, by_run->before});
        vec_add(&undo->overwritten, edited_since && !is_folder(present) ? path : NULL);
    }
}

Undo undo_plan(const Manifest *before, const Manifest *after, const Manifest *now, const StrVec *only)
{
    Undo undo = {0};
    const Changes by_run = manifest_compare(before, after), since = manifest_compare(after, now);
    EACH (change, &since) {
        /* Whatever was committed since may rest on the run's objects. */
        undo.keeps_objects |= is_ref(change->path);
        if (!path_in_git(change->path) && path_is_selected(change->path, only) && !is_folder(change->after) &&
            entries_equal(change->before, manifest_find(before, change->path)))
            vec_push(&undo.kept, change->path);
    }
    EACH (change, &by_run)
        if (path_is_selected(change->path, only))
            plan_path(change, after, now, &undo);
    return undo;
}
