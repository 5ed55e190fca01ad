#include <fcntl.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"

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
                   .state.handover = handover_from(NULL)};
    g.state.handover->config_folder = plan->config_folder;
    if (in->facts->drop.given)
        hand_over_file(&g, DROP_FILE, path_shown(in->facts->drop.physical, in->facts->home));
    EACH_IN_ARRAY (gather, gatherers)
        (*gather)(&g);
    return g.state;
}
