/* The agent's sign-in, as src/secrets lends it. */
#include "internal.h"
#include "sagent/base/path.h"

bool sign_in_owners(const PlanInput *in, const Plan *plan, Owners *owners)
{
    const Agent *agent = plan->request.agent;
    *owners = (Owners){.agent = agent,
                       .engine = in->engine,
                       .image = plan->image,
                       .volume_suffix = setting_text(in->settings, SET_VOLUME_SUFFIX),
                       .uses_host = setting_sign_in(in->settings) == SIGN_IN_HOST,
                       .host_file = agent_sign_in_file(agent),
                       .host_state = agent_state_file(agent),
                       .trusted_path = trusted_path,
                       .was_writable = was_writable};
    return owners->host_file && credentials_let_agent_in(setting_credentials(in->settings));
}

static const char *why_none(const Gathering *g, const Owners *owners)
{
    if (!owners->uses_host)
        return "SAGENT_SIGN_IN=sandbox keeps a separate one";
    return strf(file_exists(owners->host_file) ? "%s holds none" : "there is no %s",
                path_shown(owners->host_file, g->facts->home));
}

void gather_sign_in(Gathering *g)
{
    Owners owners;
    if (!sign_in_owners(&(PlanInput){g->settings, g->facts, g->engine}, g->plan, &owners)) {
        note_left_out(g, "sign-in", !owners.host_file ? "its description names no file" : NO_CREDENTIALS);
        return;
    }
    g->sign_in = g->facts->sign_in ? *g->facts->sign_in : sign_in_lent(&owners);
    g->state.handover->sign_in = sign_in_for_guest(g->agent, &g->sign_in, g->secrets_allowed);
    if (g->sign_in.source)
        note_shared(g, "sign-in", g->sign_in.source, true);
    else
        note_left_out(g, "sign-in", why_none(g, &owners));
}
