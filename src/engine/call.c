/* The calls that sagent makes to an engine. */
#include "sagent/engine.h"
#include "sagent/os.h"
#include "sagent/places.h"

enum { MOST_OPEN_FILES = 8192, HELPER_TIMEOUT_MS = 30 * 60 * 1000 /* a large volume takes a while */ };

const char *const proxy_variables[] = {
    "HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "https_proxy",
    "http_proxy",  "all_proxy",  "no_proxy",  NULL,
};

Child engine_child(const Engine *engine, const char *const *args)
{
    Child call = child_of(engine->program);
    vec_extend(&call.argv, args);
    call.timeout_ms = engine->timeout_ms;
    call.keep_root = true;                      /* reaching the engine is why one would use sudo */
    call.folder = place_working() ? NULL : "/"; /* Podman does nothing in a deleted folder */
    return call;
}

bool engine_lines(Child *call, StrVec *lines, Error *err)
{
    if (!child_run(call, err))
        return false;
    *lines = str_split(buf_text(&call->out), "\n");
    return true;
}

static StrVec prefix(const Engine *engine, const char *command, const char *runtime)
{
    StrVec argv = {0};
    vec_push(&argv, engine->program);
    if (runtime && engine->podman_cli)
        vec_add(&argv, "--runtime", runtime);
    vec_push(&argv, command);
    if (runtime && !engine->podman_cli)
        vec_add(&argv, "--runtime", runtime);
    return argv;
}

StrVec engine_run_prefix(const Engine *engine, const char *runtime)
{
    const long long files =
        engine->most_files > 0 && engine->most_files < MOST_OPEN_FILES ? engine->most_files : MOST_OPEN_FILES;
    StrVec argv = prefix(engine, "run", *runtime ? runtime : engine->default_runtime);
    vec_push(&argv, "--rm");
    /* The image is built here; one of that name from a registry would be a stranger's. */
    vec_push(&argv, "--pull=never");
    /* Otherwise the engine keeps all that the container prints on its own disk. */
    vec_push(&argv, "--log-driver=none");
    vec_extend(&argv, engine->run_flags.items);
    vec_add(&argv, "--ulimit", strf("nofile=%lld:%lld", files, files));
    /* SELinux would need the user's folders relabelled, which changes them for good. */
    vec_add(&argv, "--security-opt", "label=disable", "--cap-drop=ALL");
    return argv;
}

void engine_add_device(const Engine *engine, const Device *device, StrVec *argv)
{
    /* The docker CLI refuses --device unless the server names its OS, which only a recent Podman does. */
    if (engine->is_podman && !engine->podman_cli)
        vec_add(argv, "--mount", strf("type=bind,source=%s,target=%s", device->path, device->path),
                "--device-cgroup-rule", strf("c %s rw", device->number));
    else
        vec_add(argv, "--device", device->path);
}

StrVec engine_build_prefix(const Engine *engine)
{
    StrVec argv = prefix(engine, "build", engine->default_runtime);
    vec_push(&argv, "--force-rm");
    /* By name. Builders know these, and keep them out of the image and its cache keys. */
    EACH_STRING (name, proxy_variables)
        if (env_or(*name, NULL))
            vec_add(&argv, "--build-arg", *name);
    return argv;
}

static Child helper_on(const Engine *engine, const char *workspace, const char *network)
{
    Child helper = {.argv = engine_run_prefix(engine, ""), .timeout_ms = HELPER_TIMEOUT_MS, .keep_root = true};
    vec_add(&helper.argv, "--label", strf(LABEL_WORKSPACE "=%s", workspace ? workspace : ""), "--label",
            LABEL_ROLE "=helper");
    vec_add(&helper.argv, "--network", network, "--security-opt", "no-new-privileges");
    if (engine->limits_pids) /* Podman's Docker API can take no limit for a limit of one */
        vec_push(&helper.argv, "--pids-limit=2048");
    return helper;
}

Child engine_helper(const Engine *engine, const char *workspace)
{
    return helper_on(engine, workspace, "none");
}

Child engine_online_helper(const Engine *engine)
{
    Child helper = helper_on(engine, NULL, "bridge");
    EACH_STRING (name, proxy_variables)
        if (env_or(*name, NULL))
            vec_add(&helper.argv, "--env", *name);
    return helper;
}

const char *engine_detach_option(const Engine *engine)
{
    /* Docker cannot turn detaching off, so it gets a sequence that nobody types. */
    return engine->podman_cli ? "--detach-keys=" : "--detach-keys=ctrl-^,ctrl-],ctrl-^,ctrl-],ctrl-^";
}

bool engine_has_image(const Engine *engine, const char *image, bool *present, Error *err)
{
    Child inspect = engine_call(engine, "image", "inspect", "--format", "{{.Id}}", image);
    *present = child_run(&inspect, err);
    return inspect.end == CHILD_EXITED;
}

bool engine_signal(const Engine *engine, const char *container, int signal_number)
{
    Child call = engine_call(engine, "kill", "--signal", strf("%d", signal_number), container);
    call.is_cleanup = true;
    return child_run(&call, NULL);
}

bool engine_remove(const Engine *engine, const char *container)
{
    Child call = engine_call(engine, "rm", "--force");
    if (engine->podman_cli) /* it would wait ten seconds first */
        vec_push(&call.argv, "--time=0");
    vec_push(&call.argv, container);
    call.is_cleanup = true;
    child_run(&call, NULL);
    return call.end == CHILD_EXITED;
}
