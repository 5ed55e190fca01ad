/* Keeps a user's own agent apart from the built-in ones. */
#include "format.h"
#include "sagent/base/path.h"

static StrVec folders_of(const Agent *agent)
{
    StrVec folders = {0};
    vec_push(&folders, agent->host_folder);
    vec_extend(&folders, agent->more_folders);
    return folders;
}

static const char *key_of_folder(const Agent *agent, const char *folder)
{
    return str_eq(folder, agent->host_folder)      ? "folder"
           : str_eq(folder, agent->sign_in.folder) ? "sign_in.folder"
                                                   : "more_folders";
}

/* In the shared home folder each is a link to a mount point, so two agents must agree on where it leads. */
static bool check_folders(const Agent *agent, const Agent *other, Error *err)
{
    const StrVec ours = folders_of(agent), theirs = folders_of(other);
    EACH (folder, &ours)
        EACH (taken, &theirs)
            if (str_eq(*folder, *taken) ? !str_eq(agent->config_mount, other->config_mount)
                                        : path_within(*folder, *taken) || path_within(*taken, *folder))
                return fail(err, "%s: %s overlaps %s's %s\nname another, or make %s the \"folder\" itself",
                            key_of_folder(agent, *folder), *folder, other->title, *taken, other->host_folder);
    return true;
}

/* Another agent's key enters only where it is named, never by a pattern that happens to match. */
static bool check_variables(const Agent *agent, const Agent *other, Error *err)
{
    EACH_STRING (name, other->key_variables)
        if (agent_variable_kind(agent, *name) != VARIABLE_FOREIGN &&
            !strings_have(agent->key_variables, *name) && !strings_have(agent->secret_variables, *name))
            return fail(err,
                        "variables.own: it lets in %s, which signs %s in\n"
                        "add that name to variables.sign_in if you mean it, or else to variables.host_only",
                        *name, other->title);
    return true;
}

bool agent_check_collisions(const Agent *agent, Error *err)
{
    EACH (other, agents_built_in())
        if (!check_folders(agent, other, err) || !check_variables(agent, other, err))
            return false;
    return true;
}
