/* The ports of a running sandbox. */
#include <string.h>

#include "common.h"
#include "sagent/base/text.h"
#include "sagent/launch/channel.h"

static bool choose(const Invocation *call, size_t id_at, Run *run, Error *err)
{
    if (!choose_sandbox(call->args.len > id_at ? call->args.items[id_at] : NULL, call->copy, run, err))
        return false;
    return run_has_been(run, RUN_PREPARING) ||
           fail(err, "an earlier version of sagent started %s\nstart it again", run->record.container);
}

static bool take_port(const Invocation *call, Port *port, Error *err)
{
    Value value = {0};
    const Setting *setting = &settings_table[SET_HOST_PORTS];
    if (!setting->parse(setting, call->args.items[1], &value, err))
        return false;
    *port = port_parse(value.text, has_flag(call, "--host") ? PORT_OF_HOST : PORT_PUBLISHED);
    return true;
}

static const char *describe(const Port *port)
{
    return port->kind == PORT_OF_HOST
               ? strf("localhost:%d in the sandbox leads to port %d on this computer", port->inside,
                      port->on_host)
               : strf("http://localhost:%d leads to port %d in the sandbox", port->on_host, port->inside);
}

void port_add_json(Json *list, const Port *port)
{
    Json *entry = json_append_object(list);
    json_set_number(entry, "port", port->inside);
    json_set_number(entry, "host_port", port->on_host);
    json_set_string(entry, "direction", port->kind == PORT_OF_HOST ? "to_host" : "to_sandbox");
}

static int ports_list(const Invocation *call)
{
    Run run;
    Error err = {0};
    PortNumbers listening = {0};
    if (!choose(call, 1, &run, &err))
        return exit_with(EXIT_USAGE, &err);
    if (!channel_listening(&run, &listening, &err))
        return exit_with(EXIT_REFUSED, &err);
    Json *json = json_object(), *forwarded = json_set(json, "forwarded", json_array()),
         *servers = json_set(json, "listening", json_array());
    Table table = {0};
    table_row(&table, "INSIDE", "ON THIS COMPUTER", "");
    const Ports ports = channel_ports(&run);
    EACH (port, &ports) {
        bool listens = false;
        EACH (number, &listening)
            listens |= *number == port->inside;
        port_add_json(forwarded, port);
        table_row(&table, strf("%d", port->inside), strf("localhost:%d", port->on_host),
                  port->kind == PORT_OF_HOST ? "this computer's server"
                  : listens                  ? "published"
                                             : "published; nothing listens");
    }
    EACH (number, &listening) {
        const Port *forward = NULL;
        EACH (port, &ports)
            forward = port->inside == *number ? port : forward;
        if (!forward || forward->kind != PORT_OF_HOST)
            cJSON_AddItemToArray(servers, cJSON_CreateNumber(*number));
        if (!forward)
            table_row(&table, strf("%d", *number), "-", strf("`sagent ports add %d` publishes it", *number));
    }
    if (has_flag(call, "--json"))
        return print_json(json);
    if (table.len == 1)
        report_notice("nothing listens in the sandbox, and no port is forwarded");
    else
        table_print(&table, TABLE_HEADED);
    return 0;
}

static int ports_add(const Invocation *call)
{
    Run run;
    Error err = {0};
    Port port;
    if (!take_port(call, &port, &err) || !choose(call, 2, &run, &err))
        return exit_with(EXIT_USAGE, &err);
    bool is_there = false;
    const Ports ports = channel_ports(&run);
    EACH (other, &ports) {
        if (!ports_clash(other, &port))
            continue;
        is_there = other->on_host == port.on_host && other->inside == port.inside &&
                   (other->kind == PORT_OF_HOST) == (port.kind == PORT_OF_HOST);
        if (!is_there) {
            error_set(&err, "that port is taken: %s\nremove that first, or pick another as HOSTPORT:PORT",
                      describe(other));
            return exit_with(EXIT_USAGE, &err);
        }
    }
    Forwarding forwarding = {0};
    PUSH(&forwarding.ports, port);
    if (!is_there && !channel_start(&run, run.record.container, &forwarding, &err))
        return exit_with(EXIT_REFUSED, &err);
    puts(describe(&port));
    return 0;
}

static int ports_remove(const Invocation *call)
{
    Run run;
    Error err = {0};
    Port wanted;
    if (!take_port(call, &wanted, &err) || !choose(call, 2, &run, &err))
        return exit_with(EXIT_USAGE, &err);
    size_t removed = 0;
    const bool is_one_number = wanted.on_host == wanted.inside;
    const Ports ports = channel_ports(&run);
    EACH (port, &ports) {
        const int matches = (port->on_host == wanted.on_host) + (port->inside == wanted.inside);
        if ((port->kind == PORT_OF_HOST) != (wanted.kind == PORT_OF_HOST) || matches < (is_one_number ? 1 : 2))
            continue;
        channel_remove(&run, port);
        printf("removed: %s\n", describe(port));
        removed++;
    }
    if (removed > 0)
        return 0;
    error_set(&err, "%s is not forwarded in that direction\n`sagent ports` lists those that are",
              call->args.items[1]);
    return exit_with(EXIT_USAGE, &err);
}

int command_ports(const Invocation *call)
{
    const Subcommand subcommands[] = {
        {"list", ports_list, 0, 1, "[--json] [ID]"},
        {"add", ports_add, 1, 2, "[--host] [HOSTPORT:]PORT [ID]"},
        {"remove", ports_remove, 1, 2, "[--host] [HOSTPORT:]PORT [ID]"},
        {0},
    };
    return run_subcommand(call, "ports", subcommands);
}
