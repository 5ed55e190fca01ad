/* Getting the base image: from the engine, from a registry, or from Debian's packages. */
#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"

#define BOOTSTRAPPED "sagent-base:trixie"

static bool bootstrap(const Settings *settings, const Engine *engine, const char *scratch, int log, Error *err)
{
    const char *mirror = setting_text(settings, SET_APT_MIRROR), *tarball = path_join(scratch, "base.tar");
    Child strap =
        child_of("mmdebstrap", "--variant=minbase", "--include=ca-certificates", "--format=tar", "trixie", "-");
    if (*mirror)
        vec_push(&strap.argv, mirror);
    strap.output_file = tarball;
    strap.folder = "/";
    strap.keep_root = true;
    Child import;
    return run_logged(&strap, "", log, err) &&
           engine_import_call(engine, tarball, BOOTSTRAPPED, &import, err) && run_logged(&import, "", log, err);
}

bool base_image_ensure(const Settings *settings, const Engine *engine, bool refresh, const char *scratch,
                       int log, const char **base, Error *err)
{
    bool present = false;
    *base = setting_text(settings, SET_BASE_IMAGE);
    if (!engine_has_image(engine, *base, &present, err))
        return false;
    Child pull = engine_pull_call(engine, *base);
    if ((present && !refresh) || run_logged(&pull, "", log, err) || (present && !signals_stop()))
        return true;
    if (signals_stop())
        return false;
    /* Debian is no stand-in for an image that the user chose. */
    if (!str_eq(*base, settings_table[SET_BASE_IMAGE].fallback))
        return fail(err,
                    "cannot pull the base image %s\ncheck SAGENT_BASE_IMAGE, and sign in to its registry\n(%s)",
                    *base, err->cause);
    if (!engine_has_image(engine, BOOTSTRAPPED, &present, NULL) || !present ||
        (refresh && program_find("mmdebstrap"))) {
        if (!program_find("mmdebstrap"))
            return fail(
                err,
                "cannot pull the base image %s\n"
                "install mmdebstrap, which makes one from Debian's packages, or set SAGENT_BASE_IMAGE\n(%s)",
                *base, err->cause);
        report_notice("cannot pull %s; bootstrapping it from Debian's packages with mmdebstrap", *base);
        if (!bootstrap(settings, engine, scratch, log, err))
            return fail_within(err, "cannot bootstrap the base image");
    } else {
        report_notice("cannot pull %s; using the one bootstrapped earlier with mmdebstrap", *base);
    }
    *base = BOOTSTRAPPED;
    return true;
}
