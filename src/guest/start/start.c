/* The sandbox's first steps, and those of a shell that joins it. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/report.h"
#include "sagent/sys/spool.h"
#include "start.h"

#define UNSHARED_FIX "the engine runs in a VM or on another computer: share that folder with it"

/* The host gathers it while the container starts, and leaves it empty if it gives up. */
static bool read_handover(const Handover **handover, Error *err)
{
    const int64_t started = clock_ms();
    while (!file_exists(SANDBOX_RUN "/" HANDOVER_FILE) && file_exists(SANDBOX_SPOOL))
        poll(NULL, 0, clock_ms() - started < 200 ? 1 : 20);
    if (file_exists(SANDBOX_RUN "/" HANDOVER_FILE) && !*file_text(SANDBOX_RUN "/" HANDOVER_FILE))
        _exit(EXIT_REFUSED);
    const Json *json = json_parse(file_text(SANDBOX_RUN "/" HANDOVER_FILE));
    tree_remove(SANDBOX_RUN "/" HANDOVER_FILE);
    if (!json)
        return fail(err, "the engine cannot see sagent's state folder\n" UNSHARED_FIX);
    *handover = handover_from(json);
    report_set_name((*handover)->name);
    return true;
}

/* Detects a VM that does not share the workspace. The host can foresee that only for the VMs that it knows. */
static bool check_workspace(const Handover *handover, Error *err)
{
    const char *workspace = handover->workspace;
    return !handover->workspace_has_files || folder_has_entries(workspace) ||
           fail(
               err,
               "the workspace %s is empty or unreadable inside the sandbox, but not on your computer\n" UNSHARED_FIX,
               workspace);
}

/* The descriptor stays open until the agent takes this process over. */
static bool announce(const Handover *handover, Error *err)
{
    (void)handover;
    pidns_announce(folder_open(SANDBOX_RUN));
    return spool_tell(SANDBOX_SPOOL, VERB_HERE, &(Buf){0}) || fail_errno(err, "cannot write to " SANDBOX_SPOOL);
}

static bool check_inodes(const Handover *handover, Error *err)
{
    const Json *inodes = handover->inodes;
    EACH_JSON (inode, inodes) {
        struct stat info;
        if (stat(inode->string, &info) == 0 &&
            !str_eq(strf("%llu", (unsigned long long)info.st_ino), inode->valuestring))
            return fail(
                err,
                "%s is not the folder that sagent checked\nit was replaced during the start, or " UNSHARED_FIX,
                inode->string);
    }
    return true;
}

typedef struct {
    GuestStep *run;
    const char *consequence; /* the warning if it fails; NULL if the sandbox must then not start */
} Step;

static const Step steps[] = {
    {output_redirect, NULL},
    {announce, NULL},
    {volumes_prepare, NULL},
    {check_workspace, NULL},
    {check_inodes, NULL},
    {links_prepare, NULL},
    {home_prepare, NULL},
    {private_files_write, NULL},
    {home_defaults_write, "the package managers lack your settings"},
    {editor_announce, "the editor cannot be found"},
    {agent_choose, "the image's own agent is used"},
    {sign_in_apply, "your sign-in was not lent"},
    {state_merge, "the host's trust and MCP servers were not copied"},
    {setup_sync, "your set-up is not complete"},
    {needs_provide, "paths that your set-up names were not linked"},
    {hooks_prepare, NULL},
    {transcripts_prepare, "some conversations may not be found"},
    {git_prepare, "git may look for programs of the host's"},
    {ssh_prepare, "ssh is not set up"},
    {display_prepare, "pasting images will not work"},
    {gate_connect, NULL},
    {channel_ask, NULL},
    {relays_start, NULL},
    {nested_prepare, "nested containers are not set up"},
    {dtach_start, NULL},
    {mounts_verify, NULL},
};

static bool run_steps(const Handover *handover, Error *err)
{
    EACH_IN_ARRAY (step, steps) {
        if (step->run(handover, err))
            continue;
        if (!step->consequence)
            return false;
        report_problem(step->consequence, err);
    }
    return true;
}

/* The agent's interface will cover them, so sagent's hook has it show them again. The host's may tell
 * where a protection is weak, so the agent itself hears only the guest's. */
static void keep_warnings(const Handover *handover)
{
    const char *warnings = strf("%s%s", handover->warnings, report_warnings());
    const char *news = strf("When this sandbox started, the user was told:\n%s", report_warnings());
    if (*warnings && handover->own_terminal)
        file_ensure(SANDBOX_WARNINGS, warnings, NULL);
    if (*report_warnings() && handover->is_briefed)
        file_append(SANDBOX_RUN "/" NEWS_FILE, news, strlen(news));
}

/* These can take minutes, so the run counts as started, and the user can watch, detach or interrupt. */
static void prepare_project(const Handover *handover)
{
    Error err = {0};
    if (!pins_provide(handover, &err))
        report_problem("the image's versions are used, not the project's", &err);
    if (!project_set_up(handover, &err))
        report_problem("SAGENT_SETUP did not finish", &err);
    if (!needs_check_guards(handover, &err)) {
        report_error(&err);
        _exit(EXIT_REFUSED);
    }
    keep_warnings(handover);
}

int guest_start(const char *const *args)
{
    Error err = {0};
    const Handover *handover = NULL;
    const bool ready = process_prepare(&err) && read_handover(&handover, &err) && run_steps(handover, &err);
    if (!ready)
        report_error(&err);
    spool_tell(SANDBOX_SPOOL, ready ? VERB_READY : VERB_FAILED, &(Buf){0});
    if (!ready)
        return EXIT_REFUSED;
    if (handover->own_terminal)
        return terminal_run(handover, prepare_project, args);
    if (handover->direct_output)
        status_report_from_parent();
    prepare_project(handover);
    return process_exec(args);
}

int guest_enter(const char *const *args)
{
    Error err = {0};
    if (file_exists(SANDBOX_RUN "/" CLOSED_FILE) || !file_exists(SANDBOX_SPOOL))
        return EXIT_REFUSED;
    AUTO_FD receipt = open(path_join(SANDBOX_RUN, env_or(JOIN_VARIABLE, "")), O_WRONLY | O_SYNC | O_CLOEXEC);
    fd_write(receipt, "started", sizeof "started" - 1);
    unsetenv(JOIN_VARIABLE);
    if (process_prepare(&err))
        return process_exec(args);
    report_error(&err);
    return EXIT_REFUSED;
}
