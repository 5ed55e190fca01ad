/* The network's log, and trying and widening its policy. */
#include <string.h>

#include "common.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/base/url.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/launch/channel.h"
#include "sagent/network/network.h"
#include "sagent/runs/runs.h"
#include "sagent/sys/net.h"
#include "sagent/sys/signals.h"

enum { GATE_PAUSE_MS = 10 };

static bool load_here(const Invocation *call, Launch *launch, Error *err)
{
    return load(call, launch, err) && launch_gather_facts(launch, err);
}

static int network_log(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    if (!load_here(call, &launch, &err))
        return exit_with(EXIT_USAGE, &err);
    const LogEntries entries = network_log_read(launch.facts.workspace.physical);
    Json *json = json_object(), *list = json_set(json, "connections", json_array());
    Table table = {0};
    table_row(&table, "TIME", "HOST", "PORT", "VERDICT", "SENT", "RECEIVED");
    EACH (entry, &entries) {
        const bool allowed = str_eq(entry->verdict, "allowed");
        const char *verdict = allowed ? "allowed" : log_entry_is_refusal(entry) ? "refused" : "failed";
        Json *row = json_append_object(list);
        json_set_number(row, "time", entry->time);
        json_set_string(row, "host", entry->host);
        json_set_number(row, "port", entry->port);
        json_set_string(row, "verdict", verdict);
        json_set_string(row, "reason", allowed ? NULL : entry->verdict);
        json_set_number(row, "sent", entry->sent);
        json_set_number(row, "received", entry->received);
        table_row(&table, time_text(entry->time), entry->host, strf("%d", (int)entry->port),
                  allowed ? verdict : strf("%s (%s)", verdict, entry->verdict), text_bytes(entry->sent),
                  text_bytes(entry->received));
    }
    if (has_flag(call, "--json"))
        return print_json(json);
    if (entries.len == 0)
        report_notice(
            "nothing is logged for this folder; only runs with --network internet or allowlist, or the broker, have a log");
    else
        table_print(&table, TABLE_HEADED);
    return 0;
}

static bool tell_gate(const Run *run, const Settings *settings, const char *entry, Error *err)
{
    Policy addition = {0};
    const Engine engine = run_engine(run);
    const char *name = run->record.agent;
    const Agent *agent = agent_named(name);
    if (!agent && str_eq(entry, "@agent") && !agent_load(settings_agents_folder(), name, &agent, err))
        return false;
    policy_add(&addition, agent, setting_credentials(settings), entry);
    if (loopback_port(entry))
        policy_add_host_port(&addition, loopback_port(entry));
    while (!file_exists(path_join(run->folder, RUN_GATE_STARTED_FILE)) &&
           clock_now_ms() < run->record.started_ms + RUN_END_MS && !signals_stop())
        signals_sleep(GATE_PAUSE_MS);
    const Buf files = buf_of(json_print_compact(gate_rule_files(&addition)));
    return engine_exec(&engine, run->record.gate, STRINGS(GATE_PROGRAM, "allow"), &files, err) ||
           fail_within(err, "it is saved, but a running sandbox's gate did not take it");
}

/* For clients that know no proxy. An earlier release's run has no "unrouted", and no such guest. */
static bool forward_raw_tcp(const Run *run, const char *entry, Error *err)
{
    const Engine engine = run_engine(run);
    const int local = loopback_port(entry);
    RawTarget target = {LOOPBACK, LOOPBACK, local};
    if (!run->record.unrouted || (!local && !raw_target_of(entry, &target)))
        return true;
    Forwarding forwarding = {0};
    PUSH(&forwarding.ports, (Port){local, local, PORT_OF_HOST});
    Child name = engine_root_call(&engine, run->record.container,
                                  STRINGS(SANDBOX_GUEST, "add-host", target.host, target.address));
    Child forward = engine_exec_call(
        &engine, run->record.container,
        STRINGS(SANDBOX_GUEST, "forward", target.host, target.address, strf("%d", target.port)));
    if (local) /* it fails when the gate has that port already */
        channel_start(run, run->record.gate, &forwarding, NULL);
    return ((local || child_run(&name, err)) && child_run(&forward, err)) ||
           fail_within(err, "it is allowed, but in a running sandbox only through the proxy");
}

static bool add_package_hosts(Launch *launch, Policy *policy, Error *err)
{
    StrVec hosts = {0};
    if (!launch_find_engine(launch, err) || !launch_find_image(launch, err))
        return false;
    if (!launch->image.present)
        return fail(err, "the image is not built yet\nrun `%s build`", report_name());
    if (!engine_read_image_file(&launch->engine, launch->image.own_tag, PACKAGE_HOSTS, &hosts, err))
        return false;
    EACH (host, &hosts)
        policy_add(policy, launch->request.agent, CREDENTIALS_COPY, *host);
    return true;
}

static bool check_policy(Launch *launch, const NetRule *target, const char **reason)
{
    Error err = {0};
    if (setting_network(&launch->settings) == NETWORK_NONE) {
        *reason = "there is no network";
        return false;
    }
    launch_plan(launch, &err); /* a refused launch still has a policy */
    const PlanInput input = launch_plan_input(launch);
    const HostState host = hoststate_gather(&input, &launch->plan);
    Policy policy = launch_policy(launch, &host);
    if (!policy_allows(&policy, target, reason) && policy.packages && !policy.any_name &&
        !add_package_hosts(launch, &policy, &err))
        report_problem("@packages was left out", &err);
    return policy_allows(&policy, target, reason);
}

static bool is_one_host(const NetRule *rule)
{
    return rule->kind == RULE_NAME || (rule->kind == RULE_NETWORK && !strchr(rule->host, '/'));
}

/* The launch as it was when that run began, as far as the gate goes. */
static Launch as_in_run(const Launch *launch, const Run *run)
{
    Launch then = *launch;
    Value *values = then.settings.values;
    const Json *confinement = run->record.confinement;
    values[SET_NETWORK].number = json_number(confinement, settings_table[SET_NETWORK].name, NETWORK_ALLOWLIST);
    setting_apply(SET_CREDENTIALS, json_string(confinement, settings_table[SET_CREDENTIALS].name, ""),
                  &values[SET_CREDENTIALS], NULL);
    /* Its own list, and what has been allowed for this folder since. */
    StrVec allowed = json_strings(confinement, settings_table[SET_NETWORK_ALLOW].name);
    vec_extend(&allowed, values[SET_NETWORK_ALLOW].items.items);
    values[SET_NETWORK_ALLOW].items = allowed;
    return then;
}

static bool would_pass(Launch launch, const NetRule *rule, Error *err)
{
    const char *reason = NULL, *entry = netrule_text(rule);
    StrVec entries = {0};
    vec_extend(&entries, setting_list(&launch.settings, SET_NETWORK_ALLOW)->items);
    vec_push(&entries, entry);
    launch.settings.values[SET_NETWORK_ALLOW].items = entries;
    NetRule target = *rule;
    if (loopback_port(entry))
        netrule_parse(strf(LOOPBACK ":%d", loopback_port(entry)), &target, NULL);
    return !is_one_host(rule) || check_policy(&launch, &target, &reason) ||
           fail(err, "%s would still be refused: %s\n%s", entry, reason,
                setting_network(&launch.settings) == NETWORK_NONE
                    ? "start with another --network first"
                    : "use HTTPS, or start with SAGENT_CREDENTIALS=copy");
}

/* A name that is listed without a port must lead to a public address. Only the gate knows where it leads from
 * there. */
static bool leads_somewhere_allowed(Launch launch, const Run *run, const NetRule *rule, Error *err)
{
    const Engine engine = run_engine(run);
    Child lookup = engine_exec_call(&engine, run->record.gate, STRINGS("getent", "ahostsv4", rule->host));
    NetRule address;
    const char *reason = NULL;
    if (rule->kind != RULE_NAME || host_is_loopback(rule->host) || !run->record.unrouted ||
        !child_run(&lookup, NULL) || !netrule_parse(str_before(buf_text(&lookup.out), " \t"), &address, NULL))
        return true;
    launch.settings.values[SET_NETWORK].number = NETWORK_INTERNET;
    const bool on_usual_port = check_policy(&launch, &address, &reason);
    address.port = rule->port;
    return on_usual_port || check_policy(&launch, &address, &reason) ||
           fail(err,
                "%s is listed, but the gate still refuses it, because %s is a private address\n"
                "if you mean that server, also run `%s network allow %s`",
                netrule_text(rule), address.host, report_name(), netrule_text(&address));
}

static Runs gated_runs_in(const char *workspace)
{
    const Runs alive = runs_alive();
    Runs gated = {0};
    EACH (run, &alive)
        if (run->record.gate && run_state(run) == RUN_RUNNING && path_within(run->record.workspace, workspace))
            PUSH(&gated, *run);
    return gated;
}

static int network_allow(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    NetRule rule;
    if (!load_here(call, &launch, &err) || !netrule_parse(call->args.items[1], &rule, &err))
        return exit_with(EXIT_USAGE, &err);
    const char *entry = netrule_text(&rule), *workspace = launch.facts.workspace.physical;
    const Runs runs = gated_runs_in(workspace);
    bool passes = runs.len > 0 || would_pass(launch, &rule, &err);
    EACH (run, &runs)
        passes = passes && would_pass(as_in_run(&launch, run), &rule, &err);
    if (!passes)
        return exit_with(EXIT_CHECK_FAILED, &err);
    const SettingEdit edit = {settings_table[SET_NETWORK_ALLOW].name, entry, workspace, .append = true};
    if (!strings_have(setting_list(&launch.settings, SET_NETWORK_ALLOW)->items, entry) &&
        !settings_edit(&edit, &err))
        return exit_with(EXIT_USAGE, &err);
    EACH (run, &runs) {
        const Launch then = as_in_run(&launch, run);
        if (!tell_gate(run, &then.settings, entry, &err) || !forward_raw_tcp(run, entry, &err))
            return exit_with(EXIT_REFUSED, &err);
    }
    if (runs.len > 0 && !leads_somewhere_allowed(as_in_run(&launch, runs.items), runs.items, &rule, &err))
        return exit_with(EXIT_CHECK_FAILED, &err);
    printf("allowed %s for this folder%s\n", entry,
           runs.len ? strf(", and in %s", text_count(runs.len, "running sandbox")) : "");
    return 0;
}

static int network_check(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    NetRule target;
    const char *reason = NULL, *text = call->args.items[1];
    if (!load_here(call, &launch, &err) || !netrule_parse(text, &target, &err))
        return exit_with(EXIT_USAGE, &err);
    if (!is_one_host(&target)) {
        error_set(&err, "\"%s\" stands for many hosts\ncheck one name or address", text_excerpt(text));
        return exit_with(EXIT_USAGE, &err);
    }
    target.port = target.port ? target.port : str_starts(str_lower(text), "http://") ? 80 : 443;
    const bool allowed = check_policy(&launch, &target, &reason);
    printf("%s is %s: %s\n", netrule_text(&target),
           allowed ? styled(stdout, STYLE_GREEN, "allowed") : styled(stdout, STYLE_RED, "refused"), reason);
    return allowed ? 0 : EXIT_CHECK_FAILED;
}

int command_network(const Invocation *call)
{
    const Subcommand subcommands[] = {
        {"log", network_log, 0, 0, "[--json]"},
        {"allow", network_allow, 1, 1, "HOST"},
        {"check", network_check, 1, 1, "HOST"},
        {0},
    };
    return run_subcommand(call, "network", subcommands);
}
