/* Newer agents. Only these two commands ever ask a server about them. */
#include <string.h>

#include "common.h"
#include "sagent/places.h"
#include "sagent/text.h"

typedef struct {
    const Agent *agent;
    const char *installed, *released;
    bool pinned;
} Release;
typedef LIST_OF(Release) Releases;

/* npm asks from a container, so that it goes through the same proxy and authorities as a build. */
static bool find_releases(const Launch *launch, Releases *releases, Error *err)
{
    Json *installed = NULL;
    if (!image_versions(&launch->engine, launch->image.shared_tag, &installed, err))
        return false;
    EACH (agent, agents_built_in())
        if (agent->in_image)
            PUSH(releases, (Release){.agent = agent});
    EACH (release, releases) {
        const Agent *agent = release->agent;
        const char *wanted = setting_agent_version(&launch->settings, agent);
        release->pinned = strchr(DIGITS, wanted[0]) != NULL;
        const char *package = strf("%s@%s", agent->package, release->pinned ? "latest" : wanted);
        const Helper helper = {
            .image = launch->image.shared_tag,
            .command = STRINGS("npm", "view", "--cache=/tmp/npm", "--fetch-retries=0", package, "version"),
            .online = true};
        Child npm;
        if (!engine_run_helper(&launch->engine, &helper, &npm, err) || npm.out.len == 0)
            return fail(err, "cannot ask npm for %s's latest version\ncheck the network with `%s doctor`\n(%s)",
                        agent->title, report_name(), str_before(buf_text(&npm.err), "\n"));
        release->installed = json_string(installed, agent->name, "0");
        release->released = text_excerpt(str_trim(buf_text(&npm.out)));
    }
    return true;
}

/* Returns whether `update` would change anything. */
static bool print_releases(const Releases *releases)
{
    Table table = {0};
    bool any = false;
    EACH (release, releases) {
        const Agent *agent = release->agent;
        const bool newer = version_compare(release->released, release->installed) > 0;
        any |= newer && !release->pinned;
        table_row(&table, agent->title, release->installed,
                  !newer ? "up to date"
                         : strf("%s is out%s", release->released,
                                release->pinned ? strf(", but %s pins this one", agent->version_setting) : ""));
    }
    table_print(&table, TABLE_LABELLED);
    return any;
}

static int prepare(const Invocation *call, Launch *launch)
{
    Error err = {0};
    const int status = load_with_engine(call, launch);
    return status != 0 || (engine_check_usable(&launch->engine, &err) && launch_find_image(launch, &err))
               ? status
               : exit_with(EXIT_REFUSED, &err);
}

int command_check_update(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    Releases releases = {0};
    const int status = prepare(call, &launch);
    if (status != 0)
        return status;
    if (!launch.image.has_shared)
        report_notice("the image is not built yet; its first build takes the latest agents");
    else if (!find_releases(&launch, &releases, &err))
        return exit_with(EXIT_REFUSED, &err);
    else if (print_releases(&releases))
        report_notice("`%s update` installs them", report_name());
    return 0;
}

int command_update(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    Releases releases = {0};
    const int status = prepare(call, &launch);
    if (status != 0)
        return status;
    BuildScope scope = has_flag(call, "--force-rebuild") ? BUILD_EVERYTHING : BUILD_AGENTS;
    if (launch.image.has_shared && scope == BUILD_AGENTS) {
        if (!find_releases(&launch, &releases, &err))
            return exit_with(EXIT_REFUSED, &err);
        if (!print_releases(&releases))
            scope = BUILD_LAYERS;
    }
    if (scope == BUILD_LAYERS && launch.image.layers.len == 0)
        return 0;
    if (!launch_build_image(&launch, scope, &err))
        return exit_with(EXIT_REFUSED, &err);
    layers_note_use(place_working(), launch.request.agent, &launch.image);
    return 0;
}
