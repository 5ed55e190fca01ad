/* An engine's replies, kept in a folder that is named after everything they depend on. When one of those
 * things changes, so does the name, and the engine is asked again. */
#include "cache.h"

#include <string.h>
#include <unistd.h>

#include "endpoint.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "sagent/sys/signals.h"

/* The number is the layout's version. */
#define CACHE_FOLDER "engine-1"

enum { KEPT_SECONDS = 24 * 60 * 60, LOCK_PAUSE_MS = 20 };

static void add_file(Buf *key, const char *path)
{
    struct stat info;
    if (path && stat(path, &info) == 0)
        buf_printf(key, "%s %s\n", path, file_stamp(&info));
}

static void add_configuration(Buf *key)
{
    const char *own = path_join(place_xdg("XDG_CONFIG_HOME", ".config"), "containers");
    EACH_STRING (folder, STRINGS("/usr/share/containers", "/etc/containers", own)) {
        const char *parts = path_join(*folder, "containers.conf.d");
        const StrVec names = folder_list(parts);
        EACH (name, &names)
            add_file(key, path_join(parts, *name));
        add_file(key, path_join(*folder, "containers.conf"));
        add_file(key, path_join(*folder, "storage.conf"));
    }
    EACH_STRING (file, STRINGS("/etc/subuid", "/etc/subgid", "/etc/docker/daemon.json"))
        add_file(key, *file);
    EACH_STRING (program, STRINGS("podman", "crun", "runc"))
        add_file(key, program_find(*program));
}

static void add_variables(Buf *key)
{
    EACH_STRING (entry, env_all())
        EACH_STRING (start, STRINGS("DOCKER_", "CONTAINER", "PODMAN_", "STORAGE_", "XDG_RUNTIME_DIR=",
                                    "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "HOME=", "DBUS_SESSION_BUS_ADDRESS="))
            if (str_starts(*entry, *start)) {
                buf_printf(key, "%s\n", *entry);
                add_file(key, str_starts(*entry, "CONTAINERS_") ? strchr(*entry, '=') + 1 : NULL);
            }
}

/* Which limits a rootless engine can enforce goes by the controllers that are delegated to the user. */
static void add_kernel(Buf *key)
{
    const unsigned uid = (unsigned)geteuid();
    const char *unified = strstr(file_text("/proc/self/cgroup"), "0::/");
    buf_printf(key, "%u %s", uid, str_before(file_text("/proc/meminfo"), "\n"));
    EACH_STRING (file, STRINGS("/proc/sys/kernel/random/boot_id", "/sys/devices/system/cpu/online"))
        buf_puts(key, file_text(*file));
    EACH_STRING (group, STRINGS(unified ? str_before(unified + strlen("0::/"), "\n") : "",
                                strf("user.slice/user-%u.slice/user@%u.service", uid, uid)))
        buf_printf(key, "%s\n", file_text(strf("/sys/fs/cgroup/%s/cgroup.controllers", *group)));
}

static bool has_expired(const char *folder)
{
    const int64_t age = clock_now() - file_modified(folder);
    return age < 0 || age > KEPT_SECONDS;
}

const char *cache_folder_for(const Engine *engine)
{
    const Engine local = {.socket = str_after(engine->endpoint, "unix://"), .shares_kernel = true};
    Buf key = buf_of(strf("%s\n%s\n%s\n", engine->endpoint, engine_daemon_stamp(&local), podman_endpoint()));
    add_file(&key, engine->program);
    add_configuration(&key);
    add_variables(&key);
    add_kernel(&key);
    const StrVec names = folder_list(place_cache(CACHE_FOLDER));
    EACH (name, &names)
        if (has_expired(place_cache(path_join(CACHE_FOLDER, *name))))
            tree_remove(place_cache(path_join(CACHE_FOLDER, *name)));
    return place_cache(path_join(CACHE_FOLDER, hash_short(key.data)));
}

bool cache_would_notice_changes(const Engine *engine)
{
    return engine->shares_kernel && str_eq(engine->hostname, os_hostname()) &&
           (engine->podman_cli || (engine->socket && file_exists(engine->socket)));
}

const char *engine_recall(const Engine *engine, const char *topic, int *lock)
{
    if (!engine->cache)
        return "";
    const char *path = path_join(engine->cache, topic);
    const int64_t deadline = clock_ms() + engine->timeout_ms;
    if (!file_exists(path) && folder_make(path_parent(engine->cache), NULL))
        *lock = folder_open(path_parent(engine->cache));
    while (*lock >= 0 && !lock_try(*lock) && !file_exists(path) && clock_ms() < deadline && !signals_stop())
        signals_sleep(LOCK_PAUSE_MS);
    return file_text(path);
}

void engine_remember(const Engine *engine, const char *topic, const char *reply)
{
    const Buf content = buf_of(reply);
    if (engine->cache)
        file_write(path_join(engine->cache, topic), &content, 0600, NULL);
}

void engine_forget(Engine *engine)
{
    if (engine->cache)
        tree_remove(engine->cache);
    engine->cache = NULL;
}

void engine_forget_all(void)
{
    tree_remove(place_cache(CACHE_FOLDER));
}
