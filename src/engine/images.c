/* Finding, getting and removing images. */
#include "call.h"

bool engine_glance_for_image(const Engine *engine, const char *image, bool *present, Error *err)
{
    Child inspect = engine_call(engine, "image", "inspect", "--format", "{{.Id}}", image);
    *present = child_run(&inspect, err);
    return inspect.end == CHILD_EXITED;
}

/* While Docker Desktop's Resource Saver has stopped the VM, `inspect` denies images that `ls` still lists.
 * Podman is not asked: it has no such mode. */
bool engine_search_for_image(const Engine *engine, const char *image, bool *present, Error *err)
{
    StrVec ids = {0};
    Child list = engine_call(engine, "image", "ls", "--quiet", image);
    const bool answered = engine->is_podman || engine_lines(&list, &ids, err);
    *present = ids.len > 0;
    return answered;
}

bool engine_has_image(const Engine *engine, const char *image, bool *present, Error *err)
{
    return engine_glance_for_image(engine, image, present, err) &&
           (*present || engine_search_for_image(engine, image, present, err));
}

/* A builder in a container neither sees the engine's images nor adds to them. Each context has one of its own
 * name that does, except on Podman, where buildx would start a container all the same. */
static void choose_builder(const Engine *engine, StrVec *env)
{
    vec_push(env, engine->context ? strf("BUILDX_BUILDER=%s", engine->context) : "BUILDX_BUILDER");
    if (engine->is_podman && !engine->podman_cli)
        vec_push(env, "DOCKER_BUILDKIT=0");
    vec_push(env, "BUILDKIT_PROGRESS=plain");
}

Child engine_build_call(const Engine *engine, const BuildOrder *order)
{
    Child build = engine_child_on(engine, "build", engine->default_runtime);
    vec_push(&build.argv, "--force-rm");
    /* Builders know these, and keep them out of the image and its cache keys. */
    pass_proxy_variables("--build-arg", &build.argv);
    vec_add(&build.argv, "--tag", order->tag, order->afresh ? "--no-cache" : NULL);
    if (order->argument)
        vec_add(&build.argv, "--build-arg", order->argument);
    vec_push(&build.argv, order->context);
    choose_builder(engine, &build.env);
    return build;
}

Child engine_pull_call(const Engine *engine, const char *image)
{
    Child pull = engine_call(engine, "pull", image);
    pull.timeout_ms = 0;
    return pull;
}

Child engine_import_call(const Engine *engine, const char *tarball, const char *tag)
{
    Child import = engine_call(engine, "import", tarball, tag);
    import.timeout_ms = 0;
    return import;
}

bool engine_remove_image(const Engine *engine, const char *tag)
{
    Child remove = engine_call(engine, "rmi", tag);
    remove.timeout_ms = 0;
    return child_run(&remove, NULL);
}

bool engine_prune_images(const Engine *engine, const char *owner, Error *err)
{
    Child prune =
        engine_call(engine, "image", "prune", "--force", "--filter", strf("label=" LABEL_IMAGE "=%s", owner));
    prune.timeout_ms = 0;
    return child_run(&prune, err);
}
