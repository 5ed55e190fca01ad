/* Short-lived containers that do one job for sagent. */
#include "call.h"
#include "network.h"
#include "sagent/base/url.h"
#include "sagent/sys/fd.h"
#include "sagent/sys/os.h"

enum { FOLDER_HELPER_TIMEOUT_MS = 10 * 60 * 1000 };

/* The statuses with which an engine says that it did not start a container. */
enum { NOT_STARTED = 125, NOT_STARTED_LAST = 126 };

/* A VM has a name for this computer. Otherwise only this computer's own network leads to its loopback. */
Child engine_helper_call(const Engine *engine, const Helper *helper)
{
    const char *network = helper->online ? engine_network(engine) : "none";
    StrVec renamed = {0};
    EACH_STRING (name, helper->reaches_loopback_proxy ? proxy_variables : NULL) {
        const char *value = env_or(*name, ""), *host = url_parse(value).host;
        if (str_eq(str_upper(*name), "NO_PROXY") || !host_is_loopback(host))
            continue;
        if (engine->shares_kernel)
            network = "host";
        else
            vec_push(&renamed, strf("%s=%s", *name, str_replace(value, host, "host.docker.internal")));
    }
    Child call = helper_child_on(engine, helper, network);
    vec_extend(&call.env, renamed.items);
    return call;
}

bool engine_run_helper(const Engine *engine, const Helper *helper, Child *ended, Error *err)
{
    for (int tries = 1;; tries++) {
        NetworkSeat seat;
        AUTO_FD lock = -1;
        *ended = engine_helper_call(engine, helper);
        const bool ran = engine_join_network(engine, helper->image, ended, &seat, err) &&
                         (helper->volumes.len < 2 || engine_lock_creation(engine, &lock, err)) &&
                         child_run(ended, err);
        /* With any other status the words may be the command's own, which must not run twice. */
        const bool again = !ran && ended->status >= NOT_STARTED && ended->status <= NOT_STARTED_LAST &&
                           engine_network_failed(engine, &seat, buf_text(&ended->err));
        engine_leave_network(&seat);
        if (!again || tries == MOST_NETWORK_TRIES)
            return ran;
    }
}

bool engine_read_image_file(const Engine *engine, const char *image, const char *path, StrVec *lines,
                            Error *err)
{
    Child cat;
    if (!engine_run_helper(engine, &(Helper){.image = image, .command = STRINGS("cat", path)}, &cat, err))
        return false;
    *lines = str_split(buf_text(&cat.out), "\n");
    return true;
}

Child engine_folder_helper(const StrVec *options, const char *folder, const char *image,
                           const char *const *command)
{
    Child helper = cli_child(options->items);
    vec_add(&helper.argv, "--mount", engine_bind_option(folder, HELPER_FOLDER, true), image);
    vec_extend(&helper.argv, command);
    helper.is_cleanup = true;
    helper.timeout_ms = FOLDER_HELPER_TIMEOUT_MS;
    return helper;
}
