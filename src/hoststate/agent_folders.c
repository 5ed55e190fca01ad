/* Where an agent keeps its files on this computer. */

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/places.h"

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
