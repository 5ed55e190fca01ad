/* Finding, getting and removing images. */
#include "call.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

#define LARGEST_INPUT (2000 * MIB)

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

const char *engine_image_contents(const Engine *engine, const char *image)
{
    Child inspect =
        engine_call(engine, "image", "inspect", "--format", "{{range .RootFS.Layers}}{{.}} {{end}}", image);
    return child_run(&inspect, NULL) ? str_trim(buf_text(&inspect.out)) : NULL;
}

/* A buildx builder that runs in a container cannot see or add to the engine's images. The builder named after
 * the context can. On Podman every buildx builder is a container, so BuildKit is turned off. */
static void choose_builder(const Engine *engine, StrVec *env)
{
    vec_push(env, engine->context ? strf("BUILDX_BUILDER=%s", engine->context) : "BUILDX_BUILDER");
    if (engine->is_podman && !engine->podman_cli)
        vec_push(env, "DOCKER_BUILDKIT=0");
    vec_push(env, "BUILDKIT_PROGRESS=plain");
}

/* A snap may read nothing in the home's hidden folders, where ours are, so it gets archives through a pipe. */
static bool pack(const char *folder, Buf *archive, Error *err)
{
    Child tar = child_of("tar", "--create", "--file=-", "--owner=0", "--group=0", "--numeric-owner", ".");
    vec_push(&tar.env, "TAR_OPTIONS");
    tar.folder = folder;
    tar.output_limit = LARGEST_INPUT;
    const bool packed = child_run(&tar, err);
    *archive = tar.out;
    return packed || fail_within(err, "cannot pack the build context for Docker from snap");
}

bool engine_build_call(const Engine *engine, const BuildOrder *order, Child *build, Error *err)
{
    *build = engine_child_on(engine, "build", engine->default_runtime);
    choose_builder(engine, &build->env);
    vec_push(&build->argv, "--force-rm");
    /* Its default, gzip, takes a third of the whole build. The legacy builder has no such option. */
    if (engine->compresses_builds && !strings_have(STRINGS("0", "false"), env_or("DOCKER_BUILDKIT", "")))
        vec_push(&build->argv, "--output=type=image,oci-mediatypes=true,compression=zstd,compression-level=1");
    /* Builders know these, and keep them out of the image and its cache keys. */
    pass_proxy_variables("--build-arg", &build->argv);
    vec_add(&build->argv, "--tag", order->tag, order->afresh ? "--no-cache" : NULL);
    if (order->argument)
        vec_add(&build->argv, "--build-arg", order->argument);
    vec_push(&build->argv, engine->is_snap ? "-" : order->context);
    return !engine->is_snap || pack(order->context, &build->input, err);
}

Child engine_pull_call(const Engine *engine, const char *image)
{
    Child pull = engine_call(engine, "pull", image);
    pull.timeout_ms = 0;
    return pull;
}

bool engine_import_call(const Engine *engine, const char *tarball, const char *tag, Child *import, Error *err)
{
    *import = engine_call(engine, "import", engine->is_snap ? "-" : tarball, tag);
    import->timeout_ms = 0;
    return !engine->is_snap || file_read(tarball, LARGEST_INPUT, &import->input, err);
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
