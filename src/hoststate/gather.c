#include <fcntl.h>
#include <string.h>

#include "internal.h"
#include "sagent/path.h"
#include "sagent/places.h"

void note_shared(Gathering *g, const char *name, const char *detail, bool secret)
{
    PUSH(&g->state.items, (HostItem){name, detail, true, secret});
}

void note_left_out(Gathering *g, const char *name, const char *why)
{
    PUSH(&g->state.items, (HostItem){name, why, false, false});
}

void hand_over_file(Gathering *g, const char *name, const char *content)
{
    json_set_string(json_child(g->state.handover, "files"), name, content);
}

const char *agent_host_folder(const Agent *agent)
{
    const char *named = path_expand_home(env_or(agent->config_variable, ""), place_home());
    return named[0] == '/' ? path_tidy(named) : path_join(place_home(), agent->host_folder);
}

const char *agent_state_file(const Agent *agent)
{
    const char *folder = env_or(agent->config_variable, NULL) ? agent_host_folder(agent) : place_home();
    return agent->setup.state ? path_join(folder, agent->setup.state) : NULL;
}

const char *host_time_zone(void)
{
    const char *zone = env_or("TZ", NULL);
    if (zone && !strchr(":/", zone[0]))
        return zone;
    const char *file = zone ? zone + (zone[0] == ':') : link_target_at(AT_FDCWD, "/etc/localtime");
    if (file && strstr(file, "zoneinfo/"))
        return strstr(file, "zoneinfo/") + strlen("zoneinfo/");
    if (zone && file[0] != '/')
        return file;
    return str_trim(file_text("/etc/timezone"));
}

static void note_transcripts(Gathering *g)
{
    bool any = false;
    EACH (mount, &g->plan->mounts) {
        if (mount->kind == MOUNT_FOLDER && path_within(mount->target, g->agent->config_mount)) {
            note_shared(g, mount->purpose, path_shown(mount->source, g->facts->home), false);
            any = true;
        }
    }
    if (!any)
        note_left_out(g, "transcripts",
                      setting_is(g->settings, SET_SESSIONS, "0") ? "SAGENT_SESSIONS is 0" : "see the warnings");
}

HostState hoststate_gather(const PlanInput *in, const Plan *plan)
{
    /* Later ones use what earlier ones have found. */
    static Gatherer *const gatherers[] = {gather_sign_in, gather_setup, gather_host_folders, gather_agent_state,
                                          gather_gh,      gather_git,   gather_ssh,          note_transcripts};
    Gathering g = {in->settings,
                   in->facts,
                   plan,
                   plan->request.agent,
                   .secrets_allowed = setting_is(in->settings, SET_CREDENTIALS, "copy"),
                   .state.handover = json_object()};
    json_set_string(g.state.handover, "config_folder", g.agent->config_mount);
    json_set_string(g.state.handover, "config_alias", g.agent->host_folder);
    EACH_IN_ARRAY (gather, gatherers)
        (*gather)(&g);
    return g.state;
}
