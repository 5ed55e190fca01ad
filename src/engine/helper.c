/* Short-lived containers that do one job for sagent. */
#include "call.h"
#include "network.h"
#include "sagent/file.h"
#include "sagent/os.h"
#include "sagent/url.h"

enum {
    HELPER_TIMEOUT_MS = 30 * 60 * 1000 /* a large volume takes a while */,
    FOLDER_HELPER_TIMEOUT_MS = 10 * 60 * 1000
};

/* The statuses with which an engine says that it did not start a container. */
enum { NOT_STARTED = 125, NOT_STARTED_LAST = 126 };

static StrVec options_on(const Engine *engine, const Helper *helper, const char *network)
{
    StrVec argv = engine_begin_run(engine, "").argv;
    vec_add(&argv, "--label", strf(LABEL_WORKSPACE "=%s", helper->workspace ? helper->workspace : ""),
            "--label", LABEL_ROLE "=helper");
    vec_add(&argv, "--network", network);
    engine_forbid_new_privileges(engine, &argv);
    if (engine->limits_pids) /* Podman's Docker API can take no limit for a limit of one */
        vec_push(&argv, "--pids-limit=2048");
    if (helper->online)
        pass_proxy_variables("--env", &argv);
    if (helper->root_with)
        vec_add(&argv, "--user", "0:0");
    EACH_STRING (capability, helper->root_with)
        vec_push(&argv, strf("--cap-add=%s", *capability));
    EACH (volume, &helper->volumes)
        vec_add(&argv, "--volume",
                strf("%s:%s:%snocopy", volume->name, volume->target, volume->writable ? "" : "ro,"));
    return argv;
}

StrVec engine_helper_options(const Engine *engine, const Helper *helper)
{
    return options_on(engine, helper, "none");
}

Child helper_child_on(const Engine *engine, const Helper *helper, const char *network)
{
    Child child = cli_child(options_on(engine, helper, network).items);
    if (helper->input || helper->is_attached)
        vec_add(&child.argv, "--interactive", helper->has_terminal ? "--tty" : NULL);
    if (helper->input)
        child.input = buf_of(helper->input);
    vec_push(&child.argv, helper->image);
    vec_extend(&child.argv, helper->command);
    child.streams = helper->is_attached ? STREAMS_TERMINAL : STREAMS_CAPTURED;
    child.timeout_ms = helper->is_attached ? 0 : HELPER_TIMEOUT_MS;
    child.is_cleanup = helper->must_finish;
    return child;
}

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
