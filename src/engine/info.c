/* Reading an engine's `info`. The reply's shape, not the program's name, tells which CLI it is. */
#include <string.h>

#include "endpoint.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/net.h"
#include "sagent/sys/os.h"

static bool has_security_option(const Json *info, const char *name)
{
    const StrVec options = json_strings(info, "SecurityOptions");
    EACH (option, &options)
        if (str_eq(str_before(*option, ","), strf("name=%s", name)))
            return true;
    return false;
}

/* Only a plain "no" counts: an engine that leaves the field out still gets the limit. */
static bool not_denied(const Json *info, const char *field)
{
    return !cJSON_IsFalse(json_at(info, field));
}

static bool builds_into_containerd(const Json *info)
{
    bool has_buildx = false;
    EACH_JSON (plugin, json_at(info, "ClientInfo.Plugins"))
        has_buildx |= str_eq(json_string(plugin, "Name", ""), "buildx") && !json_member(plugin, "Err");
    const Json *driver = json_at(info, "DriverStatus");
    return has_buildx && driver && strstr(json_print_compact(driver), "io.containerd.snapshotter");
}

static const char *read_docker(const Json *info, Engine *engine)
{
    engine->hostname = json_string(info, "Name", "");
    engine->storage = json_string(info, "DockerRootDir", "");
    engine->context = json_string(info, "ClientInfo.Context", NULL);
    engine->is_podman = str_ends(engine->storage, "containers/storage") || strstr(engine->endpoint, "podman");
    engine->rootless = has_security_option(info, "rootless");
    engine->remaps_users = has_security_option(info, "userns");
    engine->has_apparmor = has_security_option(info, "apparmor");
    /* Its storage can be moved, but it always names the snap's own base as the system. */
    engine->is_snap = str_starts(engine->storage, "/var/snap/") ||
                      str_starts(json_string(info, "OperatingSystem", ""), "Ubuntu Core");
    engine->compresses_builds = builds_into_containerd(info);
    engine->cpus = json_number(info, "NCPU", 0);
    engine->memory = json_number(info, "MemTotal", 0);
    engine->limits_memory = not_denied(info, "MemoryLimit");
    engine->limits_swap = not_denied(info, "SwapLimit");
    /* Podman's Docker API says no to both on cgroup v2, and applies them all the same. */
    engine->limits_cpu = engine->is_podman || not_denied(info, "CpuCfsQuota");
    engine->limits_pids = engine->is_podman || not_denied(info, "PidsLimit");
    engine->shares_kernel = !os_is_macos() && !endpoint_is_remote(engine->endpoint) &&
                            !strstr(json_string(info, "OperatingSystem", ""), "Docker Desktop") &&
                            !engine_shares(engine).restricted;
    engine->cdi_folders = json_strings(info, "CDISpecDirs");
    EACH_JSON (device, json_at(info, "DiscoveredDevices"))
        vec_add(&engine->cdi_devices, json_string(device, "ID", NULL));
    const Json *runtimes = json_at(info, "Runtimes");
    EACH_JSON (runtime, runtimes)
        if (runtime->string && !engine->is_podman)
            vec_push(&engine->runtimes, runtime->string);
    return json_string(info, "ServerVersion", "");
}

static void read_podman_limits(const Json *host, Engine *engine)
{
    const StrVec controllers = json_strings(host, "cgroupControllers");
    const bool v1 = str_eq(json_string(host, "cgroupVersion", ""), "v1");
    const bool all = !engine->rootless && controllers.len == 0;
    const bool none = engine->rootless && v1;
    engine->limits_memory = engine->limits_swap = !none && (all || strings_have(controllers.items, "memory"));
    engine->limits_cpu = !none && (all || strings_have(controllers.items, "cpu"));
    engine->limits_pids = !none && (all || strings_have(controllers.items, "pids"));
    /* crun refuses hybrid cgroups. */
    if (v1 && engine->shares_kernel && str_eq(json_string(host, "ociRuntime.name", ""), "crun") &&
        file_is_folder("/sys/fs/cgroup/unified") && program_find("runc"))
        engine->default_runtime = "runc";
}

/* Podman 5.0 does not name its default, which is pasta. */
static Networks rootless_networks(const Json *host, const char *version)
{
    const char *usual = version_compare(version, "5.0") >= 0 ? "pasta" : "slirp4netns";
    const bool wants_pasta = str_eq(json_string(host, "rootlessNetworkCmd", usual), "pasta");
    const bool has_pasta = *json_string(host, "pasta.executable", "");
    const bool has_slirp = *json_string(host, "slirp4netns.executable", "");
    return (has_pasta == has_slirp ? wants_pasta : has_pasta) ? NETWORKS_PASTA : NETWORKS_SLIRP;
}

static const char *read_podman(const Json *info, Engine *engine)
{
    const Json *host = json_at(info, "host");
    const bool served = json_true(host, "serviceIsRemote");
    engine->podman_cli = engine->is_podman = true;
    engine->endpoint = served ? podman_endpoint() : "";
    engine->hostname = json_string(host, "hostname", "");
    engine->storage = json_string(info, "store.graphRoot", "");
    engine->rootless = json_true(host, "security.rootless");
    engine->has_apparmor = json_true(host, "security.apparmorEnabled");
    engine->cpus = json_number(host, "cpus", 0);
    engine->memory = json_number(host, "memTotal", 0);
    engine->shares_kernel = !served;
    read_podman_limits(host, engine);
    vec_add(&engine->cdi_folders, "/etc/cdi", "/var/run/cdi");
    EACH_JSON (range, json_at(host, "idMappings.uidmap"))
        engine->mapped_ids += json_number(range, "size", 0) & UINT32_MAX;
    if (engine->rootless)
        vec_push(&engine->run_flags, "--userns=keep-id");
    /* Podman would pass the proxy variables on by itself, passwords included. */
    vec_push(&engine->run_flags, "--http-proxy=false");
    return json_string(info, "version.Version", "");
}

/* Podman's own defaults can exceed the hard limits that it inherits, and then nothing starts. */
static void inherit_hard_limits(Engine *engine)
{
    engine->most_files = -1;
    if (!engine->is_podman || !engine->shares_kernel)
        return;
    /* Podman lowers its own limit to the most pids that the kernel has, which no user could exceed anyway. */
    int64_t pids = 0;
    long long processes = os_most_processes();
    if (str_to_number(str_trim(file_text("/proc/sys/kernel/pid_max")), INT32_MAX, &pids) &&
        (processes < 0 || pids < processes))
        processes = pids;
    engine->most_files = os_most_open_files();
    if (processes > 0)
        vec_add(&engine->run_flags, "--ulimit", strf("nproc=%lld:%lld", processes, processes));
}

/* An engine in a VM names the host by itself, and so does Podman from 4.7 on. */
static const char *find_host_address(const Engine *engine, const char *version)
{
    if (!engine->shares_kernel || (engine->is_podman && version_compare(version, "4.7") >= 0))
        return NULL;
    if (!engine->is_podman)
        return version_compare(version, "20.10") >= 0 ? "host-gateway" : NULL;
    const StrVec networks = os_local_networks();
    EACH (network, &networks)
        if (!strchr(*network, ':') && !str_starts(*network, "127."))
            return str_before(*network, "/");
    return NULL;
}

bool engine_read_info(const char *reply, Engine *engine, Error *err)
{
    const Json *info = json_parse(reply);
    if (!info && strstr(reply, "\n{")) /* a wrapper script's banner */
        info = json_parse(strstr(reply, "\n{"));
    const StrVec complaints = json_strings(info, "ServerErrors"); /* older CLIs exit 0 with these */
    if (complaints.len > 0)
        return fail(err, "its `info` reports: %s", text_escape(complaints.items[0]));
    const bool podman_cli = cJSON_IsObject(json_at(info, "host"));
    if (!podman_cli && !*json_string(info, "ServerVersion", ""))
        return fail(err, "its `info` printed \"%s\", which is not an engine's JSON",
                    text_excerpt(str_trim(reply)));
    const char *version = podman_cli ? read_podman(info, engine) : read_docker(info, engine);
    engine->socket = str_after(engine->endpoint, "unix://");
    engine->title =
        strf("%s%s %s%s", engine->rootless ? "rootless " : "", engine->is_podman ? "Podman" : "Docker",
             text_excerpt(version), engine->is_podman && !podman_cli ? " through the docker CLI" : "");
    engine->needs_create_lock = engine->is_podman && version_compare(version, "4.8") < 0;
    engine->loses_exit_status = engine->is_podman && !podman_cli && version_compare(version, "4.6") < 0;
    engine->host_address = find_host_address(engine, version);
    engine->networks = !engine->is_podman               ? NETWORKS_ONE
                       : engine->rootless && podman_cli ? rootless_networks(json_at(info, "host"), version)
                                                        : NETWORKS_LEASED;
    engine->filters_ipv6 = !engine->is_podman && version_compare(version, "27.0") >= 0;
    inherit_hard_limits(engine);
    return true;
}
