/* Where a repository's hooks are. */
#include "internal.h"
#include "sagent/path.h"

enum { MOST_HOOK_MOUNTS = 50 };

static void add_hooks_folder(Repository *repository, const char *folder)
{
    const ResolvedPath resolved = path_resolve(folder);
    if (resolved.is_folder && resolved.links.len == 0 && repository->hook_folders.len < MOST_HOOK_MOUNTS)
        vec_push_once(&repository->hook_folders, resolved.physical);
}

/* A submodule's name can have slashes, so its git folder may be at any depth. */
static void add_submodule_hooks(Repository *repository, const char *folder, int depth)
{
    const bool is_git_folder = file_exists(path_join(folder, "HEAD"));
    const char *below = is_git_folder ? path_join(folder, "modules") : folder;
    const StrVec names = folder_list(below);
    if (is_git_folder)
        add_hooks_folder(repository, path_join(folder, "hooks"));
    EACH (name, &names)
        if (depth < 8 && path_resolve(path_join(below, *name)).links.len == 0)
            add_submodule_hooks(repository, path_join(below, *name), depth + 1);
}

void guard_find_hooks(Facts *facts)
{
    Repository *repository = &facts->repository;
    if (!repository->root || repository->out_of_reach)
        return;
    const ResolvedPath dot_git = path_resolve(path_join(repository->root, ".git"));
    const char *git_folder = repository->git_folder.given ? repository->git_folder.physical : dot_git.physical;
    repository->dot_git = dot_git;
    if (dot_git.links.len == 0 && file_exists(path_join(git_folder, "HEAD")))
        add_submodule_hooks(repository, git_folder, 0);
    const char *path = git_user_setting(repository_settings_folder(facts), "path", "core.hooksPath");
    repository->hooks_path =
        path && *path ? path_resolve(*path == '/' ? path : path_join(repository->root, path)).physical : NULL;
    repository->hooks_in_use = repository->hooks_path ? repository->hooks_path : path_join(git_folder, "hooks");
    if (repository->hooks_path && dot_git.links.len == 0 && path_within(repository->hooks_path, git_folder) &&
        !str_eq(repository->hooks_path, git_folder))
        add_hooks_folder(repository, repository->hooks_path);
}
