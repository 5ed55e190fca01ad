/* The host's folders that a launch asks for. */

#include "folders.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"

static bool is_wanted(const Folders *folders, const char *path)
{
    EACH (folder, folders)
        if (!folder->in_config && path_within(path, folder->path->physical))
            return true;
    return false;
}

static void want_named_folders(const PlanInput *in, Folders *folders)
{
    EACH (named, &in->facts->named_paths) {
        const bool writable =
            named->use.option->path == PATH_WORKED_IN && !setting_on(in->settings, SET_READ_ONLY);
        if (named->path.is_folder && !is_wanted(folders, named->path.physical))
            PUSH(folders,
                 (Folder){&named->path, strf("%s folder", named->use.name), writable, "name another folder",
                          .watch = writable ? WATCH_REPOSITORIES : WATCH_NOTHING, .is_argument = true});
    }
}

Folders folders_wanted(const PlanInput *in)
{
    const Facts *facts = in->facts;
    const bool writable = !setting_on(in->settings, SET_READ_ONLY);
    Folders folders = {0};
    PUSH(&folders, (Folder){&facts->workspace, "workspace", writable,
                            .otherwise = "start from a project's folder", .watch = WATCH_REPOSITORIES});
    if (facts->drop.given && !str_eq(facts->drop.physical, facts->workspace.physical))
        PUSH(&folders, (Folder){&facts->drop, "drop folder", true,
                                "create it, or set SAGENT_DROP_DIR to another folder or to none",
                                .optional = !setting_chosen(in->settings, SET_DROP_DIR)});
    const char *git_folder = facts->repository.out_of_reach ? NULL : facts->repository.git_folder.physical;
    EACH (extra, &facts->extra_mounts)
        if (!extra->writable || !str_eq(extra->path.physical, git_folder)) /* the git folder is added below */
            PUSH(&folders,
                 (Folder){&extra->path, "extra mount", extra->writable,
                          .otherwise = "change --mount or SAGENT_EXTRA_MOUNTS", .may_be_file = true,
                          .watch = extra->path.is_folder && !folder_holds_home(facts, extra->path.physical)
                                       ? WATCH_REPOSITORIES
                                       : WATCH_NOTHING});
    want_named_folders(in, &folders);
    if (git_folder)
        PUSH(&folders, (Folder){&facts->repository.git_folder, "git folder", writable && !facts->copy_tree, "",
                                .optional = true, .watch = WATCH_REPOSITORIES});
    EACH (shared, &facts->shared_folders)
        PUSH(&folders, (Folder){&shared->path, shared->purpose, true, "", .optional = true,
                                .in_config = shared->below, .watch = shared->watch});
    return folders;
}

bool folder_holds_home(const Facts *facts, const char *physical)
{
    return path_within(facts->home, physical);
}
