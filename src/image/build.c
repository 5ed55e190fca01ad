/* Building the image: one build at a time, from a context written out of the binary. The tools and the
 * agents are built apart, so that an update needs only the tools' image and no build cache. A tag moves
 * only when a build has succeeded. */
#include <fcntl.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"

#define LAST_STAGE "FROM tools\n"

typedef struct {
    const Engine *engine;
    BuildScope scope;
    const char *context, *base, *log_path;
    int log;
    const Layer *layer; /* the one being built, if any */
} Build;

static const char *tools_tag(const Image *image)
{
    return strf(TOOLS_REPOSITORY "%s", strchr(image->shared_tag, ':'));
}

static bool run_builder(const Build *build, const Image *image, const char *dockerfile, const char *tag,
                        bool afresh, Error *err)
{
    if (!context_write(build->context, image, dockerfile, err))
        return false;
    const char *argument =
        !build->layer && strstr(dockerfile, "ARG BASE_IMAGE") ? strf("BASE_IMAGE=%s", build->base) : NULL;
    Child builder;
    if (!engine_build_call(build->engine, &(BuildOrder){build->context, tag, argument, afresh}, &builder, err))
        return false;
    if (run_logged(&builder, build->layer ? dockerfile : image->dockerfile, build->log, err))
        return true;
    if (!signals_stop())
        diagnose_build(build->log_path, build->layer, err);
    return false;
}

static bool build_tools(const Build *build, const Image *image, Error *err)
{
    const size_t len = (size_t)(strstr(image->dockerfile, LAST_STAGE) - image->dockerfile);
    return run_builder(build, image, str_copy(image->dockerfile, len), tools_tag(image),
                       build->scope == BUILD_EVERYTHING, err);
}

static bool build_agents(const Build *build, const Image *image, Error *err)
{
    const char *stage = strstr(image->dockerfile, LAST_STAGE) + strlen(LAST_STAGE);
    return run_builder(build, image, strf("FROM %s\n%s", tools_tag(image), stage), image->shared_tag,
                       build->scope >= BUILD_AGENTS, err);
}

/* The host's store goes in only when the build has shown that it is needed, and stays only if it helps. */
static bool build_or_retry_with_host_store(const Build *build, Image *image, Error *err)
{
    Image trusting = {0};
    if (build_tools(build, image, err) && build_agents(build, image, err))
        return true;
    if (signals_stop() || image->trusts_host_store || !build_failed_on_certificate(build->log_path) ||
        !image_with_host_store(image, &trusting))
        return false;
    report_notice(
        "HTTPS from containers is intercepted here; building again with this computer's trust store\n"
        "the sandbox will trust all that this computer trusts; SAGENT_CA_BUNDLE can name one authority instead");
    *image = trusting;
    return build_tools(build, image, err) && build_agents(build, image, err);
}

static bool build_shared(Build *build, const Settings *settings, const char *scratch, Image *image, Error *err)
{
    bool has_tools = false;
    if (build->scope == BUILD_AGENTS && engine_has_image(build->engine, tools_tag(image), &has_tools, NULL) &&
        has_tools)
        return build_agents(build, image, err);
    report_notice("building the sandbox's image, which takes a few minutes the first time");
    return base_image_ensure(settings, build->engine, build->scope == BUILD_EVERYTHING, scratch, build->log,
                             &build->base, err) &&
           build_or_retry_with_host_store(build, image, err);
}

static bool build_layers(Build *build, const Image *image, Error *err)
{
    const bool afresh = build->scope != BUILD_IF_MISSING;
    EACH (layer, &image->layers) {
        if (!afresh && layer_state(build->engine, layer->tag, layer->parent) == LAYER_CURRENT)
            continue;
        report_notice("building the layer for %s", layer->source);
        const LayerRecipe recipe =
            afresh ? (LayerRecipe){layer->parent, layer->steps} : layer_shortest_recipe(build->engine, layer);
        build->layer = layer;
        if (!run_builder(build, image, layer_dockerfile(&recipe), layer->tag, afresh, err))
            return false;
    }
    return true;
}

static bool build_under_lock(const Settings *settings, const Engine *engine, BuildScope scope, Image *image,
                             Error *err)
{
    const char *scratch = place_state("build");
    Build build = {engine, scope, path_join(scratch, "context"), .log_path = place_state("build.log")};
    AUTO_FD log = file_open(build.log_path, O_WRONLY | O_TRUNC, err);
    build.log = log;
    if (log < 0)
        return false;
    const int64_t started = clock_ms();
    tree_remove(scratch);
    const bool built =
        ((image->has_shared && scope < BUILD_AGENTS) || build_shared(&build, settings, scratch, image, err)) &&
        build_layers(&build, image, err);
    tree_remove(scratch);
    if (scope != BUILD_IF_MISSING || !image->has_shared)
        engine_forget_all(); /* other projects' layers may be outdated now */
    if (!built)
        return false;
    image->has_shared = image->present = true;
    image->outdated = false;
    report_notice("built %s in %lld s", image->tag, (long long)(clock_ms() - started) / 1000);
    return true;
}

int image_lock(Error *err)
{
    AUTO_FD lock = file_open(place_state("build.lock"), O_RDWR, err);
    if (lock < 0 || lock_try(lock))
        return fd_take(&lock);
    report_notice("waiting for another build of the image to finish");
    if (lock_wait(lock))
        return fd_take(&lock);
    error_set_errno(err, "cannot wait for the other build");
    return -1;
}

bool image_build(const Settings *settings, const Agent *agent, User user, const Engine *engine,
                 BuildScope scope, Image *image, Error *err)
{
    AUTO_FD lock = image_lock(err);
    if (lock < 0 || !image_find(settings, agent, user, engine, image, err))
        return false;
    return (image->present && !image->outdated && scope == BUILD_IF_MISSING) ||
           build_under_lock(settings, engine, scope, image, err);
}
