/* Before 4.8, Podman locks a new container's volumes in no fixed order. Two containers that are created at
 * once can then deadlock, and block every later Podman command. So sagent creates one at a time. */
#include <fcntl.h>

#include "sagent/engine/engine.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"

enum { SHORTEST_PAUSE_MS = 5, LONGEST_PAUSE_MS = 100 };

bool engine_lock_creation(const Engine *engine, int *lock, Error *err)
{
    if (!engine->needs_create_lock)
        return true;
    *lock = file_open(place_state("create.lock"), O_RDWR, err);
    if (*lock < 0)
        return false;
    const int64_t since_ms = clock_ms();
    bool told = false;
    for (int pause_ms = SHORTEST_PAUSE_MS; !lock_try(*lock); pause_ms += pause_ms < LONGEST_PAUSE_MS) {
        if (signals_stop())
            return fail(err, "interrupted");
        if (!told && clock_ms() - since_ms > engine->timeout_ms) {
            report_notice("waiting for %s to start other sandboxes first (Ctrl+C gives up)", engine->title);
            told = true;
        }
        signals_sleep(pause_ms);
    }
    return true;
}
