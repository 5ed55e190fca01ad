/* The files and folders that the agent's own arguments name. */
#include <fcntl.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"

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

bool path_is_stream(const char *path)
{
    return str_starts(path, "/dev/std") || str_starts(path, "/dev/fd/") || str_starts(path, "/proc/self/fd/");
}

bool stream_read(const char *path, Buf *content)
{
    static LIST_OF(struct Drained {
        const char *path;
        Buf content;
    }) drained;
    EACH (stream, &drained) {
        if (str_eq(stream->path, path)) {
            *content = stream->content;
            return true;
        }
    }
    AUTO_FD source = open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0 || !fd_read(source, LARGEST_CARRIED_FILE, content))
        return false;
    PUSH(&drained, (struct Drained){path, *content});
    return true;
}

static bool file_sets_permissions(const Agent *agent, const char *path)
{
    Buf content = {0};
    const bool is_stream = path_is_stream(path) && stream_read(path, &content);
    return agent_text_sets_permissions(agent, is_stream ? buf_text(&content) : file_text(path));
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
        const bool is_stream = path_is_stream(given);
        if (is_stream)
            named.path = (ResolvedPath){given, given, .exists = file_exists(given)};
        if (!is_path(&named))
            continue;
        if (option->permissions == PERMISSIONS_IN_VALUE && (named.path.is_file || is_stream))
            facts->files_set_permissions |= file_sets_permissions(agent, named.path.physical);
        PUSH(&facts->named_paths, named);
    }
}
