/* Joining a running sandbox with a shell. The run's record answers every question, so the engine
 * is asked none. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "sagent/base/sandbox.h"
#include "sagent/launch/launch.h"
#include "sagent/plan/argv.h"
#include "sagent/plan/run_folder.h"
#include "sagent/plan/steps.h"
#include "sagent/runs/runs.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "sagent/sys/terminal.h"
#include "session.h"

static bool has_nothing_beyond(const StrVec *running, const StrVec *wanted)
{
    EACH (item, running)
        if (!strings_have(wanted->items, *item))
            return false;
    return true;
}

static bool satisfies(const Json *confinement, const Settings *settings, SettingId id)
{
    const Setting *setting = &settings_table[id];
    const int64_t wanted = setting_number(settings, id);
    const StrVec items = json_strings(confinement, setting->name);
    switch (setting_chosen(settings, id) ? setting->confinement : NOT_CONFINING) {
    case LOWER_IS_TIGHTER:
        return json_number(confinement, setting->name, INT64_MAX) <= wanted;
    case HIGHER_IS_TIGHTER:
        return json_number(confinement, setting->name, -1) >= wanted;
    case FEWER_IS_TIGHTER: /* an allowlist means nothing to a shell that asks for an open network */
        return setting_network(settings) == NETWORK_OPEN ||
               has_nothing_beyond(&items, setting_list(settings, id));
    case MUST_MATCH:
        return str_eq(json_string(confinement, setting->name, NULL), setting_text(settings, id));
    default:
        return true;
    }
}

/* The first setting that the user chose and the running sandbox does not live up to, or NULL. */
static const char *unmet_setting(const Run *run, const Settings *settings)
{
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (!satisfies(run->record.confinement, settings, id))
            return settings_table[id].name;
    return NULL;
}

static const Run *newest_fit(const Launch *launch, const Runs *runs)
{
    const Run *newest = NULL;
    const char *unmet = NULL;
    EACH (run, runs) {
        if (run_state(run) != RUN_RUNNING || !str_eq(run->record.copy, launch->request.copy) ||
            !str_eq(run->record.agent, launch->request.agent->name) ||
            !str_eq(run->record.workspace, launch->facts.workspace.physical) ||
            !str_eq(run->record.origin, launch->facts.folder.origin))
            continue;
        if (unmet_setting(run, &launch->settings))
            unmet = unmet_setting(run, &launch->settings);
        else if (!newest || run->record.started > newest->record.started)
            newest = run;
    }
    if (unmet && !newest)
        report_notice("starting a fresh sandbox: the running one has another %s", unmet);
    return newest;
}

bool launch_find_running(Launch *launch, Joining *joining)
{
    const Runs runs = runs_alive();
    const Run *run = runs.len > 0 && launch_gather_facts(launch, NULL) ? newest_fit(launch, &runs) : NULL;
    if (!run)
        return false;
    const PlanInput input = launch_plan_input(launch);
    const Engine engine = run_engine(run);
    Plan plan = plan_begin(&input, &launch->request);
    /* Otherwise it would inherit those of the launch. */
    plan_set_variable(&plan, HABIT_PREFIX "UMASK", "22");
    plan_set_variable(&plan, HABIT_PREFIX "EDITOR", "");
    plan_set_variable(&plan, HABIT_PREFIX "VISUAL", "");
    plan_joining_environment(&input, &run->record.withheld, &plan);
    const char *name = strf("join-%s", random_hex(TOKEN_DIGITS));
    plan_set_variable(&plan, JOIN_VARIABLE, name);
    *joining = (Joining){
        plan_exec_command(&plan, &engine, launch->facts.env, run->record.container),
        /* An earlier release's run has no such state, and its guest writes no receipt. */
        .receipt = run_has_been(run, RUN_PREPARING) ? strf("%s/" RUN_SHARED "/%s", run->folder, name) : NULL};
    return true;
}

static bool has_started(int receipt)
{
    struct stat info;
    return fstat(receipt, &info) != 0 || info.st_size > 0;
}

/* Until the shell has started, stderr is held back: it can only be the engine saying that the container is
 * gone. */
static void pass_stderr_on(Child *enter)
{
    if (has_started(*(const int *)enter->context)) {
        fd_write(STDERR_FILENO, enter->err.data, enter->err.len);
        enter->err.len = 0;
    }
}

static int input_waiting(void)
{
    int bytes = 0;
    return !isatty(STDIN_FILENO) && ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 ? bytes : 0;
}

bool launch_enter(Joining *joining, Error *err)
{
    Child *enter = &joining->enter;
    /* Kept open, since the run's folder may be gone by the time that we look. */
    AUTO_FD receipt =
        joining->receipt ? open(joining->receipt, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
    joining->came_too_late = joining->receipt && receipt < 0 && errno == ENOENT;
    if (joining->came_too_late)
        return true;
    if (receipt >= 0)
        fchmod(receipt, 0666); /* under sudo it is root's */
    enter->pipes_stderr = true;
    enter->on_output = pass_stderr_on;
    enter->context = &receipt;
    const Terminal terminal = terminal_save();
    const int waiting = input_waiting();
    if (!child_start(enter, err))
        return false;
    child_finish(enter, NULL);
    enter->context = NULL;
    terminal_restore(&terminal, false);
    joining->came_too_late = enter->status != 0 && !signals_stop() && !has_started(receipt);
    if (receipt >= 0)
        unlink(joining->receipt);
    if (!joining->came_too_late)
        fd_write(STDERR_FILENO, enter->err.data, enter->err.len);
    return !joining->came_too_late || input_waiting() >= waiting ||
           fail(
               err,
               "the sandbox ended as the shell joined it, and took some of the input along\nnothing was run; run it again");
}
