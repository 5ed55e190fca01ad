/* A helper container's command line. */
#include "call.h"
#include "network.h"

enum { HELPER_TIMEOUT_MS = 30 * 60 * 1000 /* a large volume takes a while */ };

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
