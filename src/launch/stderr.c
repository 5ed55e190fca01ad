/* The engine's CLI shares stderr with the agent. Everything passes through at once, except what the CLI
 * says on losing its daemon: that waits until we know whether we have something better to say. */
#include <string.h>
#include <unistd.h>

#include "session.h"

enum { LONGEST_COMPLAINT = 600 };

static void pass_on(Child *cli)
{
    Session *session = cli->context;
    const bool is_complaint = cli->err.len < LONGEST_COMPLAINT && strlen(cli->err.data) == cli->err.len &&
                              engine_says_it_is_gone(cli->err.data);
    if (is_complaint && !session->held_stderr[0])
        memcpy(session->held_stderr, cli->err.data, cli->err.len + 1);
    else {
        stderr_relay_release(session);
        fd_write(STDERR_FILENO, cli->err.data, cli->err.len);
    }
    cli->err.len = 0;
}

void stderr_relay_attach(Session *session)
{
    _Static_assert(sizeof session->held_stderr >= LONGEST_COMPLAINT, "a complaint must fit");
    session->engine.pipes_stderr = true;
    session->engine.on_output = pass_on;
    session->engine.context = session;
}

void stderr_relay_release(Session *session)
{
    fd_write(STDERR_FILENO, session->held_stderr, strlen(session->held_stderr));
    session->held_stderr[0] = '\0';
}
