/* Noticing that the sandbox has run into its limits. */
#include "sagent/text.h"
#include "session.h"

void limits_watch(Session *session)
{
    const Plan *plan = &session->launch->plan;
    const Limit *const limits[] = {[LIMIT_OF_MEMORY] = &plan->memory, [LIMIT_OF_TASKS] = &plan->pids};
    for (LimitKind kind = 0; kind < LIMIT_KIND_COUNT;
         kind++) /* without one, the cgroup may not be the sandbox's own */
        if (session->limit_counters[kind] < 0 && session->first_process && limits[kind]->effective > 0)
            session->limit_counters[kind] = limit_counter_open(session->first_process, kind);
}

static const char *limit_text(const Plan *plan, LimitKind kind)
{
    if (kind == LIMIT_OF_MEMORY)
        return strf(
            "a process was killed at the memory limit of %s, which files in /tmp count against; %s raises it",
            text_bytes(plan->memory.effective), settings_table[SET_MEMORY_LIMIT].name);
    return strf("a process could not start at the limit of %lld tasks; %s raises it",
                (long long)plan->pids.effective,
                settings_table[plan->nested ? SET_PIDS_LIMIT_NESTED : SET_PIDS_LIMIT].name);
}

void limits_check(Session *session)
{
    POOL_SCOPE;
    const Plan *plan = &session->launch->plan;
    for (LimitKind kind = 0; kind < LIMIT_KIND_COUNT; kind++) {
        int *counter = &session->limit_counters[kind];
        const int64_t count = *counter >= 0 ? limit_counter_read(*counter, kind) : 0;
        if (count != 0)
            fd_close(counter);
        if (count <= 0)
            continue;
        const char *text = limit_text(plan, kind);
        journal_add(&session->run, SEEN_LIMIT, text);
        notice_add(plan->workspace, NOTICE_VITAL, text);
        run_tell_agent(&session->run, strf("In this sandbox %s. Only the user can change that setting.", text));
    }
}
