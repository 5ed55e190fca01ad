/* What a run here would use. Each section adds its facts to both forms, so they cannot drift apart. */
#include "common.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/desktop/clipboard.h"
#include "sagent/hoststate/hoststate.h"

typedef struct {
    Launch launch;
    LIST_OF(Error) problems;
    HostState host;
    Json *json;
    Table table;
    const char *last_label;
} Status;

/* A label is shown once, on the first of its rows. */
static void row(Status *status, const char *label, const char *text, const char *note)
{
    table_row(&status->table, str_eq(label, status->last_label) ? "" : label, text, note);
    status->last_label = label;
}

static const char *shown(const Status *status, const char *path)
{
    return path_shown(path, status->launch.facts.home);
}

static void show_engine_and_image(Status *status)
{
    const Launch *launch = &status->launch;
    const Image *image = &launch->image;
    const char *engine = launch->engine.program ? launch->engine.title : NULL;
    json_set_string(status->json, "agent", launch->request.agent->name);
    json_set_string(status->json, "workspace", launch->plan.workspace);
    json_set_string(status->json, "engine", engine);
    json_set_string(status->json, "image", image->tag);
    json_set_bool(status->json, "image_built", image->present);
    json_set_bool(status->json, "trusts_host_store", image->trusts_host_store);
    row(status, "Agent", launch->request.agent->title,
        setting_on(&launch->settings, SET_YOLO) ? "permission prompts off" : "permission prompts on");
    row(status, "Engine", engine ? engine : "none", engine ? launch->engine.program : "");
    row(status, "Image", image->tag ? image->tag : "unknown",
        !image->present            ? "not built yet"
        : image->trusts_host_store ? "trusts this computer's certificate store"
                                   : "");
}

static void show_confinement(Status *status)
{
    const Plan *plan = &status->launch.plan;
    const char *network = setting_text(&status->launch.settings, SET_NETWORK);
    json_set(status->json, "limits", limits_json(plan));
    json_set_string(status->json, "network", network);
    json_set_bool(status->json, "nested", plan->nested);
    row(status, "Limits", plan_limits_text(plan),
        strf("requested: %s, %s, %lld", text_bytes(plan->memory.requested), cpus_text(plan->cpus.requested),
             (long long)plan->pids.requested));
    json_set_strings(status->json, "network_allow",
                     setting_list(&status->launch.settings, SET_NETWORK_ALLOW)->items);
    json_set_string(status->json, "credentials", setting_text(&status->launch.settings, SET_CREDENTIALS));
    row(status, "Network", network,
        setting_network(&status->launch.settings) == NETWORK_ALLOWLIST
            ? setting_text(&status->launch.settings, SET_NETWORK_ALLOW)
            : "");
    EACH (secret, &plan->withheld)
        row(status, "Brokered", secret->name, "a placeholder enters");
    EACH (secret, &plan->secrets)
        row(status, "Brokered", secret->name, strf("for %s; a placeholder enters", secret->url));
    EACH (gpu, &plan->gpus)
        row(status, "GPUs", *gpu, "");
    EACH (service, &plan->forwarding.services)
        row(status, "Reaches", service->title, "on this computer");
    row(status, "Nested", plan->nested ? "on" : "off", "");
    static const char *const filters[] = {
        [FILTER_OURS] = "sagent", [FILTER_ENGINES] = "engine", [FILTER_NONE] = "off"};
    const StrVec added = plan->filter == FILTER_OURS ? plan->syscalls : (StrVec){0};
    json_set_string(status->json, "seccomp", filters[plan->filter]);
    json_set_strings(status->json, "syscalls", added.items);
    row(status, "Seccomp", filters[plan->filter],
        added.len > 0 ? strf("also allows %s", strings_join(added.items, ", ")) : "");
}

static void show_mounts(Status *status)
{
    static const char *const kinds[] = {[MOUNT_FOLDER] = "folder",
                                        [MOUNT_VOLUME] = "volume",
                                        [MOUNT_MASK] = "mask",
                                        [MOUNT_GATE_VOLUME] = "volume",
                                        [MOUNT_BESIDE] = "folder"};
    Json *mounts = json_set(status->json, "mounts", json_array());
    EACH (mount, &status->launch.plan.mounts) {
        const char *mode = mount->writable ? "rw" : "ro";
        Json *entry = json_append_object(mounts);
        json_set_string(entry, "type", kinds[mount->kind]);
        json_set_string(entry, "source", mount->source);
        json_set_string(entry, "target", mount->target);
        json_set_string(entry, "mode", mode);
        json_set_string(entry, "purpose", mount->purpose);
        if (mount->kind == MOUNT_VOLUME || mount->is_internal)
            continue;
        row(status, "Mounts", strf("%s %s", mode, shown(status, mount->target)), mount->purpose);
    }
    EACH (mount, &status->launch.plan.mounts)
        if (mount->kind == MOUNT_VOLUME && !mount->is_internal)
            row(status, "Volumes", mount->source, mount->purpose);
}

static void show_host_state(Status *status)
{
    Json *items = json_set(status->json, "host_state", json_array());
    for (int shared = 1; shared >= 0; shared--) {
        EACH (item, &status->host.items) {
            if (item->shared != shared)
                continue;
            Json *entry = json_append_object(items);
            json_set_string(entry, "name", item->name);
            json_set_bool(entry, "shared", item->shared);
            json_set_string(entry, "detail", item->detail);
            row(status, shared ? "Shared" : "Left out", item->name, item->detail);
        }
    }
    json_set_strings(status->json, "ports", setting_list(&status->launch.settings, SET_PORTS)->items);
    json_set_strings(status->json, "host_ports", setting_list(&status->launch.settings, SET_HOST_PORTS)->items);
    const Plan *plan = &status->launch.plan;
    const Ports *const lists[] = {&plan->forwarding.ports, &plan->gate_forwarding.ports};
    EACH_IN_ARRAY (ports, lists)
        EACH (port, *ports)
            row(status, "Ports", strf("127.0.0.1:%d", port->on_host),
                strf("%s %d inside", port->kind == PORT_OF_HOST ? "from" : "to", port->inside));
    EACH (each, &plan->engine_ports)
        row(status, "Ports", strf("127.0.0.1:%d", each->port.on_host), strf("to %d inside", each->port.inside));
    if (plan->forwarding.publishes_all)
        row(status, "Ports", "auto", "whatever listens inside");
}

static void show_secrets(Status *status)
{
    StrVec names = {0};
    EACH (item, &status->host.items)
        if (item->secret)
            vec_push(&names, item->name);
    EACH (variable, &status->launch.plan.env)
        if (variable->secret)
            vec_push(&names, variable->name);
    json_set_strings(status->json, "secrets", names.items);
    row(status, "Secrets", names.len ? strings_join(names.items, ", ") : "none", "");
}

static void show_settings(Status *status)
{
    const Settings *settings = &status->launch.settings;
    Json *chosen = json_set(status->json, "settings", json_object());
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (!setting_chosen(settings, id))
            continue;
        Json *entry = json_set(chosen, settings_table[id].name, json_object());
        json_set_string(entry, "value", setting_shown(settings, id));
        json_set_string(entry, "origin", settings->values[id].origin);
        row(status, "Settings", strf("%s = %s", settings_table[id].name, setting_shown(settings, id)),
            settings->values[id].origin);
    }
}

static void show_lines(Status *status, const char *label, const char *text)
{
    const StrVec lines = str_split(text, "\n");
    EACH (line, &lines)
        row(status, label, strf("%s%s", line == lines.items ? "" : "  ", *line), "");
}

static void show_notes(Status *status)
{
    const Plan *plan = &status->launch.plan;
    const StrVec *const lists[] = {&plan->notices, &plan->said_once_for_engine, &plan->said_once,
                                   &status->host.said_once};
    StrVec notes = {0};
    EACH_IN_ARRAY (list, lists)
        vec_extend(&notes, (*list)->items);
    json_set_strings(status->json, "notes", notes.items);
    EACH (note, &notes)
        show_lines(status, "Notes", *note);
}

static void show_problems(Status *status)
{
    json_set_strings(status->json, "warnings", status->launch.plan.warnings.items);
    EACH (warning, &status->launch.plan.warnings)
        show_lines(status, "Warnings", *warning);
    Json *problems = json_set(status->json, "problems", json_array());
    EACH (problem, &status->problems) {
        cJSON_AddItemToArray(problems, error_json(problem));
        show_lines(status, "Problems", error_text(problem));
    }
}

int command_status(const Invocation *call)
{
    Status status = {.json = json_object()};
    Launch *launch = &status.launch;
    Error err = {0};
    if (!load(call, launch, &err))
        return exit_with(EXIT_USAGE, &err);
    const bool has_engine = launch_find_engine(launch, &err);
    if (!has_engine)
        PUSH(&status.problems, err);
    const bool has_facts = launch_gather_facts(launch, &err);
    if (!has_facts)
        PUSH(&status.problems, err);
    if (!(has_engine ? launch_find_image(launch, &err) : launch_describe_image(launch, &err)))
        PUSH(&status.problems, err);
    if (status.problems.len == 0 && !launch_read_setup(launch, &err))
        PUSH(&status.problems, err);
    if (has_facts && !launch_plan(launch, &err))
        PUSH(&status.problems, err);

    if (launch->plan.workspace) {
        const PlanInput input = launch_plan_input(launch);
        status.host = hoststate_gather(&input, &launch->plan);
        vec_extend(&launch->plan.warnings, status.host.warnings.items);
        registries_note_mounted(&input, &launch->plan, &status.host);
        const bool wanted = setting_on(&launch->settings, SET_CLIPBOARD);
        const char *tool = wanted ? clipboard_name() : NULL;
        PUSH(&status.host.items, (HostItem){"clipboard",
                                            tool     ? tool
                                            : wanted ? "this computer has none"
                                                     : "SAGENT_CLIPBOARD is 0",
                                            .shared = tool != NULL});
    }

    static void (*const sections[])(Status *) = {
        show_engine_and_image, show_confinement, show_mounts, show_host_state,
        show_secrets,          show_settings,    show_notes,  show_problems};
    EACH_IN_ARRAY (section, sections)
        (*section)(&status);
    if (has_flag(call, "--json"))
        return print_json(status.json);
    table_print(&status.table, TABLE_LABELLED);
    return 0;
}
