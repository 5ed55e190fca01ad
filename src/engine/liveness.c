/* Telling whether the engine is still the one that was there before. */
#include <string.h>

#include "call.h"
#include "sagent/sys/file.h"

bool engine_has_daemon(const Engine *engine)
{
    return !engine->podman_cli || !engine->shares_kernel;
}

bool engine_answers(const Engine *engine)
{
    Child call = engine_call(engine, "ps", "--quiet", "--filter", "label=" LABEL_ROLE);
    return child_run(&call, NULL);
}

/* A daemon makes its socket anew, unless systemd holds that for it; then its pid file tells. */
const char *engine_daemon_stamp(const Engine *engine)
{
    Buf stamps = {0};
    const bool is_usual =
        engine->socket && str_ends(engine->socket, "/run/docker.sock") && engine->shares_kernel;
    EACH_STRING (path, STRINGS(engine->socket, is_usual ? "/var/run/docker.pid" : NULL)) {
        struct stat info;
        buf_printf(&stamps, "%s ", stat(*path, &info) == 0 ? file_stamp(&info) : "none");
    }
    return buf_text(&stamps);
}

bool engine_says_it_failed(const char *message)
{
    EACH_STRING (phrase, STRINGS("error", "connect", "unable to find image"))
        if (strstr(str_lower(message), *phrase))
            return true;
    return false;
}

bool engine_says_it_is_gone(const char *message)
{
    EACH_STRING (phrase,
                 STRINGS("error waiting for container", "cannot connect to podman", "error during connect"))
        if (strstr(str_lower(message), *phrase))
            return true;
    return false;
}

bool engine_says_it_raced(const char *message)
{
    return strstr(message, "creating named volume") && strstr(message, "volume already exists");
}
