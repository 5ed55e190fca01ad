/* The engine's CLI shares stderr with the agent. Everything passes through at once, except the CLI's errors on
 * failing to start or losing its daemon. Those are held back, since sagent may retry or explain them better. */
#include <string.h>
#include <unistd.h>

#include "session.h"

static bool should_hold(const Session *session, const Buf *said)
{
    const size_t held = strlen(session->held_stderr);
    if (held + said->len >= sizeof session->held_stderr || strlen(said->data) != said->len)
        return false;
    if (sandbox_has_started(session))
        return held == 0 && engine_says_it_is_gone(said->data);
    return held > 0 || engine_says_it_failed(said->data);
}

static void pass_on(Child *cli)
{
    POOL_SCOPE;
    Session *session = cli->context;
    fd_write(STDOUT_FILENO, cli->out.data, cli->out.len);
    cli->out.len = 0;
    if (cli->err.len == 0)
        return;
    if (should_hold(session, &cli->err)) {
        memcpy(session->held_stderr + strlen(session->held_stderr), cli->err.data, cli->err.len + 1);
    } else {
        stderr_relay_release(session);
        fd_write(STDERR_FILENO, cli->err.data, cli->err.len);
    }
    cli->err.len = 0;
}

void stderr_relay_attach(Session *session)
{
    session->engine.pipes_stderr = true;
    session->engine.pipes_stdout = session->launch->plan.direct_output;
    session->engine.on_output = pass_on;
    session->engine.context = session;
}

void stderr_relay_release(Session *session)
{
    fd_write(STDERR_FILENO, session->held_stderr, strlen(session->held_stderr));
    session->held_stderr[0] = '\0';
}
