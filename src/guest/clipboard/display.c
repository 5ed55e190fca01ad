/* A headless display, for an agent that reads the X11 clipboard itself. Most runs never do, so only
 * its socket exists at first. The first client starts the server, and is put through to it once the
 * selection has its owner: any sooner, and that client would find the clipboard empty. */
#include "display.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "../guest.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

/* Clear of :0 and :99, which a project's own Xvfb would take. */
#define PUBLIC_NUMBER "77"
#define SERVER_NUMBER "78"
#define SOCKETS "/tmp/.X11-unix"

enum { SERVER_START_MS = 20000, BACKLOG = 16 };

static bool start_server(Selection *selection)
{
    int ends[2];
    if (!pipe_open(ends))
        return false;
    AUTO_FD ready = ends[0];
    daemon_start_on(ends[1], STRINGS("/opt/sagent/display/start", (":" SERVER_NUMBER), "-displayfd", "1"),
                    NULL);
    close(ends[1]);
    /* It writes its number when it listens, then a newline, and would die if the pipe closed in between. */
    for (char c = 0; c != '\n';)
        if (poll(&(struct pollfd){.fd = ready, .events = POLLIN}, 1, SERVER_START_MS) <= 0 ||
            read(ready, &c, 1) != 1)
            return false;
    return selection_open(selection, ":" SERVER_NUMBER);
}

static void connect_client(int listener, Selection *selection)
{
    AUTO_FD client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (client >= 0 && (selection->x || start_server(selection)))
        daemon_start_on(
            client,
            STRINGS("/usr/bin/socat", "-b262144", "STDIO", ("UNIX-CONNECT:" SOCKETS "/X" SERVER_NUMBER)), NULL);
}

/* Its stdin is the listening socket. */
int guest_display(const char *const *args)
{
    (void)args;
    Selection selection = {0};
    struct stat info;
    if (fstat(STDIN_FILENO, &info) != 0 || !S_ISSOCK(info.st_mode))
        return EXIT_USAGE;
    for (;;) {
        POOL_SCOPE;
        if (selection.x && !selection_serve(&selection))
            selection_close(&selection); /* the next client starts another server */
        struct pollfd fds[] = {
            {.fd = STDIN_FILENO, .events = POLLIN},
            {.fd = selection.x ? xcb_get_file_descriptor(selection.x) : -1, .events = POLLIN},
        };
        if (poll(fds, COUNT(fds), -1) > 0 && fds[0].revents && !fds[1].revents)
            connect_client(STDIN_FILENO, &selection);
    }
}

bool display_prepare(const Handover *handover, Error *err)
{
    if (!handover->clipboard || env_or("DISPLAY", NULL))
        return true;
    /* Claude Code runs a tool to copy only in what looks like a desktop session. This names no socket, so a
     * graphical program sees at once that there is no compositor. */
    if (!handover->needs_display)
        return setenv("WAYLAND_DISPLAY", "sagent-clipboard", 0) == 0 ||
               fail_errno(err, "cannot set a variable");
    const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = SOCKETS "/X" PUBLIC_NUMBER};
    AUTO_FD listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (mkdir(SOCKETS, 0700) == 0)
        chmod(SOCKETS, 01777); /* X servers insist on it */
    if (listener < 0 || bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, BACKLOG) != 0)
        return fail_errno(err, "cannot listen on %s", address.sun_path);
    return daemon_start_on(listener, STRINGS(SANDBOX_GUEST, "display"), err) &&
           setenv("DISPLAY", ":" PUBLIC_NUMBER, 1) == 0;
}
