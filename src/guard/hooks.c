/* Where a repository's hooks are. */
#include "internal.h"
#include "sagent/base/path.h"

enum { MOST_HOOK_MOUNTS = 50 };

static void add_hooks_folder(Repository *repository, const char *folder)
{
    const ResolvedPath resolved = path_resolve(folder);
    if (!path_within_any(resolved.physical, repository->hook_folders.items) &&
        (resolved.is_folder || !resolved.exists) && resolved.links.len == 0 &&
        repository->hook_folders.len < MOST_HOOK_MOUNTS)
        vec_push_once(&repository->hook_folders, resolved.physical);
}

void guard_find_hooks(Facts *facts)
{
    Repository *repository = &facts->repository;
    if (!repository->root || repository->out_of_reach)
        return;
    repository->dot_git = path_resolve(path_join(repository->root, ".git"));
    const char *git_folder = repository->common ? repository->common : repository->dot_git.physical;
    EACH (folder, &repository->git_folders)
        add_hooks_folder(repository, path_join(*folder, "hooks"));
    const char *path = git_user_setting(repository_settings_folder(facts), "path", "core.hooksPath");
    repository->hooks_path =
        path && *path ? path_resolve(*path == '/' ? path : path_join(repository->root, path)).physical : NULL;
    repository->hooks_in_use = repository->hooks_path ? repository->hooks_path : path_join(git_folder, "hooks");
    if (repository->hooks_path && repository->common && path_within(repository->hooks_path, git_folder) &&
        !str_eq(repository->hooks_path, git_folder))
        add_hooks_folder(repository, repository->hooks_path);
}
