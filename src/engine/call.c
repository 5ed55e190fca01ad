/* The calls that sagent makes to an engine. */
#include "call.h"

#include <string.h>

#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

enum { MOST_OPEN_FILES = 8192, MOST_LISTINGS = 10 };

/* All that the docker CLI or Podman would fill in by itself. */
const char *const proxy_variables[] = {
    "HTTPS_PROXY", "HTTP_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY", "https_proxy",
    "http_proxy",  "ftp_proxy",  "all_proxy", "no_proxy",  NULL,
};

Child cli_child(const char *const *argv)
{
    Child child = child_from(argv);
    child.keep_root = true; /* reaching the engine is why one would use sudo */
    /* Docker's plugins would print advice after a run, as if the agent had. The older name wins
     * over the newer. */
    vec_add(&child.env, "DOCKER_CLI_HOOKS=false", "DOCKER_CLI_HINTS=false");
    return child;
}

Child engine_child(const Engine *engine, const char *const *args)
{
    Child call = cli_child(STRINGS(engine->program));
    vec_extend(&call.argv, args);
    call.timeout_ms = engine->timeout_ms;
    call.folder = place_working() ? NULL : "/"; /* Podman does nothing in a deleted folder */
    return call;
}

/* Podman reads each item after it has listed them, and fails if another process has removed one meanwhile. */
static bool has_lost_an_item(const Child *call)
{
    EACH_STRING (words, STRINGS("no such volume", "no such container", "image not known", "layer not known"))
        if (strstr(buf_text(&call->err), *words))
            return true;
    return false;
}

bool engine_lines(Child *call, StrVec *lines, Error *err)
{
    const Child unstarted = *call;
    Error failure = {0};
    for (int tries = 1; !child_run(call, &failure); tries++) {
        if (tries == MOST_LISTINGS || !has_lost_an_item(call))
            return fail(err, "%s", error_text(&failure));
        *call = unstarted;
    }
    *lines = str_split(buf_text(&call->out), "\n");
    return true;
}

Child engine_child_on(const Engine *engine, const char *command, const char *runtime)
{
    Child call = cli_child(STRINGS(engine->program));
    if (runtime && engine->podman_cli)
        vec_add(&call.argv, "--runtime", runtime);
    vec_push(&call.argv, command);
    if (runtime && !engine->podman_cli)
        vec_add(&call.argv, "--runtime", runtime);
    return call;
}

void pass_proxy_variables(const char *option, StrVec *argv)
{
    EACH_STRING (name, proxy_variables)
        if (env_or(*name, NULL))
            vec_add(argv, option, *name);
}

Child engine_begin_run(const Engine *engine, const char *runtime)
{
    const long long files =
        engine->most_files > 0 && engine->most_files < MOST_OPEN_FILES ? engine->most_files : MOST_OPEN_FILES;
    Child run = engine_child_on(engine, "run", *runtime ? runtime : engine->default_runtime);
    vec_push(&run.argv, "--rm");
    /* The image is built here; one of that name from a registry would be a stranger's. */
    vec_push(&run.argv, "--pull=never");
    /* Otherwise the engine keeps all that the container prints on its own disk. */
    vec_push(&run.argv, "--log-driver=none");
    vec_extend(&run.argv, engine->run_flags.items);
    vec_add(&run.argv, "--ulimit", strf("nofile=%lld:%lld", files, files));
    /* SELinux would need the user's folders relabelled, which changes them for good. */
    vec_add(&run.argv, "--security-opt", "label=disable", "--cap-drop=ALL");
    return run;
}

Child engine_begin_exec(const Engine *engine)
{
    return cli_child(STRINGS(engine->program, "exec"));
}

/* --mount is parsed as CSV, which unlike --volume can carry colons, commas and quotes. */
static const char *csv_field(const char *key, const char *value)
{
    return strpbrk(value, ",\"\r\n") ? strf("\"%s=%s\"", key, str_replace(value, "\"", "\"\""))
                                     : strf("%s=%s", key, value);
}

const char *engine_bind_option(const char *source, const char *target, bool writable)
{
    return strf("type=bind,%s,%s%s", csv_field("source", source), csv_field("target", target),
                writable ? "" : ",readonly");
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

void engine_forbid_new_privileges(const Engine *engine, StrVec *argv)
{
    /* AppArmor then refuses the step from the snap's profile to the container's, and nothing starts. */
    if (!(engine->is_snap && engine->has_apparmor))
        vec_add(argv, "--security-opt", "no-new-privileges");
}

const char *engine_detach_option(const Engine *engine)
{
    /* Only a local Podman can turn detaching off. The others get a sequence that nobody types. */
    return engine->podman_cli && engine->shares_kernel ? "--detach-keys="
                                                       : "--detach-keys=ctrl-^,ctrl-],ctrl-^,ctrl-],ctrl-^";
}

void engine_open_low_ports(const Engine *engine, StrVec *argv)
{
    if (engine->is_podman)
        vec_add(argv, "--sysctl", "net.ipv4.ip_unprivileged_port_start=0");
}

static Child exec_call(const Engine *engine, const char *const *options, const char *container,
                       const char *const *command)
{
    Child call = engine_call(engine, "exec", engine_detach_option(engine));
    vec_extend(&call.argv, options);
    vec_push(&call.argv, container);
    vec_extend(&call.argv, command);
    return call;
}

Child engine_exec_call(const Engine *engine, const char *container, const char *const *command)
{
    return exec_call(engine, STRINGS("--interactive"), container, command);
}

Child engine_root_call(const Engine *engine, const char *container, const char *const *command)
{
    return exec_call(engine, STRINGS("--interactive", "--user", "0"), container, command);
}

Child engine_terminal_call(const Engine *engine, const char *container, const char *const *command)
{
    Child call = exec_call(engine, STRINGS("--interactive", "--tty"), container, command);
    call.streams = STREAMS_TERMINAL;
    call.pipes_stderr = true;
    call.timeout_ms = 0;
    return call;
}

bool engine_exec(const Engine *engine, const char *container, const char *const *command, const Buf *input,
                 Error *err)
{
    Child call = engine_exec_call(engine, container, command);
    call.input = *input;
    return child_run(&call, err);
}

bool engine_signal(const Engine *engine, const char *container, int signal_number)
{
    Child call = engine_call(engine, "kill", "--signal", strf("%d", signal_number), container);
    call.is_cleanup = true;
    return child_run(&call, NULL);
}

bool engine_freeze(const Engine *engine, const char *container, bool frozen)
{
    Child call = engine_call(engine, frozen ? "pause" : "unpause", container);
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
