#include "sagent/sys/places.h"

#include <limits.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/sys/os.h"

const char *place_home(void)
{
    const char *home = user_home();
    return home ? path_tidy(home) : "/";
}

const char *place_xdg(const char *variable, const char *fallback)
{
    const char *folder = env_or(variable, "");
    return folder[0] == '/' ? path_tidy(folder) : path_join(place_home(), fallback);
}

static const char *sagent_folder(const char *variable, const char *fallback, const char *below)
{
    return path_join(path_join(place_xdg(variable, fallback), "sagent"), below);
}

const char *place_config(const char *below)
{
    return sagent_folder("XDG_CONFIG_HOME", ".config", below);
}

const char *place_state(const char *below)
{
    return sagent_folder("XDG_STATE_HOME", ".local/state", below);
}

const char *place_cache(const char *below)
{
    return sagent_folder("XDG_CACHE_HOME", ".cache", below);
}

const char *place_working(void)
{
    char path[PATH_MAX];
    return getcwd(path, sizeof path) && path[0] == '/' ? strf("%s", path) : NULL;
}
