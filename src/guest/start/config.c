/* The agent's configuration volume, which other sandboxes use at the same time. */
#include <sys/stat.h>

#include "sagent/base/path.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "start.h"

const char *config_path(const Handover *handover, const char *name)
{
    return path_join(handover->config_folder, name);
}

int config_lock(const Handover *handover)
{
    const int folder = folder_open(config_path(handover, ""));
    lock_wait(folder);
    return folder;
}

static bool holds_files(const char *path)
{
    struct stat info = {0};
    if (lstat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        return S_ISREG(info.st_mode);
    const StrVec names = folder_list(path);
    EACH (name, &names)
        if (!str_eq(*name, KEEPER_FILE) && holds_files(path_join(path, *name)))
            return true;
    return false;
}

/* A file that the host has too stays where it is, hidden but whole. Folders stay: some are mount points. */
bool transcripts_prepare(const Handover *handover, Error *err)
{
    const StrVec shared = handover->shared;
    EACH (name, &shared) {
        const char *covered = path_join(SANDBOX_CONFIG_VIEW, *name);
        if (!holds_files(covered))
            continue;
        Child move = child_of("rsync", "--recursive", "--times", "--omit-dir-times", "--ignore-existing",
                              "--remove-source-files", ("--exclude=" KEEPER_FILE), strf("%s/", covered),
                              config_path(handover, *name));
        if (!child_run(&move, err))
            return false;
    }
    Child reindex = child_of(handover->reindex);
    return reindex.argv.len == 0 || child_run(&reindex, err);
}
