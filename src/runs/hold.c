/* Holding sandboxes still while their files are changed or read. The engine freezes them where it can. A
 * rootless one cannot on cgroup v1, and there the guest stops each process instead. */
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/plan/run_folder.h"
#include "sagent/runs/runs.h"
#include "sagent/sys/signals.h"

enum { PAUSE_MS = 5, HOLDING_MS = 30000, LONGEST_NEWS = 4096 };

/* It outlives a killed sagent, so that no sandbox stays frozen. */
static bool start_keeper(const Runs *runs, Hold *hold)
{
    int ends[2];
    if (!pipe_open(ends) || (hold->keeper_pid = fork()) < 0)
        return false;
    if (hold->keeper_pid > 0) {
        fd_close(&ends[0]);
        hold->keeper = ends[1];
        return true;
    }
    Buf frozen = {0};
    fd_read(process_leave_parent("sagent-keeper", ends[0]), MIB, &frozen);
    const StrVec names = str_split(buf_text(&frozen), "\n");
    EACH (run, runs) {
        const Engine engine = run_engine(run);
        if (strings_have(names.items, run->record.container))
            engine_freeze(&engine, run->record.container, false);
    }
    _exit(0);
}

static bool stop_processes(const Run *run, Hold *hold, Error *err)
{
    const Engine engine = run_engine(run);
    Child holder = engine_root_call(&engine, run->record.container, STRINGS(SANDBOX_GUEST, "hold"));
    holder.keeps_input_open = true;
    holder.timeout_ms = 0;
    if (!child_start(&holder, err))
        return false;
    for (const int64_t deadline = clock_ms() + HOLDING_MS;
         !strchr(buf_text(&holder.out), '\n') && !child_poll(&holder) && !signals_stop() &&
         clock_ms() < deadline;
         child_collect(&holder))
        signals_sleep(PAUSE_MS);
    PUSH(&hold->holders, holder);
    return str_eq(buf_text(&holder.out), HELD_WORD "\n") ||
           fail(err,
                "the sandbox %s could not be held still, so nothing was changed\nend it, and run this again",
                run->record.container);
}

bool runs_hold(const Runs *runs, Hold *hold, Error *err)
{
    if (runs->len > 0 && !start_keeper(runs, hold))
        return fail_errno(err, "cannot start a process");
    EACH (run, runs) {
        const Engine engine = run_engine(run);
        const char *line = strf("%s\n", run->record.container);
        fd_write(hold->keeper, line, strlen(line));
        if (!engine_freeze(&engine, run->record.container, true) && run_state(run) < RUN_CLOSING &&
            !stop_processes(run, hold, err))
            return false;
    }
    return true;
}

void hold_release(Hold *hold)
{
    EACH (holder, &hold->holders) {
        holder->is_cleanup = true;
        child_close_input(holder, HOLDING_MS);
        child_finish(holder, NULL);
    }
    if (hold->keeper_pid > 0) {
        fd_close(&hold->keeper);
        waitpid(hold->keeper_pid, NULL, 0);
    }
    *hold = (Hold){0};
}

void run_tell_agent(const Run *run, const char *text)
{
    AUTO_FD shared = folder_open(path_join(run->folder, RUN_SHARED));
    Buf news = buf_of("");
    if (!file_read_at(shared, NEWS_FILE, LONGEST_NEWS, &news))
        news.len = 0;
    if (!strstr(buf_text(&news), text))
        buf_printf(&news, "%s\n", text);
    file_write_at(shared, NEWS_FILE, &news, 0600);
}
