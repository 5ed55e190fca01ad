/* A terminal that outlives the user's. dtach keeps it, and passes every byte on as it is. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "../guest.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "terminal.h"

#define DTACH_SOCKET SANDBOX_PRIVATE "/terminal.sock"
#define CLIENT_FILE SANDBOX_PRIVATE "/terminal-client" /* its pid and its token */

enum { START_MS = 20000 };

bool dtach_start(const Handover *handover, Error *err)
{
    if (!handover->keeps_terminal)
        return true;
    if (!daemon_start(
            STRINGS("dtach", "-N", DTACH_SOCKET, SANDBOX_GUEST, "hold-terminal", strf("%d", (int)getpid())),
            err))
        return false;
    for (const int64_t deadline = clock_ms() + START_MS; !file_exists(KEPT_TERMINAL) && clock_ms() < deadline;)
        poll(NULL, 0, 1);
    return file_exists(KEPT_TERMINAL) || fail(err, "dtach gave the agent no terminal");
}

/* dtach makes its socket executable while a client is attached. */
bool dtach_has_client(void)
{
    struct stat info;
    return stat(DTACH_SOCKET, &info) == 0 && (info.st_mode & S_IXUSR);
}

/* dtach runs this placeholder, which links the terminal at KEPT_TERMINAL and passes on changes of size. The
 * agent does not run under dtach, so that its exit status stays the sandbox's. */
int guest_hold_terminal(const char *const *args)
{
    sigset_t resized;
    sigemptyset(&resized);
    sigaddset(&resized, SIGWINCH);
    sigprocmask(SIG_BLOCK, &resized, NULL);
    /* Or a key such as Ctrl+C would end this process, and the terminal with it. */
    struct termios raw;
    if (tcgetattr(STDIN_FILENO, &raw) == 0) {
        cfmakeraw(&raw);
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    }
    const char *name = ttyname(STDIN_FILENO);
    if (!args[0] || !name || symlink(name, KEPT_TERMINAL) != 0)
        return EXIT_REFUSED;
    for (int number = 0; sigwait(&resized, &number) == 0;)
        kill((pid_t)strtol(args[0], NULL, 10), SIGWINCH);
    return 0;
}

void dtach_detach_client(const char *token)
{
    POOL_SCOPE;
    const StrVec client = str_split(file_text(CLIENT_FILE), " ");
    if (client.len == 2 && (!token || str_eq(client.items[1], token)) && unlink(CLIENT_FILE) == 0)
        kill((pid_t)strtol(client.items[0], NULL, 10), SIGUSR1);
}

int guest_detach(const char *const *args)
{
    dtach_detach_client(args[0]);
    return 0;
}

/* dtach clears the screen, so what is on it is first scrolled into the history. */
static void prepare_screen(void)
{
    struct winsize size = {0};
    Buf text = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    for (int row = 1; row < size.ws_row; row++)
        buf_putc(&text, '\n');
    buf_puts(&text, file_text(MODES_FILE));
    fd_write(STDOUT_FILENO, text.data, text.len);
}

/* Exits with 0 when the user detaches, or another terminal takes over. */
int guest_attach(const char *const *args)
{
    sigset_t awaited, before;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    dtach_detach_client(NULL);
    if (!args[0] || !process_prepare(NULL) ||
        !file_ensure(CLIENT_FILE, strf("%d %s", (int)getpid(), args[0]), NULL) ||
        !file_ensure(REDRAW_FILE, "wanted", NULL))
        return process_refuse("cannot attach");
    prepare_screen();
    const pid_t client = fork();
    if (client == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        exec_program(STRINGS("dtach", "-a", DTACH_SOCKET, "-E", "-z", "-r", "winch"));
        _exit(EXIT_REFUSED);
    }
    int number = 0;
    if (client < 0 || sigwait(&awaited, &number) != 0 || number != SIGUSR1)
        return EXIT_REFUSED;
    kill(client, SIGKILL);
    return 0;
}
