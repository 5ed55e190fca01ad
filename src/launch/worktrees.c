/* Transcripts of the worktrees that the agent makes for itself. One that it names during the run can have no
 * mount, so its transcripts go to the volume, and a helper moves them to the host afterwards. */
#include "sagent/path.h"
#include "sagent/sandbox.h"
#include "session.h"

#define RECORD_FILE "worktrees.json"
#define STAMP_FILE "worktrees-seen" /* in the workspace's store */

enum { RECORD_FORMAT = 1 };

bool worktrees_prepare(const Launch *launch, Error *err)
{
    const Plan *plan = &launch->plan;
    const Agent *agent = plan->request.agent;
    const AgentWorktrees *worktrees = &launch->facts.agent_worktrees;
    Helper helper = {.workspace = plan->workspace,
                     .root_with = STRINGS("CHOWN", "DAC_OVERRIDE", "SETUID", "SETGID")};
    EACH (mount, &plan->mounts)
        if (mount->kind == MOUNT_VOLUME && str_eq(mount->target, plan->config_folder))
            PUSH(&helper.volumes, (HelperVolume){mount->source, HELPER_VOLUMES, .writable = true});
    if (!worktrees->folder || !plan->image || plan->request.captured)
        return true;
    Json *record = json_object();
    json_set_number(record, "format", RECORD_FORMAT);
    json_set_string(record, "folder", worktrees->folder);
    json_set_string(record, "transcripts", worktrees->transcripts);
    json_set_string(record, "image", plan->image);
    json_set_strings(record, "options", engine_helper_options(&launch->engine, &helper).items);
    json_set_strings(record, "command",
                     STRINGS("/opt/sagent/libexec/move-transcripts",
                             path_join(HELPER_VOLUMES, agent->transcripts), HELPER_FOLDER, worktrees->prefix));
    return file_ensure(path_join(plan->request.run_folder, RECORD_FILE), json_print(record), err);
}

/* Another sandbox's conversation may still be going on in there. The last one to end moves them all. */
static bool is_last(const Run *run, const char *workspace)
{
    const Runs runs = runs_alive();
    EACH (other, &runs)
        if (!str_eq(path_name(other->folder), path_name(run->folder)) && run_state(other) == RUN_RUNNING &&
            str_eq(json_string(other->record, "workspace", ""), workspace) &&
            file_exists(path_join(other->folder, RECORD_FILE)))
            return false;
    return true;
}

void worktrees_move_transcripts(const Run *run)
{
    const Json *record = json_parse(file_text(path_join(run->folder, RECORD_FILE)));
    const char *workspace = json_string(run->record, "workspace", "");
    const char *seen = path_join(store_folder(workspace), STAMP_FILE);
    /* Its time changes with each worktree that comes or goes. Without that, no container need start. */
    struct stat info;
    if (run->container_may_remain || lstat(json_string(record, "folder", ""), &info) != 0 ||
        str_eq(file_text(seen), file_stamp(&info)) || !is_last(run, workspace))
        return;
    const StrVec options = json_strings(record, "options"), command = json_strings(record, "command");
    Child helper = engine_folder_helper(&options, json_string(record, "transcripts", ""),
                                        json_string(record, "image", ""), command.items);
    Error err = {0};
    if (!child_run(&helper, &err) || !file_ensure(seen, file_stamp(&info), &err))
        notice_add(workspace, NOTICE_ROUTINE,
                   strf("the transcripts of this run's worktrees are still in the volume: %s\n"
                        "the next run here tries again",
                        err.cause));
}
