/* Building the image: one build at a time, from a context written out of the binary. */
#include <fcntl.h>
#include <sys/stat.h>

#include "internal.h"
#include "sagent/embedded.h"
#include "sagent/file.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/report.h"
#include "sagent/signals.h"

typedef struct {
    const Engine *engine;
    const char *context, *base, *log_path;
    int log;
} Build;

/* Modes are part of the engine's layer cache and end up in the image, so they ignore the umask. */
static bool write_into(const char *context, const char *name, const Buf *content, Error *err)
{
    const char *path = path_join(context, name);
    if (!file_write(path, content, str_starts(buf_text(content), "#!") ? 0755 : 0644, err))
        return false;
    while (!str_eq(path = path_parent(path), context))
        chmod(path, 0755);
    return true;
}

static bool write_context(const char *context, const Image *image, Error *err)
{
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        Buf content = {0};
        buf_add(&content, file->content, file->len);
        if (!write_into(context, file->path, &content, err))
            return false;
    }
    const Buf dockerfile = buf_of(image->dockerfile), certificates = buf_of(image->certificates);
    return write_into(context, "Dockerfile", &dockerfile, err) &&
           write_into(context, "certificates.pem", &certificates, err);
}

static bool run_builder(const Build *build, const Image *image, Error *err)
{
    if (!write_context(build->context, image, err))
        return false;
    Child builder = {.argv = engine_build_prefix(build->engine), .keep_root = true};
    vec_add(&builder.argv, "--build-arg", strf("BASE_IMAGE=%s", build->base), "--tag", image->tag,
            build->context);
    vec_push(&builder.env, "BUILDKIT_PROGRESS=plain");
    if (run_logged(&builder, image->dockerfile, build->log, err))
        return true;
    if (!signals_stop())
        diagnose_build(build->log_path, err);
    return false;
}

/* The host's store goes in only when the build has shown that it is needed, and stays only if it helps. */
static bool build_through_interception(const Build *build, Image *image, Error *err)
{
    Image trusting = {0};
    if (run_builder(build, image, err))
        return true;
    if (signals_stop() || !build_failed_on_certificate(build->log_path) ||
        !image_with_host_store(image, &trusting))
        return false;
    report_notice(
        "HTTPS from containers is intercepted here; building again with this computer's trust store\n"
        "the sandbox will trust all that this computer trusts; SAGENT_CA_BUNDLE can name one authority instead");
    *image = trusting;
    return run_builder(build, image, err);
}

static bool build_alone(const Settings *settings, const Engine *engine, Image *image, Error *err)
{
    const char *scratch = place_state("build");
    Build build = {
        .engine = engine, .context = path_join(scratch, "context"), .log_path = place_state("build.log")};
    AUTO_FD log = file_open(build.log_path, O_WRONLY | O_TRUNC, err);
    if ((build.log = log) < 0)
        return false;
    report_notice("building the sandbox's image, which takes a few minutes the first time");
    const int64_t started = clock_ms();
    tree_remove(scratch);
    image->present = base_image_ensure(settings, engine, scratch, log, &build.base, err) &&
                     build_through_interception(&build, image, err);
    tree_remove(scratch);
    if (image->present)
        report_notice("built %s in %lld s", image->tag, (long long)(clock_ms() - started) / 1000);
    return image->present;
}

bool image_build(const Settings *settings, User user, const Engine *engine, Image *image, Error *err)
{
    AUTO_FD lock = file_open(place_state("build.lock"), O_RDWR, err);
    if (lock < 0)
        return false;
    if (!lock_try(lock)) {
        report_notice("waiting for another build of the image to finish");
        if (!lock_wait(lock))
            return fail_errno(err, "cannot wait for the other build");
    }
    return image_find(settings, user, engine, image, err) &&
           (image->present || build_alone(settings, engine, image, err));
}
