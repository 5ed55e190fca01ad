/* Bringing a copy's commits home. Its configuration and hooks are the agent's, so git sees only its
 * objects and refs, through a git folder of ours. */
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/copies.h"
#include "sagent/path.h"

static const char *const borrowed[] = {"objects", "refs", "packed-refs", "shallow", NULL};

/* A link or an alternate could lead git to another repository on this computer. */
static bool is_self_contained(const Manifest *copy)
{
    const Entry *git = manifest_find(copy, ".git");
    EACH (entry, copy) {
        const char *inside = path_below(entry->path, ".git");
        if (inside && strings_have(borrowed, str_before(inside, "/")) &&
            (entry->kind == ENTRY_LINK || entry->kind == ENTRY_LEFT_OUT ||
             strstr(str_lower(inside), "info/alternates")))
            return false;
    }
    return git && git->kind == ENTRY_FOLDER;
}

static const char *view_of(const Store *store, const char *name, const Manifest *copy)
{
    const char *view = path_join(store->folder, "scratch"),
               *git = path_join(copy_tree(store->workspace, name), ".git");
    Buf head = {0};
    tree_remove(view);
    if (!is_self_contained(copy) || !file_read_physical(path_join(git, "HEAD"), KIB, &head) ||
        !file_write(path_join(view, "HEAD"), &head, 0600, NULL))
        return NULL;
    EACH_STRING (part, borrowed)
        if (file_exists(path_join(git, *part)) && symlink(path_join(git, *part), path_join(view, *part)) != 0)
            return NULL;
    return view;
}

/* Lines of "COMMIT REF", HEAD first. */
static StrVec list_refs(const char *view)
{
    Child refs = plain_git(view, "show-ref", "--head");
    StrVec lines = {0};
    if (view && child_run(&refs, NULL))
        lines = str_split(buf_text(&refs.out), "\n");
    return lines;
}

StrVec copy_tips(const Store *store, const char *name, const Manifest *copy)
{
    StrVec tips = {0};
    const StrVec lines = list_refs(view_of(store, name, copy));
    EACH (line, &lines)
        vec_push_once(&tips, str_before(*line, " "));
    return tips;
}

/* Neither of the two commands that this is for starts a program, once hooks are off. */
static Child workspace_git(const Store *store, const char *const *args)
{
    Child git = plain_git(path_join(store->workspace, ".git"), "-c", "core.hooksPath=/dev/null", "-c",
                          "core.fsmonitor=false");
    vec_extend(&git.argv, args);
    vec_push(&git.env, "GIT_NO_LAZY_FETCH=1");
    return git;
}

/* An existing branch is never moved: the new one gets a number instead. */
static bool make_branch(const Store *store, const char *name, const char *commit, StrVec *branches, Error *err)
{
    for (int number = 1; number < 100; number++) {
        const char *branch = strf("sagent/%s%s", name, number > 1 ? strf("-%d", number) : "");
        Child create = workspace_git(store, STRINGS("update-ref", strf("refs/heads/%s", branch), commit, ""));
        if (child_run(&create, err)) {
            vec_push(branches, branch);
            return true;
        }
    }
    return false;
}

static bool transfer(const Store *store, const char *view, const char *commit, const StrVec *known, Error *err)
{
    Child pack = plain_git(view, "rev-list", "--objects", "--ignore-missing", "--stdin");
    pack.input = buf_of(strf("%s\n", commit));
    EACH (old, known)
        buf_printf(&pack.input, "^%s\n", *old);
    Child objects = plain_git(view, "pack-objects", "--quiet", "--stdout");
    Child index = workspace_git(store, STRINGS("index-pack", "--stdin", "--strict"));
    if (!child_run(&pack, err))
        return false;
    objects.input = pack.out;
    if (!child_run(&objects, err))
        return false;
    index.input = objects.out;
    return pack.out.len == 0 || child_run(&index, err);
}

bool copy_bring_commits(const Store *store, const char *name, const Manifest *theirs, StrVec *branches,
                        Error *err)
{
    const StrVec known = copy_known_commits(store->workspace, name);
    const Entry *git = manifest_find(theirs, ".git");
    if (!git || git->kind != ENTRY_FOLDER)
        return true;
    const char *view = view_of(store, name, theirs);
    const StrVec lines = list_refs(view);
    if (!view || (lines.len == 0 && known.len > 0))
        return fail(err, "the copy's .git is damaged, or leads to another repository");
    StrVec brought = {0};
    EACH (line, &lines) {
        const char *commit = str_before(*line, " "), *ref = *line + strlen(commit) + 1;
        const char *branch = str_eq(ref, "refs/stash") ? "stash" : str_after(ref, "refs/heads/");
        if ((!branch && !str_eq(ref, "HEAD")) || strings_have(known.items, commit) ||
            strings_have(brought.items, commit))
            continue;
        vec_push(&brought, commit);
        if (!transfer(store, view, commit, &known, err) ||
            !make_branch(store, branch ? strf("%s-%s", name, branch) : name, commit, branches, err))
            return false;
    }
    return true;
}
