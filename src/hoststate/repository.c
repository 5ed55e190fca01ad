/* The repository that the workspace belongs to. Its `.git` file is the agent's to write, so a git
 * folder elsewhere is mounted only if that folder itself points back at this workspace. Even that is
 * read only from a folder that lies where git keeps those of worktrees and submodules. */
#include <fcntl.h>
#include <sys/stat.h>

#include "internal.h"
#include "sagent/path.h"

enum { MOST_WORKTREES = 200, GIT_TIMEOUT_MS = 3000 };

/* Where a one-line file such as `.git` or `gitdir` points, as a physical path; NULL when it does not. */
static const char *pointer_in(const char *folder, const char *name, const char *prefix)
{
    Buf content = {0};
    const char *target = file_read_physical(path_join(folder, name), 8 * KIB, &content)
                             ? str_after(buf_text(&content), prefix)
                             : NULL;
    if (!target || !*(target = str_before(target, "\r\n")))
        return NULL;
    return path_resolve(target[0] == '/' ? target : path_join(folder, target)).physical;
}

static bool is_git_folder(const char *folder)
{
    return file_exists(path_join(folder, "HEAD")) && file_is_folder(path_join(folder, "objects")) &&
           file_is_folder(path_join(folder, "refs"));
}

static const char *common_folder_of_worktree(const char *git_folder, const char *root)
{
    const char *common = path_parent(path_parent(git_folder));
    return str_eq(path_name(path_parent(git_folder)), "worktrees") && is_git_folder(common) &&
                   str_eq(pointer_in(git_folder, "gitdir", ""), path_join(root, ".git"))
               ? common
               : NULL;
}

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

static void find_other_worktrees(Repository *repository, const char *common)
{
    const StrVec names = folder_list(path_join(common, "worktrees"));
    EACH (name, &names) {
        const char *dot_git = pointer_in(strf("%s/worktrees/%s", common, *name), "gitdir", "");
        if (dot_git && str_ends(dot_git, "/.git") && repository->other_worktrees.len < MOST_WORKTREES &&
            str_eq(pointer_in(path_parent(dot_git), ".git", "gitdir: "),
                   strf("%s/worktrees/%s", common, *name)))
            vec_push_once(&repository->other_worktrees, dot_git);
    }
}

static void find_git_folder(Repository *repository)
{
    const char *root = repository->root, *git_folder = pointer_in(root, ".git", "gitdir: ");
    const char *common = path_join(root, ".git");
    repository->main_root = root;
    if (git_folder && !path_within(git_folder, root)) {
        common = common_folder_of_worktree(git_folder, root);
        if (common && str_eq(path_name(common), ".git"))
            repository->main_root = path_parent(common);
        if (!common && is_submodule_of(git_folder, root))
            common = git_folder;
        repository->refused_git_folder = common ? NULL : git_folder;
        if (common)
            repository->git_folder = path_resolve(common);
    }
    if (common)
        find_other_worktrees(repository, common);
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
    repository->root = find_root(facts->working_folder, facts->home);
    if (!repository->root)
        return;
    find_git_folder(repository);
    if (setting_is(settings, SET_WORKSPACE_SCOPE, "repo"))
        facts->workspace.given = facts->workspace.physical = repository->root;
    repository->out_of_reach = !str_eq(repository->root, facts->workspace.physical);
}
