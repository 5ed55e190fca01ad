/* Where the user's settings are. */

#include "conf.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "values.h"

const char *settings_own_path(void)
{
    const char *named = env_or("SAGENT_CONFIG_FILE", NULL);
    return named ? path_expand_home(named, place_home()) : place_config("sagent.conf");
}

const char *settings_path(void)
{
    const char *own = settings_own_path();
    const char *wrappers = path_join(path_parent(own), "config");
    return !file_exists(own) && file_exists(wrappers) && !file_is_folder(wrappers) ? wrappers : own;
}

const char *settings_agents_folder(void)
{
    const char *file = settings_own_path(), *working = place_working();
    return path_join(path_parent(file[0] == '/' || !working ? file : path_join(working, file)), "agents");
}
