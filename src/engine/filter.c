/* Getting a seccomp filter to whatever reads it: Docker's CLI, or Podman's server, which may be in a VM. */
#include <fcntl.h>

#include "sagent/engine/engine.h"
#include "sagent/sys/file.h"

/* The docker CLI sends the file's content, which Podman takes for a path. */
bool engine_takes_filter(const Engine *engine)
{
    return !engine->is_podman || engine->podman_cli;
}

const char *engine_filter_option(const char *path)
{
    return strf("seccomp=%s", path);
}

/* A snap may read nothing in the home's hidden folders, so it inherits a pipe that holds the text. */
static bool supply_in_pipe(const char *path, const Buf *text, Child *run, int *held, Error *err)
{
    int ends[2];
    if (!pipe_open(ends))
        return fail_errno(err, "cannot make a pipe");
    AUTO_FD writer = ends[1];
    *held = ends[0];
    fd_set_nonblocking(writer);
    if (!fd_write(writer, text->data, text->len) || fcntl(*held, F_SETFD, 0) != 0)
        return fail_errno(err, "cannot put the seccomp filter into a pipe");
    EACH (word, &run->argv) {
        if (str_eq(*word, engine_filter_option(path))) {
            *word = engine_filter_option(strf("/dev/fd/%d", *held));
            break;
        }
    }
    return true;
}

bool engine_supply_filter(const Engine *engine, const char *path, const char *text, Child *run, int *held,
                          Error *err)
{
    const Buf content = buf_of(text);
    return engine->is_snap ? supply_in_pipe(path, &content, run, held, err)
                           : file_write(path, &content, 0600, err);
}
