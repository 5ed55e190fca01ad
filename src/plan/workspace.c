/* What is mounted within the workspace: the guard's locks, hidden and protected paths, and private folders. */
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/plan/run_folder.h"
#include "sagent/plan/steps.h"

enum { MOST_MATCHES = 500 /* each is a mount */ };

static bool is_mounted(const Plan *plan, const char *target)
{
    EACH (mount, &plan->mounts)
        if (str_eq(mount->target, target))
            return true;
    return false;
}

/* Mounting a path onto itself is useful too: a mount point cannot be renamed or removed. */
static void mount_once(Plan *plan, const char *source, const char *target, bool writable, const char *purpose)
{
    if (!is_mounted(plan, target))
        PUSH(&plan->mounts, (Mount){MOUNT_FOLDER, source, target, writable, .purpose = purpose,
                                    .is_internal = writable && str_eq(source, target)});
}

bool path_within_matches(const char *path, const Matches *matches)
{
    EACH (match, matches)
        if (path_within(path, match->path))
            return true;
    return false;
}

static bool overlaps(const char *path, const Matches *matches)
{
    EACH (match, matches)
        if (path_within(path, match->path) || path_within(match->path, path))
            return true;
    return false;
}

/* Hooks can be installed and run inside, in a copy that the host's git never looks at. What is hidden or
 * protected must be neither copied nor changed. */
static void plan_hooks(const Facts *facts, const char *hooks, Plan *plan)
{
    const char *inside = path_below(hooks, plan->workspace);
    if (inside && (overlaps(inside, &facts->protected_paths) || overlaps(inside, &facts->hidden)))
        mount_once(plan, hooks, hooks, false, "git hooks");
    else if (plan_shares_path(plan, hooks))
        PUSH(&plan->mounts,
             (Mount){MOUNT_FOLDER, strf("%s/" RUN_HOOKS "/%zu", plan->request.run_folder, plan->mounts.len),
                     hooks, true, "this run's own git hooks", WATCH_HOOK_COPY, .is_internal = true});
}

static void plan_guard(const Facts *facts, Plan *plan)
{
    const ResolvedPath *dot_git = &facts->repository.dot_git;
    if (dot_git->exists && dot_git->links.len == 0)
        mount_once(plan, dot_git->physical, dot_git->physical, dot_git->is_folder, "cannot be renamed");
    EACH (hooks, &facts->repository.hook_folders)
        plan_hooks(facts, *hooks, plan);
}

static bool is_private(const Facts *facts, const char *path)
{
    EACH (folder, &facts->private_folders)
        if (path_within(path, folder->name))
            return true;
    return false;
}

static bool is_read_only(const Plan *plan, const char *target)
{
    EACH (mount, &plan->mounts)
        if (!mount->writable && path_within(target, mount->target) &&
            path_within(mount->target, plan->workspace))
            return true;
    return false;
}

/* Makes the folders above a match mount points: if the agent renamed one, the next run's pattern could miss it.
 * False if the match is in a private folder, and so needs no mount. */
static bool mount_folders_above(const Facts *facts, const Match *match, Plan *plan)
{
    const char *tree = facts->copy_tree ? facts->copy_tree : plan->workspace;
    if (is_private(facts, match->path))
        return false;
    for (const char *above = path_parent(match->path); !str_eq(above, "."); above = path_parent(above))
        if (!is_read_only(plan, path_join(plan->workspace, above)))
            mount_once(plan, path_join(tree, above), path_join(plan->workspace, above), true,
                       "holds a hidden or protected path");
    return true;
}

static bool check_count(const Matches *matches, SettingId id, Error *err)
{
    return matches->len <= MOST_MATCHES ||
           fail(err, "%s matches more than %d paths\nname their folders instead", settings_table[id].name,
                MOST_MATCHES);
}

static void plan_protected(const Facts *facts, Plan *plan)
{
    const char *tree = facts->copy_tree ? facts->copy_tree : plan->workspace;
    /* No other mount of the same files may leave them writable. */
    EACH (mount, &plan->mounts) {
        const char *inside = mount->kind == MOUNT_FOLDER ? path_below(mount->source, tree) : NULL;
        mount->writable &= !(inside && path_within_matches(inside, &facts->protected_paths));
    }
    EACH (match, &facts->protected_paths) {
        const char *target = path_join(plan->workspace, match->path);
        if (!is_read_only(plan, target) && !path_within_matches(match->path, &facts->hidden) &&
            mount_folders_above(facts, match, plan))
            mount_once(plan, path_join(tree, match->path), target, false, "protected");
    }
}

/* A new copy is made without the hidden paths, so it has none to cover. */
static bool is_masking(const Facts *facts)
{
    return facts->hidden.len > 0 && !facts->copy_is_new;
}

/* A mount covers one spelling, and the sandbox's kernel may take the others for different names. */
static void warn_of_spellings(const Facts *facts, Plan *plan)
{
    if (facts->ignores_case && (is_masking(facts) || facts->protected_paths.len > 0))
        vec_push(
            &plan->warnings,
            strf(
                "this file system ignores case, so the agent may reach a hidden or protected path by another spelling, such as .ENV for .env\n"
                "%skeep what must be safe outside the workspace, or the project on a case-sensitive volume",
                is_masking(facts) ? "use --copy: a new copy is made without the hidden paths; or\n" : ""));
}

static bool plan_hidden(const Facts *facts, Plan *plan, Error *err)
{
    EACH (hidden, &facts->hidden) {
        if (hidden->tracked)
            return fail(
                err,
                "SAGENT_HIDE matches %s, but git tracks it, so the history would reveal it\nleave it out with !%s after the pattern, or take it out of git",
                text_escape(hidden->path), text_escape(hidden->path));
        /* A link can lead into a hidden folder, and a mount for its target would expose that folder. */
        if (is_masking(facts) && !path_within_matches(path_parent(hidden->path), &facts->hidden) &&
            !is_mounted(plan, path_join(plan->workspace, hidden->path)) &&
            mount_folders_above(facts, hidden, plan))
            PUSH(&plan->mounts,
                 (Mount){MOUNT_MASK,
                         path_join(plan->request.run_folder,
                                   hidden->is_folder ? RUN_UNREADABLE_FOLDER : RUN_UNREADABLE_FILE),
                         path_join(plan->workspace, hidden->path), false, .purpose = "hidden"});
    }
    return true;
}

static void announce_private_folders(const Facts *facts, Plan *plan)
{
    StrVec found = {0};
    EACH (folder, &facts->private_folders)
        vec_add(&found, folder->reason ? strf("%s: %s", folder->name, folder->reason) : NULL);
    if (found.len > 0)
        vec_push(
            &plan->said_once,
            strf("the sandbox gets its own, at first empty, version of these, and yours stay as they are:%s\n"
                 "SAGENT_PRIVATE_DIRS=none shares them instead",
                 text_list(&found)));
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
        mount_once(plan, folder->store, path_join(plan->workspace, folder->name), true,
                   "the sandbox's own version");
    }
    announce_private_folders(facts, plan);
    if ((is_masking(facts) && !check_count(&facts->hidden, SET_HIDE, err)) ||
        !check_count(&facts->protected_paths, SET_PROTECT, err))
        return false;
    warn_of_spellings(facts, plan);
    plan_protected(facts, plan);
    return plan_hidden(facts, plan, err);
}
