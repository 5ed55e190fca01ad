/* What the sandbox reaches on this computer by the user's choice: the ssh agent, MCP servers and the editor. */
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/plan/steps.h"

static void plan_ssh_agent(const PlanInput *in, Plan *plan)
{
    if (!setting_on(in->settings, SET_SSH_AGENT))
        return;
    const char *socket = env_lookup(in->facts->env, "SSH_AUTH_SOCK");
    if (!socket || !*socket) {
        vec_push(&plan->warnings, "SAGENT_SSH_AGENT is set, but SSH_AUTH_SOCK names no ssh agent\n"
                                  "start one with `eval \"$(ssh-agent)\"; ssh-add`");
        return;
    }
    plan->has_ssh_agent = true;
    PUSH(&plan->forwarding.services, (HostService){"the ssh agent", SANDBOX_SSH_AGENT, .ssh_agent = socket});
    plan_set_variable(plan, "SSH_AUTH_SOCK", SANDBOX_SSH_AGENT);
}

const char *host_server_socket(const char *name)
{
    return strf(SANDBOX_PRIVATE "/mcp-%s.sock", hash_short(name));
}

static void plan_host_servers(const PlanInput *in, Plan *plan)
{
    const SetupFacts *setup = &in->facts->setup;
    EACH (server, &setup->host_servers)
        PUSH(&plan->forwarding.services, (HostService){strf("the MCP server %s", text_excerpt(server->name)),
                                                       host_server_socket(server->name), .server = server});
    EACH (name, setting_list(in->settings, SET_HOST_MCP))
        if (!setup->unread && !strings_have(setup->named_host_servers.items, *name))
            vec_push_once(
                &plan->said_once,
                strf(
                    "SAGENT_HOST_MCP names %s, but your own settings for %s have no such server with a command",
                    text_excerpt(*name), plan->request.agent->title));
}

static const EditorAccess *editor_access(const PlanInput *in, const Plan *plan)
{
    const Agent *agent = plan->request.agent;
    EditorAccess *access = pool_alloc(sizeof *access);
    *access =
        (EditorAccess){path_join(in->facts->agent_folder.physical, agent->editor.locks), agent->editor.header,
                       env_lookup(in->facts->env, agent->editor.port_variable), .workspace = plan->workspace};
    EACH (match, &in->facts->hidden)
        vec_push(&access->hidden, path_join(plan->workspace, match->path));
    EACH (mount, &plan->mounts)
        vec_add(mount->kind == MOUNT_MASK ? &access->hidden : &access->read_only,
                !mount->writable && path_within(mount->target, plan->workspace) ? mount->target : NULL);
    return access;
}

static void plan_editor(const PlanInput *in, Plan *plan)
{
    const char *port_variable = plan->request.agent->editor.port_variable;
    if (!port_variable || plan->request.captured)
        return;
    if (!setting_shares(in->settings, DESKTOP_IDE)) {
        if (env_lookup(in->facts->env, port_variable))
            vec_push(&plan->said_once,
                     strf("to let %s see this editor's selection and diagnostics, and show diffs there, run "
                          "`sagent config set SAGENT_DESKTOP ide`",
                          plan->request.agent->title));
    } else if (in->facts->editor && plan->request.copy) {
        vec_push(&plan->notices, "the editor is not connected, because it shows the folder and not the copy");
    } else if (in->facts->editor) {
        plan->has_editor = true;
        PUSH(&plan->forwarding.services, (HostService){text_excerpt(in->facts->editor), SANDBOX_EDITOR_PORT,
                                                       .editor = editor_access(in, plan)});
        if (env_lookup(in->facts->env, port_variable)) /* the agent then connects by itself */
            plan_set_variable(plan, port_variable, SANDBOX_EDITOR_PORT);
    } else {
        vec_push(&plan->said_once,
                 "no editor has this folder open; once one has, `sagent restart` connects it");
    }
}

bool plan_services(const PlanInput *in, Plan *plan, Error *err)
{
    (void)err;
    plan_ssh_agent(in, plan);
    plan_host_servers(in, plan);
    plan_editor(in, plan);
    return true;
}
