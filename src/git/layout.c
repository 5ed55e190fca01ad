/* How a work tree and its git folders point at each other. An agent can write any of those files. */
#include "sagent/base/path.h"
#include "sagent/git/git.h"
#include "sagent/sys/file.h"

const char *git_pointer_in(const char *folder, const char *name, const char *prefix)
{
    Buf content = {0};
    const char *target = file_read_physical(path_join(folder, name), 8 * KIB, &content)
                             ? str_after(buf_text(&content), prefix)
                             : NULL;
    if (!target || !*(target = str_before(target, "\r\n")))
        return NULL;
    return path_resolve(target[0] == '/' ? target : path_join(folder, target)).physical;
}

bool is_git_folder(const char *folder)
{
    return file_exists(path_join(folder, "HEAD")) && file_is_folder(path_join(folder, "objects")) &&
           file_is_folder(path_join(folder, "refs"));
}

const char *worktree_common_folder(const char *root)
{
    const char *named = git_pointer_in(root, ".git", "gitdir: ");
    const char *own = named ? named : path_resolve(path_join(root, ".git")).physical;
    const char *common = path_parent(path_parent(own));
    return str_eq(path_name(path_parent(own)), "worktrees") && is_git_folder(common) &&
                   str_eq(git_pointer_in(own, "gitdir", ""), path_join(root, ".git"))
               ? common
               : NULL;
}
