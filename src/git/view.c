/* Finding a checkout's git folders, and showing them to git without what an agent could have planted. */
#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/git/git.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

enum { STALE_SECONDS = 24 * 60 * 60 };

/* Where a file such as `.git` or `commondir` leads, or NULL when there is no such file. */
static const char *pointer_target(const char *file, const char *prefix)
{
    Buf content = {0};
    const char *named =
        file_read_physical(file, 8 * KIB, &content) ? str_after(buf_text(&content), prefix) : NULL;
    named = named ? str_before(named, "\r\n") : NULL;
    return !named ? NULL : path_resolve(*named == '/' ? named : path_join(path_parent(file), named)).physical;
}

Checkout checkout_at(const char *top, const char *const *trusted)
{
    const char *dot_git = path_join(top, ".git"), *named = pointer_target(dot_git, "gitdir: ");
    const char *own = named ? named : path_resolve(dot_git).physical;
    if (!path_within_any(own, trusted) || !file_is_folder(own))
        return (Checkout){.top = top};
    const char *common = pointer_target(path_join(own, "commondir"), "");
    if (common && !path_within_any(common, trusted))
        return (Checkout){.top = top};
    return (Checkout){top, own, common ? common : own};
}

const char *git_format_config(const Buf *theirs)
{
    static const char *const formats[] = {"extensions.objectformat\nsha256", "extensions.refstorage\nreftable",
                                          NULL};
    Buf ours = buf_of("[core]\nrepositoryFormatVersion = 1\nsplitIndex = false\n[extensions]\n");
    StrVec entries = {0};
    if (strstr(str_lower(buf_text(theirs)), "extensions"))
        git_config_entries(theirs, &entries);
    EACH_STRING (format, formats)
        if (strings_have(entries.items, *format))
            buf_printf(&ours, "%s\n", str_replace(*format + strlen("extensions."), "\n", " = "));
    return ours.data;
}

/* A part that is missing, or lies behind a link, is left out. */
static bool show(const char *folder, const char *name, const char *in, Error *err)
{
    const ResolvedPath part = path_resolve(path_join(folder, name));
    const char *link = path_join(in, name);
    return !part.exists || part.links.len > 0 ||
           (folder_make(path_parent(link), err) &&
            (symlink(part.physical, link) == 0 || fail_errno(err, "cannot create %s", link)));
}

static bool show_own_parts(const Checkout *checkout, ViewDepth depth, const char *in, Error *err)
{
    Buf head = {0};
    if (depth != VIEW_HISTORY || !file_read_physical(path_join(checkout->own, "HEAD"), 8 * KIB, &head))
        head = buf_of("ref: refs/heads/none\n");
    bool shown = file_write(path_join(in, "HEAD"), &head, 0600, err);
    const StrVec names = folder_list(checkout->own);
    EACH (name, &names)
        if (str_eq(*name, "index") || str_starts(*name, "sharedindex.") ||
            (depth == VIEW_HISTORY && strings_have(STRINGS("refs", "reftable", "logs"), *name)))
            shown = shown && show(checkout->own, *name, in, err);
    return shown;
}

static bool show_common_parts(const Checkout *checkout, ViewDepth depth, const char *in, Error *err)
{
    StrVec parts = {0};
    vec_push(&parts, "info/exclude");
    /* A sparse index needs its trees. */
    if (depth == VIEW_HISTORY || !file_exists(path_join(checkout->common, "objects/info/alternates")))
        vec_push(&parts, "objects");
    if (depth == VIEW_HISTORY)
        vec_add(&parts, "packed-refs", "shallow");
    if (depth == VIEW_HISTORY && !str_eq(checkout->own, checkout->common))
        vec_add(&parts, "refs", "reftable", "logs");
    bool shown = true;
    EACH (part, &parts)
        shown = shown && show(checkout->common, *part, in, err);
    return shown;
}

static void remove_stale_views(const char *views)
{
    const StrVec names = folder_list(views);
    EACH (name, &names) {
        const int64_t modified = file_modified(path_join(views, *name));
        if (modified > 0 && clock_now() - modified > STALE_SECONDS)
            tree_remove(path_join(views, *name));
    }
}

bool view_open(const Checkout *checkout, ViewDepth depth, GitView *view, Error *err)
{
    const char *views = place_state("views"), *folder = path_join(views, random_hex(12));
    const bool is_linked = !str_eq(checkout->own, checkout->common);
    *view = (GitView){folder, is_linked ? path_join(folder, "worktrees/own") : folder, checkout->top};
    Buf config = {0};
    if (checkout->own)
        file_read_physical(path_join(checkout->common, "config"), 16 * MIB, &config);
    remove_stale_views(views);
    return file_ensure(path_join(folder, "config"), git_format_config(&config), err) &&
           (!is_linked || file_ensure(path_join(view->git_folder, "commondir"), "../..\n", err)) &&
           (checkout->own ? show_own_parts(checkout, depth, view->git_folder, err) &&
                                show_common_parts(checkout, depth, folder, err)
                          : file_ensure(path_join(folder, "HEAD"), "ref: refs/heads/none\n", err)) &&
           folder_make(path_join(folder, "objects"), err) && folder_make(path_join(folder, "refs"), err);
}

void view_close(GitView *view)
{
    if (view->folder)
        tree_remove(view->folder);
}

Child view_git_from(const GitView *view, const char *const *args)
{
    Child git = git_plain_from(view->git_folder, args);
    vec_push(&git.env, strf("GIT_WORK_TREE=%s", view->top));
    git.folder = view->top;
    return git;
}
