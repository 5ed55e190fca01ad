/* The agent's configuration volume, which other sandboxes use at the same time. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/child.h"
#include "sagent/file.h"
#include "sagent/os.h"
#include "sagent/path.h"
#include "sagent/report.h"
#include "start.h"

const char *config_path(const Json *handover, const char *name)
{
    return path_join(json_string(handover, "config_folder", ""), name);
}

int config_lock(const Json *handover)
{
    const int folder = folder_open(config_path(handover, ""));
    lock_wait(folder);
    return folder;
}

static bool make_link(const char *target, const char *link)
{
    return folder_make(path_parent(link), NULL) && symlink(target, link) == 0;
}

/* With a real folder there, the agent would keep its sign-in where every other agent can read it. */
static bool force_link(const char *target, const char *link, Error *err)
{
    const char *aside = strf("%s.old-%s", link, random_hex(4));
    if (str_eq(link_target_at(AT_FDCWD, link), target))
        return true;
    if (rename(link, aside) == 0)
        report_warning("in the sandbox, %s stood in the way of the agent's own volume; it is kept as %s", link,
                       aside);
    return make_link(target, link) || fail_errno(err, "cannot link %s to the agent's volume", link);
}

/* The home folder is shared. In another agent's sandbox these links lead nowhere. */
bool config_link(const Json *handover, Error *err)
{
    const char *target = config_path(handover, ""), *alias = json_string(handover, "config_alias", NULL);
    const StrVec needed = json_strings(handover, "config_links"),
                 hosts = json_strings(handover, "host_folders");
    AUTO_FD lock = needed.len > 0 ? config_lock(handover) : -1;
    if (alias) /* for hooks and settings that name their scripts by way of ~ */
        make_link(target, path_join(SANDBOX_HOME, alias));
    EACH_JSON (link, json_at(handover, "run_links")) /* from the volume to files of this run */
        make_link(link->valuestring, config_path(handover, link->string));
    EACH (name, &needed) {
        const char *link = path_join(SANDBOX_HOME, *name);
        const char *place = path_join(path_resolve(path_parent(link)).physical, path_name(link));
        if (!path_within_any(place, hosts.items) && !force_link(target, link, err)) /* the user's files stay */
            return false;
    }
    return true;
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
bool transcripts_prepare(const Json *handover, Error *err)
{
    const StrVec shared = json_strings(handover, "shared");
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
    Child reindex = child_of(json_string(handover, "reindex", NULL));
    return reindex.argv.len == 0 || child_run(&reindex, err);
}
