/* Links that make the host's paths lead to the same things here. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/report.h"
#include "start.h"

enum { SUDO_TIMEOUT_MS = 30000 };

bool folder_make_open(const char *path)
{
    return file_is_folder(path) ||
           (folder_make_open(path_parent(path)) && (mkdir(path, 0755) == 0 || errno == EEXIST));
}

bool link_make(const char *target, const char *path)
{
    return folder_make_open(path_parent(path)) && (symlink(target, path) == 0 || errno == EEXIST);
}

int guest_link(const char *const *args)
{
    bool made = true;
    umask(022);
    for (; args[0] && args[1]; args += 2)
        made = args[1][0] == '/' && link_make(args[0], args[1]) && made;
    return !made;
}

bool links_make_as_root(const StrVec *pairs, Error *err)
{
    Child sudo = child_of("/usr/bin/sudo", "-n", SANDBOX_GUEST, "link");
    vec_extend(&sudo.argv, pairs->items);
    sudo.timeout_ms = SUDO_TIMEOUT_MS;
    return pairs->len == 0 || child_run(&sudo, err);
}

bool is_in_hosts_folder(const Handover *handover, const char *path)
{
    const char *place = path_join(path_resolve(path_parent(path)).physical, path_name(path));
    return path_within_any(place, handover->host_folders.items);
}

static bool leads_to(const char *path, const char *target)
{
    return str_eq(path_resolve(path).physical, target);
}

/* With a real folder there, the agent would keep its sign-in where every other agent can read it. */
static void clear_the_way(const char *path)
{
    const char *aside = strf("%s.old-%s", path, random_hex(4));
    if (link_target_at(AT_FDCWD, path))
        unlink(path);
    else if (rmdir(path) != 0 && rename(path, aside) == 0)
        report_warning("in the sandbox, %s stood in the way of a link; it is kept as %s", path, aside);
}

bool links_prepare(const Handover *handover, Error *err)
{
    AUTO_FD lock = config_lock(handover);
    EACH_JSON (link, handover->links) {
        StrVec for_root = {0};
        if (leads_to(link->string, link->valuestring) || is_in_hosts_folder(handover, link->string))
            continue;
        clear_the_way(link->string);
        if (!link_make(link->valuestring, link->string))
            vec_add(&for_root, link->valuestring, link->string);
        if (!links_make_as_root(&for_root, err))
            return fail_within(err, "cannot link %s to %s", link->string, link->valuestring);
    }
    EACH_JSON (link, handover->run_links) /* from the volume to files of this run */
        link_make(link->valuestring, config_path(handover, link->string));
    return true;
}
