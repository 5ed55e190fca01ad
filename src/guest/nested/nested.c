/* Whether nested containers can work here, and setting them up if so. */
#include "nested.h"

#include <unistd.h>

#include "sagent/sys/file.h"
#include "sagent/sys/report.h"

#define WHY_NOT_FILE SANDBOX_PRIVATE "/no-nested"

static bool check_possible(const Handover *handover, Error *err)
{
    const char *off = handover->nested_off;
    if (off)
        return fail(err, "nested containers are off: %s", off);
    if (getuid() == 0)
        return fail(
            err,
            "nested containers cannot work when the host user is root: start sagent as an ordinary user, or through sudo");
    if (file_exists("/proc/gvisor") || str_starts(handover->runtime, "runsc"))
        return fail(err, "nested containers cannot work under gVisor: unset SAGENT_RUNTIME to use them");
    EACH_STRING (device, STRINGS("/dev/net/tun", "/dev/fuse"))
        if (access(*device, R_OK | W_OK) != 0)
            return fail(
                err,
                "nested containers cannot work, because %s is not usable: on the host, run `sudo chmod 666 /dev/fuse /dev/net/tun`",
                *device);
    return true;
}

/* Someone who never runs `docker` need not hear of a problem, so it is kept until they do. */
bool nested_prepare(const Handover *handover, Error *err)
{
    if (check_possible(handover, err) && store_lease(handover->folder_key, err) && services_start(err))
        return true;
    const Buf why = buf_of(err->cause);
    return file_write(WHY_NOT_FILE, &why, 0600, err);
}

int guest_nested_check(const char *const *args)
{
    (void)args;
    Error err = {.cause = file_text(WHY_NOT_FILE)};
    if (!*err.cause && services_start(&err))
        return 0;
    report_error(&err);
    return EXIT_REFUSED;
}
