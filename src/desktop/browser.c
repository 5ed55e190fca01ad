#include "sagent/desktop/desktop.h"
#include "sagent/sys/child.h"
#include "sagent/sys/os.h"
#include "sagent/sys/signals.h"

enum { FAILS_WITHIN_MS = 1000, PAUSE_MS = 20 };

/* xdg-open may become the browser, so it is not waited for. */
bool desktop_open_link(const char *url, Error *err)
{
    Child opener = child_of(os_is_macos() ? "open" : "xdg-open", url);
    opener.folder = "/";
    opener.streams = STREAMS_SHARED;
    if (!program_find(opener.argv.items[0]))
        return fail(err, "the host has no xdg-open");
    if (!child_start(&opener, err))
        return false;
    for (const int64_t deadline = clock_ms() + FAILS_WITHIN_MS; !child_poll(&opener) && clock_ms() < deadline;)
        signals_sleep(PAUSE_MS);
    return opener.status == 0 || fail(err, "%s ended with status %d", opener.argv.items[0], opener.status);
}
