/* Whether a folder holds a Go project. That opens a host, and any agent can write a go.mod. So the answer is
 * settled at the folder's first launch, from files that no agent can have written. */
#include <fcntl.h>

#include "sagent/base/path.h"
#include "sagent/network/network.h"

enum { DEEPEST_MODULE = 2 /* as in services/api/go.mod */ };

#define GO_PROJECT "go"

/* A linked worktree gets its files from commits, which an agent in the main one may have made. */
static const char *record_of(const Facts *facts)
{
    const Repository *repository = &facts->repository;
    const char *own = project_store(&facts->folder, STORE_LANGUAGE);
    const char *of_main =
        !file_exists(own) && repository->main_root && !str_eq(repository->main_root, repository->root)
            ? project_store_at(repository->main_root, STORE_LANGUAGE)
            : NULL;
    return of_main && file_exists(of_main) ? of_main : own;
}

static bool is_users_own(int folder, const char *name, const char *path)
{
    struct stat info;
    return fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(info.st_mode) &&
           !was_writable(path);
}

static bool has_module(int folder, const char *path, int depth)
{
    const FolderEntries entries = folder_entries(folder);
    EACH (entry, &entries) {
        const char *name = entry->name;
        if (strings_have(STRINGS("go.mod", "go.work"), name) &&
            is_users_own(folder, name, path_join(path, name)))
            return true;
        if (!entry->is_folder || depth == DEEPEST_MODULE || *name == '.' || str_eq(name, "node_modules"))
            continue;
        AUTO_FD inner = folder_open_at(folder, name);
        if (inner >= 0 && has_module(inner, path_join(path, name), depth + 1))
            return true;
    }
    return false;
}

bool go_project_is(const Facts *facts)
{
    const char *top = facts->workspace.physical, *record = record_of(facts);
    if (file_exists(record))
        return str_eq(file_text(record), GO_PROJECT);
    AUTO_FD folder = folder_open(top);
    return folder >= 0 && has_module(folder, top, 0);
}

bool go_project_settle(const Facts *facts, Error *err)
{
    const char *record = project_store(&facts->folder, STORE_LANGUAGE);
    if (file_exists(record))
        return true;
    const Buf answer = buf_of(go_project_is(facts) ? GO_PROJECT : "");
    return file_write(record, &answer, 0600, err);
}
