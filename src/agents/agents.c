/* Which agents there are: the descriptions in this folder, which are embedded, and the user's own. */
#include "sagent/agents/agents.h"

#include <stdlib.h>
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/sys/file.h"

#define SUFFIX ".json"

static Agents built_in, in_use;

static const char *name_of(const char *file)
{
    return str_copy(path_name(file), strlen(path_name(file)) - strlen(SUFFIX));
}

void agents_add_built_in(const Agent *agent)
{
    PUSH(&built_in, *agent);
    PUSH(&in_use, *agent);
}

const Agents *agents_built_in(void)
{
    return &built_in;
}

const Agent *agent_default(void)
{
    EACH (agent, &built_in)
        if (agent->is_default)
            return agent;
    abort(); /* a mistake in the build */
}

const Agents *agents_in_use(void)
{
    return &in_use;
}

void agents_use(const Agent *agent)
{
    if (agent->file)
        PUSH(&in_use, *agent);
}

const Agent *agent_named(const char *name)
{
    EACH (agent, &built_in)
        if (str_eq(agent->name, name))
            return agent;
    return NULL;
}

const Agent *agent_of_wrapper(const char *wrapper)
{
    EACH (agent, &built_in)
        if (agent->wrapper && str_eq(agent->wrapper, wrapper))
            return agent;
    return NULL;
}

StrVec agents_described_in(const char *folder)
{
    StrVec names = {0};
    const StrVec files = folder_list(folder);
    EACH (file, &files)
        if (str_ends(*file, SUFFIX) && **file != '.')
            vec_push(&names, name_of(*file));
    return names;
}

const char *agent_file(const char *folder, const char *name)
{
    return path_join(folder, strf("%s" SUFFIX, name));
}

bool agent_exists(const char *folder, const char *name)
{
    return agent_named(name) || (name && strings_have(agents_described_in(folder).items, name));
}

bool agent_has_section(const char *folder, const char *section)
{
    const Agent *agent = agent_named(section);
    return agent_of_wrapper(section) || (agent ? !agent->wrapper : agent_exists(folder, section));
}
