/* Going on in a new sandbox under the same id. `sagent restart` leaves an order in the run's folder and stops
 * the container. The sagent that supervises it does the rest, since it has the terminal and the first
 * variables. */
#include "sagent/base/path.h"
#include "sagent/launch/channel.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "session.h"

#define ORDER_FILE "restart.json"

bool launch_order_restart(const Run *run, const StrVec *options, const Overrides *overrides, Error *err)
{
    Json *order = json_object(), *settings = json_set(order, "overrides", json_array()),
         *ports = json_set(order, "ports", json_array());
    json_set_strings(order, "options", options->items);
    EACH (override, overrides) {
        Json *each = json_append_object(settings);
        json_set_string(each, "key", override->key);
        json_set_string(each, "value", override->value);
        json_set_string(each, "origin", override->origin);
        json_set_bool(each, "is_item", override->is_item);
    }
    const Ports forwarded = channel_ports(run);
    EACH (port, &forwarded) {
        Json *each = json_append_object(ports);
        json_set_number(each, "on_host", port->on_host);
        json_set_number(each, "inside", port->inside);
        json_set_number(each, "kind", port->kind);
    }
    return file_ensure(path_join(run->folder, ORDER_FILE), json_print(order), err);
}

const Json *restart_order(const Run *run)
{
    return json_parse(file_text(path_join(run->folder, ORDER_FILE)));
}

/* Those that the user added. The settings give the others again, if they still should. */
static void keep_added_ports(const Plan *plan, const Json *order, Overrides *overrides)
{
    EACH_JSON (each, json_at(order, "ports")) {
        const Port port = {(int)json_number(each, "on_host", 0), (int)json_number(each, "inside", 0),
                           (PortKind)json_number(each, "kind", PORT_FOUND)};
        bool is_added = port.kind == PORT_PUBLISHED || port.kind == PORT_OF_HOST;
        EACH (planned, &plan->forwarding.ports)
            is_added &= !ports_clash(planned, &port);
        if (is_added)
            PUSH(overrides,
                 (Override){settings_table[port.kind == PORT_OF_HOST ? SET_HOST_PORTS : SET_PORTS].name,
                            strf("%d:%d", port.on_host, port.inside), "sagent ports add", .is_item = true});
    }
}

static bool prepare(Launch *launch, Error *err)
{
    launch->freshness = ASK_ENGINE;
    if (!launch_prepare(launch, err) || !launch_ensure_image(launch, err))
        return false;
    launch_ready_sign_in(launch);
    return launch_ensure_copy(launch, err);
}

bool restart_prepare(Launch *launch, const Json *order, const char *conversation, Error *err)
{
    Request *request = &launch->request;
    request->is_restart = true;
    if (conversation && !request->shell)
        request->args = agent_resume_args(request->agent, &request->args, conversation);
    Launch next = launch_new(request->agent);
    next.request = *request;
    next.request.options = (StrVec){0};
    next.request.overrides = (Overrides){0};
    vec_extend(&next.request.options, request->options.items);
    vec_extend(&next.request.options, json_strings(order, "options").items);
    EACH (override, &request->overrides)
        PUSH(&next.request.overrides, *override);
    keep_added_ports(&launch->plan, order, &next.request.overrides);
    EACH_JSON (each, json_at(order, "overrides"))
        PUSH(&next.request.overrides, (Override){json_string(each, "key", ""), json_string(each, "value", ""),
                                                 json_string(each, "origin", ""), json_true(each, "is_item")});
    report_notice("restarting%s", conversation ? ", to go on with the conversation" : "");
    if (launch_load_settings(&next, &next.request.overrides, err) && prepare(&next, err)) {
        *launch = next;
        return true;
    }
    if (conversation && !signals_stop()) /* to run on with less confinement than was asked for would be worse */
        err->fix = strf("%s%sthen resume the conversation with: %s", err->fix ? err->fix : "",
                        err->fix ? "\n" : "", resume_command(launch, conversation));
    return false;
}
