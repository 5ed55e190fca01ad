/* Noticing that the sandbox has run into its limits. In a VM only the guest can, and it tells us. */
#include "sagent/base/text.h"
#include "session.h"

/* Without a limit, the cgroup or the disk may not be the sandbox's own. */
static bool is_in_force(const Plan *plan, LimitKind kind)
{
    return kind == LIMIT_OF_TMP ? plan->tmp_is_tmpfs
                                : (kind == LIMIT_OF_MEMORY ? plan->memory : plan->pids).effective > 0;
}

void limits_watch(Session *session)
{
    for (LimitKind kind = 0; kind < LIMIT_KIND_COUNT; kind++)
        if (session->limit_counters[kind] < 0 && session->first_process &&
            is_in_force(&session->launch->plan, kind))
            session->limit_counters[kind] = limit_counter_open(session->first_process, kind);
}

static const char *limit_text(const Plan *plan, LimitKind kind)
{
    const char *memory = settings_table[SET_MEMORY_LIMIT].name;
    if (kind == LIMIT_OF_TMP)
        return strf("/tmp became full, at %s; %s raises that", text_bytes(plan->memory.requested), memory);
    if (kind == LIMIT_OF_MEMORY)
        return strf(
            "a process was killed at the memory limit of %s, which files in /tmp count against; %s raises it",
            text_bytes(plan->memory.effective), memory);
    return strf("a process could not start at the limit of %lld tasks; %s raises it",
                (long long)plan->pids.effective,
                settings_table[plan->nested ? SET_PIDS_LIMIT_NESTED : SET_PIDS_LIMIT].name);
}

void limit_report(Session *session, LimitKind kind)
{
    const Plan *plan = &session->launch->plan;
    const char *text = limit_text(plan, kind);
    if (session->limits_reached[kind] || !is_in_force(plan, kind))
        return;
    session->limits_reached[kind] = true;
    journal_add(&session->run, SEEN_LIMIT, text);
    notice_add(plan->workspace, NOTICE_VITAL, text);
    run_tell_agent(&session->run, strf("In this sandbox %s. Only the user can change that setting.", text));
}

void limits_check(Session *session)
{
    POOL_SCOPE;
    for (LimitKind kind = 0; kind < LIMIT_KIND_COUNT; kind++) {
        int *counter = &session->limit_counters[kind];
        const int64_t count = *counter >= 0 ? limit_counter_read(*counter, kind) : 0;
        if (count != 0)
            fd_close(counter);
        if (count > 0)
            limit_report(session, kind);
    }
}
