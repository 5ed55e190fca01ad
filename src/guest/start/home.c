/* The sandbox's home folder, which is a volume that other sandboxes use too. */
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"
#include "start.h"

#define MOUNTED_FILES SANDBOX_HOME "/.cache/sagent/mounted"

/* Where pinned toolchains were before 0.2. The virtual environments in users' projects name their Python there.
 */
#define EARLIER_TOOLCHAINS SANDBOX_HOME "/.local/share/sagent/toolchains-1"

static void add_shell_files(const Handover *handover)
{
    EACH_STRING (name, STRINGS(".bashrc", ".profile")) {
        const char *path = path_join(SANDBOX_HOME, *name);
        if (!file_exists(path) && !is_in_hosts_folder(handover, path)) {
            const Buf content = buf_of(file_text(path_join("/etc/skel", *name)));
            file_write(path, &content, 0644, NULL);
        }
    }
}

/* node-gyp deletes an addon and only then downloads headers, which may fail. In its cache they are used for
 * this version of Node.js alone, unlike with its `nodedir` setting. */
void node_offer_headers(const Handover *handover, const char *version, const char *prefix)
{
    const char *cache = path_join(SANDBOX_HOME "/.cache/node-gyp", version);
    const Buf any_layout = buf_of("999\n");
    if (!file_exists(path_join(cache, "include")) && !is_in_hosts_folder(handover, cache) &&
        folder_make(cache, NULL) && symlink(path_join(prefix, "include"), path_join(cache, "include")) == 0)
        file_write(path_join(cache, "installVersion"), &any_layout, 0644, NULL);
}

/* To mount a file, the engine leaves an empty one in the volume, and Maven and others fail on an empty settings
 * file. It is removed only when no other sandbox runs, since that would unmount it there. */
static void clear_mount_points(const Handover *handover)
{
    const StrVec mounted = handover->home_files, marks = folder_list(MOUNTED_FILES);
    EACH (mark, &marks) {
        struct stat info;
        const char *path = file_text(path_join(MOUNTED_FILES, *mark));
        if (!handover->alone || strings_have(mounted.items, path))
            continue;
        if (path_within_any(path, STRINGS(SANDBOX_HOME, place_home())) && !is_in_hosts_folder(handover, path) &&
            lstat(path, &info) == 0 && info.st_size == 0)
            unlink(path);
        unlink(path_join(MOUNTED_FILES, *mark));
    }
    EACH (path, &mounted)
        file_ensure(path_join(MOUNTED_FILES, hash_short(*path)), *path, NULL);
}

bool home_prepare(const Handover *handover, Error *err)
{
    (void)err;
    add_shell_files(handover);
    EACH_STRING (folder, STRINGS(SANDBOX_HOME "/.npm-global", SANDBOX_HOME "/" NESTED_STORES))
        if (!is_in_hosts_folder(handover, *folder))
            folder_make_open(*folder);
    if (!is_in_hosts_folder(handover, EARLIER_TOOLCHAINS))
        link_make(SANDBOX_TOOLCHAINS, EARLIER_TOOLCHAINS);
    node_offer_headers(handover, image_version_of("node"), "/opt/sagent/toolchains/nodejs");
    if (!is_in_hosts_folder(handover, MOUNTED_FILES))
        clear_mount_points(handover);
    return true;
}
