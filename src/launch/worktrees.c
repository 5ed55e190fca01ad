/* What the agent's new worktrees leave in the volumes, and a helper moves to the host afterwards. One that it
 * names during the run can have no mount for its transcripts. And where the workspace lies directly in the home
 * folder, one at ../NAME lands in the home volume itself. */
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/git/git.h"
#include "session.h"

#define RECORD_FILE "worktrees.json"
#define HOME_RECORD_FILE "home-worktrees.json"
/* In the workspace's store. */
#define STAMP_FILE "worktrees-seen"
#define HOME_STAMP_FILE "home-worktrees-seen"

enum { RECORD_FORMAT = 1 };

/* What a later process needs to start a helper on the volume at `target`. */
static Json *helper_record(const Launch *launch, const char *target, const char *const *root_with)
{
    const Plan *plan = &launch->plan;
    Helper helper = {.workspace = plan->workspace, .root_with = root_with};
    EACH (mount, &plan->mounts)
        if (mount->kind == MOUNT_VOLUME && str_eq(mount->target, target))
            PUSH(&helper.volumes, (HelperVolume){mount->source, HELPER_VOLUMES, .writable = true});
    Json *record = json_object();
    json_set_number(record, "format", RECORD_FORMAT);
    json_set_string(record, "image", plan->image);
    json_set_strings(record, "options", engine_helper_options(&launch->engine, &helper).items);
    return record;
}

static bool run_helper(const Json *record, const char *folder, const StrVec *command, Error *err)
{
    const StrVec options = json_strings(record, "options");
    Child helper = engine_folder_helper(&options, folder, json_string(record, "image", ""), command->items);
    return child_run(&helper, err);
}

static bool prepare_for_home(const Launch *launch, Error *err)
{
    const Plan *plan = &launch->plan;
    const Repository *repository = &launch->facts.repository;
    if (!repository->common || repository->out_of_reach || plan->request.copy ||
        !str_eq(path_parent(plan->workspace), plan->home))
        return true;
    Json *record = helper_record(launch, plan->home, NULL);
    json_set_string(record, "worktrees", path_join(repository->common, "worktrees"));
    return file_ensure(path_join(plan->request.run_folder, HOME_RECORD_FILE), json_print(record), err);
}

static bool prepare_for_transcripts(const Launch *launch, Error *err)
{
    const Plan *plan = &launch->plan;
    const Agent *agent = plan->request.agent;
    const AgentWorktrees *worktrees = &launch->facts.agent_worktrees;
    if (!worktrees->folder)
        return true;
    Json *record =
        helper_record(launch, plan->config_folder, STRINGS("CHOWN", "DAC_OVERRIDE", "SETUID", "SETGID"));
    json_set_string(record, "folder", worktrees->folder);
    json_set_string(record, "transcripts", worktrees->transcripts);
    json_set_strings(record, "command",
                     STRINGS("/opt/sagent/libexec/move-transcripts",
                             path_join(HELPER_VOLUMES, agent->transcripts), HELPER_FOLDER, worktrees->prefix));
    return file_ensure(path_join(plan->request.run_folder, RECORD_FILE), json_print(record), err);
}

bool worktrees_prepare(const Launch *launch, Error *err)
{
    return !launch->plan.image || launch->plan.request.captured ||
           (prepare_for_home(launch, err) && prepare_for_transcripts(launch, err));
}

/* Another sandbox's conversation may still be going on in there. The last one to end moves them all. */
static bool is_last(const Run *run, const char *workspace)
{
    const Runs runs = runs_alive();
    EACH (other, &runs)
        if (!str_eq(path_name(other->folder), path_name(run->folder)) && run_state(other) == RUN_RUNNING &&
            str_eq(other->record.workspace, workspace) && file_exists(path_join(other->folder, RECORD_FILE)))
            return false;
    return true;
}

void worktrees_move_transcripts(const Run *run)
{
    const Json *record = json_parse(file_text(path_join(run->folder, RECORD_FILE)));
    const char *workspace = run->record.workspace;
    const char *seen = path_join(store_folder(workspace), STAMP_FILE);
    /* Its time changes with each worktree that comes or goes. Without that, no container need start. */
    struct stat info;
    if (run->container_may_remain || lstat(json_string(record, "folder", ""), &info) != 0 ||
        str_eq(file_text(seen), file_stamp(&info)) || !is_last(run, workspace))
        return;
    const StrVec command = json_strings(record, "command");
    Error err = {0};
    if (!run_helper(record, json_string(record, "transcripts", ""), &command, &err) ||
        !file_ensure(seen, file_stamp(&info), &err))
        notice_add(workspace, NOTICE_ROUTINE,
                   strf("the transcripts of this run's worktrees are still in the volume: %s\n"
                        "the next run here tries again",
                        err.cause));
}

static bool is_last_of_project(const Run *run, const char *workspace)
{
    const Runs runs = runs_alive();
    EACH (other, &runs)
        if (!str_eq(path_name(other->folder), path_name(run->folder)) && run_state(other) < RUN_CLOSING &&
            str_eq(project_folder(other->record.workspace).project, project_folder(workspace).project))
            return false;
    return true;
}

/* By copying, which leaves set-id bits behind. If this fails they stay in the home, and the guard names them.
 */
void worktrees_move_from_home(const Run *run)
{
    const Json *record = json_parse(file_text(path_join(run->folder, HOME_RECORD_FILE)));
    const char *all = json_string(record, "worktrees", ""), *beside = beside_folder(run);
    const char *workspace = run->record.workspace, *home = path_parent(workspace);
    const StrVec names = folder_list(all);
    const char *tried = names.len > 0 ? path_join(store_folder(workspace), HOME_STAMP_FILE) : "";
    StrVec command = {0};
    vec_add(&command, "sh", "-c",
            "for each; do cp -RP --preserve=timestamps -t \"$0\" \"$each\" && rm -rf \"$each\"; done",
            HELPER_FOLDER);
    const size_t without_paths = command.len;
    EACH (name, &names) {
        const char *own = path_join(all, *name), *dot_git = git_pointer_in(own, "gitdir", "");
        const char *folder = dot_git ? path_parent(dot_git) : "/";
        if (str_eq(path_parent(folder), home) && *path_name(folder) != '.' && !file_exists(dot_git) &&
            file_modified(path_join(own, "gitdir")) >= file_modified(tried) - 1)
            vec_push(&command, path_join(HELPER_VOLUMES, path_name(folder)));
    }
    if (command.len == without_paths || run->container_may_remain || !is_last_of_project(run, workspace) ||
        !folder_make(beside, NULL))
        return;
    run_helper(record, beside, &command, NULL);
    file_write(tried, &(Buf){0}, 0600, NULL); /* one that the user has deleted costs no container again */
}
