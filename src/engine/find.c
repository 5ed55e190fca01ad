/* Finding an engine that answers, or saying why none does. */
#include <string.h>

#include "cache.h"
#include "call.h"
#include "endpoint.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/signals.h"

typedef struct {
    const char *const *symptoms; /* in the engine's complaint, in lower case */
    const char *diagnosis;
    const char *docker_fix, *podman_fix;
} Trouble;

static const Trouble troubles[] = {
    {STRINGS("did not answer within"), "it is not responding", ENGINE_HANGS_FIX, ENGINE_HANGS_FIX},
    {STRINGS("permission denied"), "there is no permission to use its socket",
     "run `sudo usermod -aG docker $USER` and log in again",
     "check CONTAINER_HOST, and who owns Podman's folders"},
    {STRINGS("context not found", "context \"", "docker/contexts"), "its current context is missing",
     "run `docker context ls`, then `docker context use NAME`", "run `podman system connection list`"},
    {STRINGS("cannot connect", "failed to connect", "unable to connect", "connection refused", "daemon running",
             "no such file"),
     "its daemon or VM is not running",
     "start it: `sudo systemctl start docker`, `colima start`, or open Docker Desktop",
     "start it: `podman machine start`"},
};

static bool explain(const char *name, const char *complaint, Error *err)
{
    const char *lower = str_lower(complaint);
    EACH_IN_ARRAY (trouble, troubles)
        EACH_STRING (symptom, trouble->symptoms)
            if (strstr(lower, *symptom))
                return fail(err, "%s is installed, but %s\n%s\n(%s)", name, trouble->diagnosis,
                            strstr(path_name(name), "podman") ? trouble->podman_fix : trouble->docker_fix,
                            err->cause);
    return fail(err, "%s is installed, but does not work\nrun `%s info` to see why\n(%s)", name, name,
                err->cause);
}

static bool probe(const char *name, int timeout_ms, Freshness freshness, Engine *engine, Error *err)
{
    *engine = (Engine){.program = program_find(name), .timeout_ms = timeout_ms, .endpoint = docker_endpoint()};
    if (!engine->program)
        return fail(err, "%s is not installed", text_escape(name));
    AUTO_FD lock = -1;
    engine->cache = freshness == TRUST_CACHE ? cache_folder_for(engine) : NULL;
    engine->recalled = engine_read_info(engine_recall(engine, "info", &lock), engine, NULL);
    if (engine->recalled)
        return true;
    /* `--format json` prints the word "json" on older Docker CLIs. */
    Child info = engine_call(engine, "info", "--format", "{{json .}}");
    if (child_run(&info, err) && engine_read_info(buf_text(&info.out), engine, err)) {
        if (cache_would_notice_changes(engine))
            engine_remember(engine, "info", buf_text(&info.out));
        return true;
    }
    return explain(name, strf("%s %s", err->cause, buf_text(&info.err)), err);
}

bool engine_find(const char *choice, int timeout_ms, Freshness freshness, Engine *engine, Error *err)
{
    Buf findings = {0};
    bool any_installed = false;
    const char *const *candidates = *choice ? STRINGS(choice) : STRINGS("docker", "podman");
    EACH_STRING (name, candidates) {
        Error finding = {0};
        if (probe(*name, timeout_ms, freshness, engine, &finding))
            return true;
        any_installed |= engine->program != NULL;
        *engine = (Engine){0};
        if (signals_stop())
            return fail(err, "interrupted");
        buf_printf(&findings, "\n%s", finding.cause);
        if (finding.fix)
            buf_printf(&findings, "\n  %s", str_replace(finding.fix, "\n", "\n  "));
    }
    if (!any_installed && *choice)
        buf_puts(&findings, "\ninstall it, or change SAGENT_CONTAINER_ENGINE");
    else if (!any_installed)
        buf_printf(&findings, "\ninstall one, such as with `%s`",
                   os_is_macos() ? "brew install podman && podman machine init --now"
                                 : "sudo apt install podman");
    return fail(err, "no container engine answers%s", buf_text(&findings));
}

bool engine_check_usable(const Engine *engine, Error *err)
{
    if (engine->rootless && !engine->podman_cli)
        return fail(
            err,
            "the docker CLI talks to a rootless daemon (%s), which cannot keep your uid: the agent could not write your files\n"
            "use Podman's own CLI (`sagent config set SAGENT_CONTAINER_ENGINE podman`), or a rootful Docker",
            engine->title);
    if (engine->loses_exit_status)
        return fail(
            err,
            "%s reports every run as a success\n"
            "use Podman's own CLI (`sagent config set SAGENT_CONTAINER_ENGINE podman`), or Podman 4.6 or later",
            engine->title);
    if (engine->remaps_users)
        return fail(err,
                    "this Docker daemon has userns-remap on, so the agent could not write your files\n"
                    "use Podman (`sagent config set SAGENT_CONTAINER_ENGINE podman`), or a daemon without it");
    return true;
}
