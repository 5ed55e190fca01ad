#include <errno.h>
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/cli/cli.h"
#include "sagent/sys/fd.h"
#include "sagent/sys/os.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"

int main(int argc, char **argv)
{
    if (argc < 1)
        return EXIT_USAGE;
    streams_ensure_open();
    signals_catch_stop();
    agents_start();
    const Agent *agent = agent_of_wrapper(path_name(argv[0]));
    report_set_name(agent ? agent->wrapper : "sagent");

    const int status = cli_run(agent, (const char *const *)argv + 1);
    /* A reader that has stopped reading is no error. A full disk is. */
    if (fflush(stdout) != 0 && errno != EPIPE) {
        report_notice("cannot write the output: %s", strerror(errno));
        return EXIT_REFUSED;
    }
    return status;
}
