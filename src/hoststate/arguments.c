/* The files and folders that the agent's own arguments name. */
#include <string.h>

#include "internal.h"
#include "sagent/path.h"

enum { MOST_PATH_BYTES = 4096 };

/* Several of these options take JSON in place of a file's name, so only what exists counts as a path. */
static bool is_path(const NamedPath *named)
{
    const ResolvedPath *path = &named->path;
    switch (named->use.option->path) {
    case PATH_WRITTEN:
        return !path->is_folder && file_is_folder(path_parent(path->physical));
    case PATH_WORKED_IN:
        return path->is_folder;
    default:
        return path->exists;
    }
}

static bool file_sets_permissions(const Agent *agent, const char *path)
{
    return agent_text_sets_permissions(agent, file_text(path));
}

void arguments_find(const Request *request, Facts *facts)
{
    const Agent *agent = request->agent;
    if (request->shell)
        return;
    const OptionUses uses = agent_option_uses(agent, &request->args);
    EACH (use, &uses) {
        const AgentOption *option = use->option;
        if (option->profile_suffix)
            facts->files_set_permissions |= file_sets_permissions(
                agent, strf("%s/%s%s", agent_host_folder(agent), use->value, option->profile_suffix));
        if (option->path == PATH_NONE || !*use->value || strlen(use->value) > MOST_PATH_BYTES)
            continue;
        const char *given =
            str_starts(use->value, "~/") ? path_expand_home(use->value, facts->home) : use->value;
        NamedPath named = {*use,
                           path_resolve(given[0] == '/' ? given : path_join(facts->working_folder, given))};
        /* What a shell passes for <(...) leads to a pipe, which has no path of its own. */
        const bool is_stream = str_starts(given, "/dev/std") || str_starts(given, "/dev/fd/") ||
                               str_starts(given, "/proc/self/fd/");
        if (is_stream)
            named.path = (ResolvedPath){given, given, .exists = file_exists(given)};
        if (!is_path(&named))
            continue;
        if (option->permissions == PERMISSIONS_IN_VALUE && named.path.is_file)
            facts->files_set_permissions |= file_sets_permissions(agent, named.path.physical);
        PUSH(&facts->named_paths, named);
    }
}
