/* The parts of a repository, as an undo's three versions have them. */
#include "sagent/base/path.h"
#include "undo_git.h"

GitPart repository_part(const RepositoryPlan *p, const char *path)
{
    return git_part(path_below(path, p->unit->path));
}

bool path_has_role(const RepositoryPlan *p, const char *path, unsigned roles, const char *worktree)
{
    const GitPart part = repository_part(p, path);
    return roles & ROLES(part.role) && (!worktree || str_eq(part.worktree, worktree));
}

bool changes_have_role(const RepositoryPlan *p, const Changes *changes, unsigned roles, const char *worktree)
{
    EACH (change, changes)
        if (path_has_role(p, change->path, roles, worktree))
            return true;
    return false;
}

const Entry *repository_file(const RepositoryPlan *p, Version version, const char *worktree, const char *name)
{
    return manifest_find(&p->versions[version], path_join(path_join(p->unit->path, worktree), name));
}

const char *repository_text(const RepositoryPlan *p, const char *what)
{
    return strings_have(STRINGS(".git", OUTSIDE_GIT), p->unit->path)
               ? what
               : strf("%s: %s", path_spelled_out(p->unit->path), what);
}

void repository_restore_path(RepositoryPlan *p, const char *path)
{
    const Change change = {path, manifest_find(&p->versions[NOW], path),
                           manifest_find(&p->versions[BEFORE], path)};
    if (!entries_equal(change.before, change.after) && !entry_is_left_out(change.before) &&
        !manifest_leaves_out(&p->versions[BEFORE], path))
        PUSH(&p->undo.changes, change);
}

void repository_restore(RepositoryPlan *p, unsigned roles, const char *worktree)
{
    const Changes back = manifest_compare(&p->versions[NOW], &p->versions[BEFORE]);
    EACH (change, &back)
        if (path_has_role(p, change->path, roles, worktree))
            repository_restore_path(p, change->path);
}
