/* The repository that the workspace belongs to. The agent can write its `.git` file, so a git folder elsewhere
 * is mounted only if it lies where git keeps those of worktrees and submodules, and points back at this
 * workspace. The user must name any other, with --mount or GIT_DIR. */
#include <fcntl.h>
#include <sys/stat.h>

#include "sagent/base/path.h"
#include "sagent/git/repository.h"
#include "sagent/plan/run_folder.h"
#include "sagent/sys/places.h"

enum { MOST_WORKTREES = 200, MOST_GIT_FOLDERS = 200, DEEPEST_MODULE = 8, GIT_TIMEOUT_MS = 3000 };

static bool lies_among_modules(const char *folder)
{
    for (; !str_eq(folder, "/"); folder = path_parent(folder))
        if (str_eq(path_name(folder), "modules") && file_exists(path_join(path_parent(folder), "HEAD")))
            return true;
    return false;
}

static bool is_submodule_of(const char *git_folder, const char *root)
{
    Child git = child_of("git", "config", "--file", path_join(git_folder, "config"), "--get", "core.worktree");
    git.folder = "/";
    git.timeout_ms = GIT_TIMEOUT_MS;
    if (!lies_among_modules(git_folder) || !is_git_folder(git_folder) || !child_run(&git, NULL))
        return false;
    const char *worktree = str_before(buf_text(&git.out), "\n");
    return str_eq(path_resolve(worktree[0] == '/' ? worktree : path_join(git_folder, worktree)).physical, root);
}

/* Where a worktree may be: in its place, or still kept with what a run left beside the workspace. */
static StrVec places_of_worktree(const Repository *repository, const char *folder)
{
    StrVec places = {0};
    const char *beside = path_below(folder, path_parent(repository->root));
    const char *kept = path_resolve(place_state(BESIDE_FOLDER)).physical;
    const StrVec runs = beside && !file_exists(folder) ? folder_list(kept) : (StrVec){0};
    vec_push(&places, folder);
    EACH (run, &runs)
        vec_push(&places, strf("%s/%s/%s", kept, *run, beside));
    return places;
}

static void find_other_worktrees(Repository *repository, const char *common)
{
    const StrVec names = folder_list(path_join(common, "worktrees"));
    EACH (name, &names) {
        const char *own = strf("%s/worktrees/%s", common, *name), *dot_git = git_pointer_in(own, "gitdir", "");
        if (!dot_git || !str_ends(dot_git, "/.git") || repository->other_worktrees.len >= MOST_WORKTREES)
            continue;
        const StrVec places = places_of_worktree(repository, path_parent(dot_git));
        EACH (place, &places)
            if (str_eq(git_pointer_in(*place, ".git", "gitdir: "), own))
                vec_push_once(&repository->other_worktrees, dot_git);
    }
}

/* A submodule's name can have slashes, so its git folder may be at any depth. */
static void find_submodules(Repository *repository, const char *folder, int depth)
{
    const bool has_head = file_exists(path_join(folder, "HEAD"));
    const char *below = has_head ? path_join(folder, "modules") : folder;
    const StrVec names = folder_list(below);
    if (has_head && repository->git_folders.len < MOST_GIT_FOLDERS)
        vec_push(&repository->git_folders, folder);
    EACH (name, &names)
        if (depth < DEEPEST_MODULE && path_resolve(path_join(below, *name)).links.len == 0)
            find_submodules(repository, path_join(below, *name), depth + 1);
}

/* Worked out from the folder's path, because the agent can write its `commondir`. */
static const char *common_folder_of(const char *git_folder)
{
    const char *above = path_parent(git_folder);
    return str_eq(path_name(above), "worktrees") && is_git_folder(path_parent(above)) ? path_parent(above)
                                                                                      : git_folder;
}

static bool is_granted(const Facts *facts, const char *folder)
{
    EACH (extra, &facts->extra_mounts)
        if (extra->writable && path_within(folder, extra->path.physical))
            return is_git_folder(folder);
    return false;
}

/* What `.git` is or leads to, if it may be used. */
static const char *follow_dot_git(Facts *facts)
{
    Repository *repository = &facts->repository;
    const char *root = repository->root, *named = git_pointer_in(root, ".git", "gitdir: ");
    const char *own = named ? named : path_resolve(path_join(root, ".git")).physical;
    const char *common = common_folder_of(own);
    if (path_within(own, root))
        return path_within(common, root) ? common : own;
    if (worktree_common_folder(root) && str_eq(path_name(common), ".git"))
        repository->main_root = path_parent(common);
    if (worktree_common_folder(root) || is_submodule_of(own, root) || is_granted(facts, common))
        return common;
    repository->refused_git_folder = own;
    repository->git_folder_to_offer = is_git_folder(own) ? own : NULL;
    return NULL;
}

static ResolvedPath resolve_from_here(const Facts *facts, const char *path)
{
    return path_resolve(*path == '/' ? path : path_join(facts->working_folder, path));
}

/* The environment is the user's own. The links on the way are kept, for the plan to judge. */
static ResolvedPath follow_variables(Facts *facts)
{
    ResolvedPath folder = resolve_from_here(facts, env_or("GIT_DIR", ""));
    const char *tree = resolve_from_here(facts, env_or("GIT_WORK_TREE", ".")).physical;
    if (!env_or("GIT_DIR", NULL) || !is_git_folder(common_folder_of(folder.physical)) ||
        !path_within(facts->working_folder, tree))
        return (ResolvedPath){0};
    facts->repository.root = tree;
    facts->repository.named_git_folder = folder.physical;
    folder.physical = common_folder_of(folder.physical);
    return folder;
}

static void find_git_folders(Facts *facts, const ResolvedPath *named)
{
    Repository *repository = &facts->repository;
    repository->main_root = repository->root;
    const char *common = repository->common = named->given ? named->physical : follow_dot_git(facts);
    if (!common)
        return;
    if (!path_within(common, repository->root))
        repository->git_folder = named->given ? *named : path_resolve(common);
    find_other_worktrees(repository, common);
    if (file_exists(path_join(common, "HEAD")))
        find_submodules(repository, common, 0);
    repository_find_borrowed(facts);
}

/* A repository that holds the home folder is someone's dotfiles, not this project. */
static const char *find_root(const char *folder, const char *home)
{
    struct stat info;
    for (; !path_within(home, folder); folder = path_parent(folder))
        if (lstat(path_join(folder, ".git"), &info) == 0)
            return folder;
    return NULL;
}

void repository_find(const Settings *settings, Facts *facts)
{
    Repository *repository = &facts->repository;
    const ResolvedPath named = follow_variables(facts);
    if (!named.given)
        repository->root = find_root(facts->working_folder, facts->home);
    if (!repository->root)
        return;
    find_git_folders(facts, &named);
    if (setting_workspace_scope(settings) == SCOPE_REPO)
        facts->workspace.given = facts->workspace.physical = repository->root;
    repository->out_of_reach = !str_eq(repository->root, facts->workspace.physical);
}
