/* Where the engine is, and what it can see of this computer. */
#include "endpoint.h"

#include <string.h>

#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

const char *docker_endpoint(void)
{
    static const char usual[] = "unix:///var/run/docker.sock";
    if (env_or("DOCKER_HOST", NULL))
        return env_or("DOCKER_HOST", usual);
    const char *folder = env_or("DOCKER_CONFIG", path_join(env_or("HOME", place_home()), ".docker"));
    const Json *config = json_parse(file_text(path_join(folder, "config.json")));
    const char *context = env_or("DOCKER_CONTEXT", json_string(config, "currentContext", "default"));
    const char *meta = strf("%s/contexts/meta/%s/meta.json", folder, hash_bytes(context, strlen(context)));
    return json_string(json_parse(file_text(meta)), "Endpoints.docker.Host", usual);
}

const char *podman_endpoint(void)
{
    const char *file = path_join(place_xdg("XDG_CONFIG_HOME", ".config"), "containers/podman-connections.json");
    const Json *saved = json_at(json_parse(file_text(file)), "Connection");
    const char *name = env_or("CONTAINER_CONNECTION", NULL);
    if (!name && env_or("CONTAINER_HOST", NULL))
        return env_or("CONTAINER_HOST", "");
    const Json *connection =
        json_member(json_at(saved, "Connections"), name ? name : json_string(saved, "Default", ""));
    return json_string(connection, "URI", env_or("CONTAINER_HOST", ""));
}

bool endpoint_is_remote(const char *endpoint)
{
    if (str_starts(endpoint, "unix:") || str_starts(endpoint, "fd:"))
        return false;
    /* Docker takes HOST:PORT to mean TCP, and an empty HOST to mean this computer. */
    const char *scheme_end = strstr(endpoint, "://");
    const char *authority = str_before(scheme_end ? scheme_end + 3 : endpoint, "/");
    const char *host = strchr(authority, '@') ? strchr(authority, '@') + 1 : authority;
    const char *name = str_before(host, ":");
    const bool loopback = str_starts(name, "127.") && str_only(name, DIGITS ".");
    return *name && !loopback && !str_starts(host, "[::1]") && !str_eq(name, "localhost");
}

static void share(EngineShares *shares, const char *folder)
{
    vec_push(&shares->folders, path_resolve(path_expand_home(folder, place_home())).physical);
}

static StrVec locations_in(const char *yaml_file)
{
    const StrVec lines = str_split(file_text(yaml_file), "\n");
    StrVec locations = {0};
    EACH (line, &lines) {
        const char *location = str_after(*line + strspn(*line, " -"), "location:");
        if (location)
            vec_push(&locations, str_trim(str_before(location + strspn(location, " \"'"), "\"'#")));
    }
    return locations;
}

/* The profile's `mounts` replace the default of the home folder. Before 0.9 that default also held a folder in
 * /tmp, named after the VM: what colima has told Lima shows whether it does. */
static void share_colima(EngineShares *shares, const char *vm)
{
    const char *profile = str_eq(vm, "colima") ? "default" : str_after(vm, "colima-");
    const char *usual = path_join(place_home(), ".colima");
    const char *folder =
        env_or("COLIMA_HOME",
               file_is_folder(usual) ? usual : path_join(place_xdg("XDG_CONFIG_HOME", ".config"), "colima"));
    const StrVec chosen = locations_in(strf("%s/%s/colima.yaml", folder, profile));
    EACH (location, &chosen)
        share(shares, *location);
    if (chosen.len > 0)
        return;
    share(shares, "~");
    const char *lima = env_or("LIMA_HOME", path_join(folder, "_lima")), *in_tmp = path_join("/tmp", vm);
    if (strings_have(locations_in(strf("%s/%s/lima.yaml", lima, vm)).items, in_tmp))
        share(shares, in_tmp);
}

EngineShares engine_shares(const Engine *engine)
{
    EngineShares shares = {.restricted = true};
    const char *name = engine->hostname ? engine->hostname : "";
    if (str_eq(name, "colima") || str_starts(name, "colima-")) {
        shares.who = "colima's VM";
        shares.fix = "move it under a shared folder, or add it to `mounts` with `colima start --edit`";
        share_colima(&shares, name);
    } else if (str_eq(name, "lima-rancher-desktop")) {
        shares.who = "Rancher Desktop's VM";
        shares.fix = "move it under a shared folder, or add it to `mounts` in Rancher Desktop's override.yaml";
        EACH_STRING (folder, STRINGS("~", "/Volumes", "/var/folders", "/tmp/rancher-desktop"))
            share(&shares, *folder);
    } else if (engine->endpoint && endpoint_is_remote(engine->endpoint) && !str_eq(name, os_hostname())) {
        shares.who = strf("the remote engine at %s", engine->endpoint);
        shares.fix =
            "use an engine on this computer: check DOCKER_HOST, CONTAINER_HOST and `docker context ls`";
    } else {
        shares.restricted = false;
    }
    return shares;
}

StrVec engine_sockets(const Engine *engine)
{
    const char *runtime = env_or("XDG_RUNTIME_DIR", strf("/run/user/%u", (unsigned)user_current().uid));
    StrVec candidates = {0}, sockets = {0};
    vec_add(&candidates, "/var/run/docker.sock", "/run/podman/podman.sock", "/run/containerd/containerd.sock",
            path_join(runtime, "docker.sock"), path_join(runtime, "podman/podman.sock"),
            "~/.docker/run/docker.sock", "~/.docker/desktop/docker.sock", "~/.colima/docker.sock",
            "~/.colima/default/docker.sock", "~/.rd/docker.sock", "~/.orbstack/run/docker.sock",
            "~/.local/share/containers/podman/machine/podman.sock");
    EACH_STRING (variable, STRINGS("DOCKER_HOST", "CONTAINER_HOST"))
        vec_add(&candidates, str_after(env_or(*variable, ""), "unix://"));
    vec_add(&candidates, engine->socket);
    EACH (candidate, &candidates) {
        const char *path = path_expand_home(*candidate, place_home());
        if (file_exists(path))
            vec_push_once(&sockets, path_resolve(path).physical);
    }
    return sockets;
}
