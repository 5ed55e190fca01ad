#include <fcntl.h>
#include <string.h>

#include "internal.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/sandbox.h"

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

/* The variable's value, if there is such a variable and it is set. */
static const char *value_of(const char *variable)
{
    return variable ? env_or(variable, NULL) : NULL;
}

static const char *folder_in(const char *variable)
{
    const char *named = value_of(variable) ? path_expand_home(value_of(variable), place_home()) : "";
    return named[0] == '/' ? path_tidy(named) : NULL;
}

/* Where a folder that is below the home folder by default really is. */
static const char *folder_on_host(const Agent *agent, const char *below)
{
    static const struct {
        const char *variable, *folder;
    } bases[] = {{"XDG_CONFIG_HOME", ".config"}, {"XDG_DATA_HOME", ".local/share"}};
    EACH_IN_ARRAY (base, bases)
        if (path_within(below, base->folder))
            return path_join(place_xdg(base->variable, base->folder), path_below(below, base->folder));
    return path_join(folder_in(agent->home_variable) ? folder_in(agent->home_variable) : place_home(), below);
}

const char *agent_host_folder(const Agent *agent)
{
    const char *named = folder_in(agent->config_variable);
    return named ? named : folder_on_host(agent, agent->host_folder);
}

const char *agent_sign_in_file(const Agent *agent)
{
    const SignIn *sign_in = &agent->sign_in;
    const char *folder = sign_in->folder ? folder_on_host(agent, sign_in->folder) : agent_host_folder(agent);
    return sign_in->file ? path_join(folder, sign_in->file) : NULL;
}

const char *agent_state_file(const Agent *agent)
{
    const char *folder = value_of(agent->config_variable) ? agent_host_folder(agent) : place_home();
    return agent->setup.state ? path_join(folder, agent->setup.state) : NULL;
}

bool host_has_server_settings(const Agent *agent)
{
    const char *cache = agent->server_settings.cache;
    const char *text = cache ? trusted_text(path_join(agent_host_folder(agent), cache)) : NULL;
    const Json *settings = text ? json_parse(text) : NULL;
    return settings && settings->child;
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
        if (plan_mount_is_shared_folder(g->plan, mount)) {
            note_shared(g, mount->purpose, path_shown(mount->source, g->facts->home), false);
            any = true;
        }
    }
    if (!any)
        note_left_out(g, "transcripts",
                      !g->agent->transcripts                          ? "they stay in the agent's volume"
                      : setting_sessions(g->settings) == SESSIONS_OFF ? "SAGENT_SESSIONS is 0"
                      : g->facts->shared_folders.len == 0
                          ? "they cannot be told apart by project; SAGENT_SESSIONS=all shares them"
                          : "see the warnings");
}

HostState hoststate_gather(const PlanInput *in, const Plan *plan)
{
    /* Later ones use what earlier ones have found. */
    static Gatherer *const gatherers[] = {
        gather_sign_in, gather_setup, gather_hooks,     gather_host_folders,     gather_agent_state, gather_gh,
        gather_git,     gather_ssh,   note_transcripts, gather_package_defaults, gather_registries};
    Gathering g = {in->settings,
                   in->facts,
                   plan,
                   plan->request.agent,
                   in->engine,
                   .secrets_allowed = setting_credentials(in->settings) == CREDENTIALS_COPY,
                   .state.handover = json_object()};
    json_set_string(g.state.handover, "config_folder", plan->config_folder);
    if (in->facts->drop.given)
        hand_over_file(&g, DROP_FILE, path_shown(in->facts->drop.physical, in->facts->home));
    EACH_IN_ARRAY (gather, gatherers)
        (*gather)(&g);
    return g.state;
}
