/* Reading the agents' descriptions. */
#include <stdlib.h>
#include <string.h>

#include "sagent/agents/agents.h"
#include "sagent/base/embedded.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"

void agents_start(void)
{
    for (const EmbeddedFile *file = embedded_agents; file->path; file++) {
        Agent agent = {.name = str_before(path_name(file->path), ".")};
        Error err = {0};
        if (!agent_parse(file->content, &agent, &err)) { /* a mistake in the build, which no test gets past */
            report_problem(file->path, &err);
            abort();
        }
        agents_add_built_in(&agent);
    }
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
    EACH (agent, agents_built_in())
        PUSH(&all, *agent);
    EACH (name, &names) {
        const Agent *agent = NULL;
        Error ignored = {0};
        if (agent_load(folder, *name, &agent, &ignored))
            PUSH(&all, *agent);
    }
    return all;
}
