/* The network's log, and trying and widening its policy. */
#include <string.h>

#include "common.h"
#include "sagent/channel.h"
#include "sagent/hoststate.h"
#include "sagent/net.h"
#include "sagent/network.h"
#include "sagent/path.h"
#include "sagent/runs.h"
#include "sagent/sandbox.h"
#include "sagent/text.h"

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

static bool tell_gate(const Run *run, const char *entry, Error *err)
{
    Policy addition = {0};
    const Engine engine = run_engine(run);
    const char *name = run->record.agent;
    const Agent *agent = agent_named(name);
    if (!agent && str_eq(entry, "@agent") && !agent_load(settings_agents_folder(), name, &agent, err))
        return false;
    policy_add(&addition, agent, run->record.brokered, entry);
    if (loopback_port(entry))
        policy_add_host_port(&addition, loopback_port(entry));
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

static int network_allow(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    NetRule rule;
    if (!load_here(call, &launch, &err) || !netrule_parse(call->args.items[1], &rule, &err))
        return exit_with(EXIT_USAGE, &err);
    const char *entry = netrule_text(&rule), *workspace = launch.facts.workspace.physical;
    const SettingEdit edit = {settings_table[SET_NETWORK_ALLOW].name, entry, workspace, .append = true};
    if (!strings_have(setting_list(&launch.settings, SET_NETWORK_ALLOW)->items, entry) &&
        !settings_edit(&edit, &err))
        return exit_with(EXIT_USAGE, &err);
    size_t told = 0;
    const Runs runs = runs_alive();
    EACH (run, &runs) {
        if (!run->record.gate || run_state(run) != RUN_RUNNING ||
            !path_within(run->record.workspace, workspace))
            continue;
        if (!tell_gate(run, entry, &err) || !forward_raw_tcp(run, entry, &err))
            return exit_with(EXIT_REFUSED, &err);
        told++;
    }
    printf("allowed %s for this folder%s\n", entry,
           told ? strf(", and in %s", text_count(told, "running sandbox")) : "");
    return 0;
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
        policy_add(policy, launch->request.agent, false, *host);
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
    Policy policy = policy_make(&input, &launch->plan);
    if (launch->plan.brokered) {
        const HostState host = hoststate_gather(&input, &launch->plan);
        policy_add_services(&policy, &launch->plan, &host.gh_tokens);
    }
    if (!policy_allows(&policy, target, reason) && policy.packages && !policy.any_name &&
        !add_package_hosts(launch, &policy, &err))
        report_problem("@packages was left out", &err);
    return policy_allows(&policy, target, reason);
}

static int network_check(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    NetRule target;
    const char *reason = NULL, *text = call->args.items[1];
    if (!load_here(call, &launch, &err) || !netrule_parse(text, &target, &err))
        return exit_with(EXIT_USAGE, &err);
    if (target.kind == RULE_PRESET || target.kind == RULE_SUBDOMAINS || strchr(target.host, '/')) {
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
