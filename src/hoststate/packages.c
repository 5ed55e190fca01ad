/* Defaults for the package managers, where the image's own would not do. */
#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

/* Left alone, pnpm would put its store in the project, which is another file system than the home. And it
 * refuses a node_modules that names another store, so the sandbox's own gets the path of the host's. */
static const char *pnpm_store(const Gathering *g)
{
    const char *home = g->facts->home_as_spelled, *on_macos = path_join(home, "Library/pnpm");
    const char *usual = !env_or("XDG_DATA_HOME", NULL) && file_exists(on_macos)
                            ? on_macos
                            : path_join(place_xdg("XDG_DATA_HOME", ".local/share"), "pnpm");
    const char *folder = path_tidy(env_or("PNPM_HOME", usual));
    const bool is_usable = path_within(folder, home) && str_eq(folder, text_escape(folder));
    return strf("~/%s/store", is_usable ? path_below(folder, home) : ".local/share/pnpm");
}

void gather_package_defaults(Gathering *g)
{
    const char *store = json_print_compact(cJSON_CreateString(pnpm_store(g)));
    Json *files = g->state.handover->home_defaults;
    json_set_string(files, ".config/pnpm/rc", strf("store-dir=%s\n", store));          /* up to pnpm 10 */
    json_set_string(files, ".config/pnpm/config.yaml", strf("storeDir: %s\n", store)); /* from 11 on */
}
