/* What is mounted within the workspace: the guard's locks, hidden paths and private folders. */
#include "sagent/path.h"
#include "sagent/plan.h"
#include "sagent/text.h"

enum { MOST_HIDDEN = 500 /* each is a mount */ };

static bool is_mounted(const Plan *plan, const char *target)
{
    EACH (mount, &plan->mounts)
        if (str_eq(mount->target, target))
            return true;
    return false;
}

/* A mount point cannot be renamed or removed. */
static void pin(Plan *plan, const char *source, const char *target, bool writable, const char *purpose)
{
    if (!is_mounted(plan, target))
        PUSH(&plan->mounts, (Mount){MOUNT_FOLDER, source, target, writable, purpose});
}

static void plan_guard(const Facts *facts, Plan *plan)
{
    const Repository *repository = &facts->repository;
    const ResolvedPath *dot_git = &repository->dot_git;
    if (!dot_git->exists || dot_git->links.len > 0)
        return;
    pin(plan, dot_git->physical, dot_git->physical, dot_git->is_folder, "cannot be renamed");
    EACH (hooks, &repository->hook_folders)
        if (dot_git->is_folder || is_mounted(plan, repository->git_folder.physical))
            pin(plan, *hooks, *hooks, false, "git hooks");
}

static bool is_private(const Facts *facts, const char *path)
{
    EACH (folder, &facts->private_folders)
        if (path_within(path, folder->name))
            return true;
    return false;
}

static bool plan_hidden(const Facts *facts, const char *tree, bool writable, Plan *plan, Error *err)
{
    if (facts->hidden.len > MOST_HIDDEN)
        return fail(err, "SAGENT_HIDE matches more than %d paths\nhide their folders instead", MOST_HIDDEN);
    EACH (hidden, &facts->hidden) {
        if (hidden->tracked)
            return fail(
                err,
                "SAGENT_HIDE matches %s, but git tracks it, so the history would reveal it\nleave it out with !%s after the pattern, or take it out of git",
                text_escape(hidden->path), text_escape(hidden->path));
        if (is_private(facts, hidden->path) || is_mounted(plan, path_join(plan->workspace, hidden->path)))
            continue;
        /* With a folder above it renamed, the next run could miss it. */
        for (const char *above = path_parent(hidden->path); !str_eq(above, "."); above = path_parent(above))
            pin(plan, path_join(tree, above), path_join(plan->workspace, above), writable,
                "holds a hidden path");
        PUSH(&plan->mounts,
             (Mount){MOUNT_MASK,
                     path_join(plan->request.run_folder, hidden->is_folder ? RUN_SHUT_FOLDER : RUN_SHUT_FILE),
                     path_join(plan->workspace, hidden->path), false, "hidden"});
    }
    return true;
}

bool plan_workspace(const PlanInput *in, Plan *plan, Error *err)
{
    const Facts *facts = in->facts;
    const bool writable = !setting_on(in->settings, SET_READ_ONLY);
    if (writable && !facts->copy_tree && setting_on(in->settings, SET_GUARD))
        plan_guard(facts, plan);
    EACH (folder, &facts->private_folders) {
        if (folder->place.links.len > 0 || (folder->place.exists && !folder->place.is_folder))
            return fail(
                err,
                "SAGENT_PRIVATE_DIRS names %s, which is a symlink or a file\nremove it, or name another folder",
                text_escape(folder->name));
        pin(plan, folder->store, path_join(plan->workspace, folder->name), true, "the sandbox's own version");
    }
    return plan_hidden(facts, facts->copy_tree ? facts->copy_tree : plan->workspace, writable, plan, err);
}
