/* The gate's container. Its secrets go in through its input and its log comes back on its output. It
 * ends when that input closes, so it cannot outlive us. */
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/network/network.h"
#include "sagent/plan/argv.h"
#include "sagent/plan/broker.h"
#include "sagent/sys/report.h"
#include "session.h"

static const char *target_of(const LogEntry *entry)
{
    return entry->port == 80 || entry->port == 443 ? entry->host : strf("%s:%d", entry->host, (int)entry->port);
}

/* The journal has each host once, up to a number that only a flood reaches. */
static bool is_new_host(Session *session, NoteKind kind, const char *target)
{
    const char *line = strf("\n%d %s\n", kind, target);
    if (strstr(session->hosts.data, line) || session->hosts.len > 64 * KIB)
        return false;
    buf_puts(&session->hosts, line + 1);
    journal_add(&session->run, session->hosts.len > 64 * KIB ? SEEN_LIMIT : kind,
                session->hosts.len > 64 * KIB ? "further hosts are only in `sagent network log`" : target);
    return true;
}

/* curl, git and fetch show only a status, so the agent is told which host it was. */
static void tell_of_refusal(Session *session, const char *target)
{
    run_tell_agent(
        &session->run,
        strf("The sandbox's network policy refused %s. If you need it, ask the user to run `sagent network "
             "allow %s` in the project's folder on their computer.",
             target, target));
    if (is_new_host(session, SEEN_REFUSAL, target) && !session->run.record.is_probe)
        notify_of_refusal(session, target);
}

static void count_refusal(Refusals *refusals, const char *target)
{
    const size_t used = strlen(refusals->hosts);
    refusals->count++;
    if (strings_have(str_split(refusals->hosts, ", ").items, target))
        return;
    if (used + strlen(target) + sizeof ", " <= sizeof refusals->hosts)
        snprintf(refusals->hosts + used, sizeof refusals->hosts - used, "%s%s", used ? ", " : "", target);
    else
        refusals->more = true;
}

static void on_output(Child *gate)
{
    POOL_SCOPE;
    Session *session = gate->context;
    const char *end = strrchr(buf_text(&gate->out), '\n');
    if (!end)
        return;
    const size_t len = (size_t)(end - gate->out.data) + 1;
    const StrVec lines = str_split(str_copy(gate->out.data, len), "\n");
    Buf entries = {0};
    StrVec refused = {0};
    LogEntry entry;
    EACH (line, &lines) {
        if (str_eq(*line, "started"))
            session->gate_has_started =
                file_ensure(path_join(session->run.folder, RUN_GATE_STARTED_FILE), "\n", NULL);
        session->gate_has_ended |= str_eq(*line, "ended");
        if (!log_entry_parse(*line, &entry)) /* the proxy's remarks about itself */
            continue;
        buf_printf(&entries, "%s\n", *line);
        if (log_entry_is_refusal(&entry))
            vec_push(&refused, target_of(&entry));
        else
            is_new_host(session, SEEN_HOST, target_of(&entry));
    }
    EACH (target, &refused)
        count_refusal(&session->refusals, *target);
    network_log_append(session->launch->plan.workspace, buf_text(&entries));
    EACH (target, &refused)
        tell_of_refusal(session, *target);
    buf_drop(&gate->out, len);
}

bool gate_is_needed_first(const Plan *plan)
{
    return plan->brokered || plan->secrets.len > 0 || *plan->runtime ||
           forwarding_any(&plan->gate_forwarding) || plan->engine_ports.len > 0;
}

static bool make_volume(const Session *session, Error *err)
{
    const Launch *launch = session->launch;
    Child create = engine_gate_volume_call(&launch->engine, launch->plan.gate);
    return launch->plan.gate_sockets.kind != MOUNT_GATE_VOLUME ||
           (reaper_start_call(&session->reaper, &create, err) && child_finish(&create, err));
}

static bool start_container(Session *session, Error *err)
{
    const Launch *launch = session->launch;
    session->gate = plan_gate_command(&launch->plan, &launch->engine);
    session->gate.on_output = on_output;
    session->gate.context = session;
    session->gate_starts++;
    if (!engine_join_network(&launch->engine, launch->plan.image, &session->gate, &session->gate_seat, err) ||
        !reaper_start_call(&session->reaper, &session->gate, err))
        return false;
    session->run.gate_is_gone = false;
    session->gate_state = GATE_OPEN;
    return true;
}

bool gate_start(Session *session, Error *err)
{
    if (!session->launch->plan.gate)
        return true;
    session->gate_input = pool_alloc(sizeof *session->gate_input);
    *session->gate_input = buf_of("");
    return (make_volume(session, err) && start_container(session, err)) ||
           fail_within(err, "cannot start the gate");
}

Policy launch_policy(const Launch *launch, const HostState *host)
{
    const PlanInput input = launch_plan_input(launch);
    Policy policy = policy_make(&input, &launch->plan);
    policy_add_registries(&policy, &host->registries);
    policy_add_services(&policy, &launch->plan, &host->gh_tokens);
    return policy;
}

void gate_configure(const Session *session, const HostState *host)
{
    const Launch *launch = session->launch;
    if (session->gate_state == GATE_NONE)
        return;
    const Policy policy = launch_policy(launch, host);
    buf_printf(session->gate_input, "%s\n", json_print_compact(gate_files(&policy, &launch->plan)));
    child_send(&session->gate, session->gate_input->data, session->gate_input->len);
}

void gate_dismiss(Session *session)
{
    if (session->gate_state != GATE_OPEN)
        return;
    child_close_input(&session->gate, session->launch->engine.timeout_ms);
    session->gate_state = GATE_DISMISSED;
}

static void finish(Session *session, Error *err)
{
    gate_dismiss(session);
    session->run.gate_is_gone = child_finish(&session->gate, err);
    session->gate_state = GATE_NONE;
}

/* The sandbox waits for the gate meanwhile. */
static bool start_on_another_network(Session *session, Error *err)
{
    const Launch *launch = session->launch;
    if (session->gate_has_started || session->gate_starts == MOST_NETWORK_TRIES ||
        !engine_network_failed(&launch->engine, &session->gate_seat, buf_text(&session->gate.err)))
        return false;
    engine_leave_network(&session->gate_seat);
    engine_remove(&launch->engine, launch->plan.gate);
    if (!start_container(session, err))
        return false;
    child_send(&session->gate, session->gate_input->data, session->gate_input->len);
    return true;
}

void gate_serve(Session *session)
{
    if (session->gate_state == GATE_NONE)
        return;
    child_collect(&session->gate);
    if (!child_poll(&session->gate) || session->gate_state == GATE_DISMISSED)
        return;
    Error err = {.cause = "it was stopped"};
    finish(session, &err);
    if (start_on_another_network(session, &err))
        return;
    const Buf why = buf_of(err.cause);
    file_write_at(session->shared, GATE_FAILED_FILE, &why, 0600);
    if (agent_has_run(session) && session->gate_has_started)
        report_problem("the gate has ended, and nothing can pass it any more", &err);
    else if (!session->gate_has_started && !gate_is_needed_first(&session->launch->plan))
        session->gate_failure = strf("%s", err.cause);
}

/* One that has not started has let nothing through, and so has nothing to tell. */
static void await_last_log_line(Session *session)
{
    const bool may_have_served =
        file_exists(path_join(session->launch->plan.gate_sockets.source, "proxy.sock"));
    const int64_t deadline = clock_ms() + session->launch->engine.timeout_ms;
    for (child_collect(&session->gate);
         (may_have_served || session->gate_has_started) && !session->gate_has_ended &&
         !child_poll(&session->gate) && clock_ms() < deadline;
         child_collect(&session->gate))
        poll(&(struct pollfd){.fd = child_output_fd(&session->gate, STDOUT_FILENO), .events = POLLIN}, 1, 10);
    child_collect(&session->gate);
    session->run.gate_is_gone = true;
}

void gate_stop(Session *session)
{
    const Refusals *refusals = &session->refusals;
    if (session->gate_state != GATE_NONE && has_left_engine(session))
        await_last_log_line(session);
    else if (session->gate_state != GATE_NONE)
        finish(session, NULL);
    engine_leave_network(&session->gate_seat);
    if (refusals->count > 0)
        report_notice("refused %s: %s%s; `%s network allow HOST` allows one",
                      text_count(refusals->count, "connection"), refusals->hosts,
                      refusals->more ? " and more" : "", report_name());
}
