/* Which agents there are: the descriptions in this folder, which are embedded, and the user's own. */
#include "sagent/agents.h"

#include <stdlib.h>
#include <string.h>

#include "sagent/embedded.h"
#include "sagent/file.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/report.h"

#define SUFFIX ".json"

static Agents built_in, in_use;

static const char *name_of(const char *file)
{
    return str_copy(path_name(file), strlen(path_name(file)) - strlen(SUFFIX));
}

void agents_start(void)
{
    for (const EmbeddedFile *file = embedded_agents; file->path; file++) {
        Agent agent = {.name = name_of(file->path)};
        Error err = {0};
        if (!agent_parse(file->content, &agent, &err)) { /* a mistake in the build, which no test gets past */
            report_problem(file->path, &err);
            abort();
        }
        PUSH(&built_in, agent);
        PUSH(&in_use, agent);
    }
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

static bool read_description(Agent *agent, Error *err)
{
    Buf content = {0};
    if (!agent_name_is_valid(agent->name))
        return fail(err, "that cannot be an agent's name\n"
                         "name the file after the agent's command: up to 32 of a-z, 0-9 and -, a letter first");
    if (agent_named(agent->name) || agent_of_wrapper(agent->name) ||
        strings_have(STRINGS("sagent", "project"), agent->name))
        return fail(err, "sagent has its own use for the name %s\nremove the file", agent->name);
    if (!file_read_physical(path_resolve(agent->file).physical, MIB, &content))
        return fail(err, "it cannot be read\nmake it a file of at most 1 MiB that you may read");
    if (strlen(buf_text(&content)) != content.len || strstr(buf_text(&content), "\\u0000"))
        return fail(err, "it has a NUL character\nsave it as plain UTF-8 text");
    return agent_parse(buf_text(&content), agent, err);
}

bool agent_load(const char *folder, const char *name, const Agent **agent, Error *err)
{
    Agent *own = pool_alloc(sizeof *own);
    *own = (Agent){.name = name, .file = agent_file(folder, name)};
    if (!read_description(own, err))
        return fail_within(err, "%s", path_shown(own->file, place_home()));
    *agent = own;
    return true;
}

Agents agents_all(const char *folder)
{
    Agents all = {0};
    const StrVec names = agents_described_in(folder);
    EACH (agent, &built_in)
        PUSH(&all, *agent);
    EACH (name, &names) {
        const Agent *agent = NULL;
        Error ignored = {0};
        if (agent_load(folder, *name, &agent, &ignored))
            PUSH(&all, *agent);
    }
    return all;
}
