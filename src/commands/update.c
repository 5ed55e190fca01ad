/* Newer agents. Only these two commands ever ask a server about them. */
#include <string.h>

#include "common.h"
#include "sagent/base/text.h"
#include "sagent/sys/places.h"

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
    const bool has_layers = launch->image.present;
    if (!image_versions(&launch->engine, has_layers ? launch->image.own_tag : launch->image.shared_tag,
                        &installed, err))
        return false;
    EACH (agent, agents_built_in())
        if (agent->in_image)
            PUSH(releases, (Release){.agent = agent});
    if (has_layers && !launch->request.agent->in_image)
        PUSH(releases, (Release){.agent = launch->request.agent});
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

static bool is_newer(const Release *release)
{
    return version_compare(release->released, release->installed) > 0;
}

/* Whether `update` would change an agent of the shared image, or else one that has a layer. */
static bool would_update(const Releases *releases, bool in_image)
{
    EACH (release, releases)
        if (release->agent->in_image == in_image && is_newer(release) && !release->pinned)
            return true;
    return false;
}

static void print_releases(const Releases *releases)
{
    Table table = {0};
    EACH (release, releases) {
        const Agent *agent = release->agent;
        const char *pin = agent->version_setting ? agent->version_setting : "its description";
        table_row(&table, agent->title, release->installed,
                  !is_newer(release) ? "up to date"
                                     : strf("%s is out%s", release->released,
                                            release->pinned ? strf(", but %s pins this one", pin) : ""));
    }
    table_print(&table, TABLE_LABELLED);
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
    if (!launch.image.has_shared) {
        report_notice("the image is not built yet; its first build takes the latest agents");
        return 0;
    }
    if (!find_releases(&launch, &releases, &err))
        return exit_with(EXIT_REFUSED, &err);
    print_releases(&releases);
    if (would_update(&releases, false))
        report_notice("`%s update` installs them", launch.request.agent->command);
    else if (would_update(&releases, true))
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
        print_releases(&releases);
        if (!would_update(&releases, true))
            scope = BUILD_LAYERS;
    }
    if (scope == BUILD_LAYERS && launch.image.layers.len == 0)
        return 0;
    if (!launch_build_image(&launch, scope, &err))
        return exit_with(EXIT_REFUSED, &err);
    layers_note_use(place_working(), launch.request.agent, &launch.image);
    return 0;
}
