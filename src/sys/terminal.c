#include "sagent/sys/terminal.h"

#include <string.h>
#include <unistd.h>

#include "sagent/sys/file.h"

Terminal terminal_save(void)
{
    Terminal terminal = {0};
    terminal.saved = tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &terminal.mode) == 0;
    return terminal;
}

void terminal_restore(const Terminal *terminal, bool reset_screen)
{
    static const char reset[] = "\033[?1047l" /* the main screen, leaving the cursor be */
                                "\033[?1000l\033[?1002l\033[?1003l\033[?1006l" /* no mouse reports */
                                "\033[?1004l\033[?2004l\033[?2031l" /* no focus, paste or theme reports */
                                "\033[<99u\033[>4m"                 /* plain keys */
                                "\033[0m\033[?25h";                 /* plain text, and a cursor */
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);
    if (!terminal->saved || (foreground > 0 && foreground != getpgrp()))
        return;
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal->mode);
    if (reset_screen && isatty(STDOUT_FILENO))
        fd_write(STDOUT_FILENO, reset, strlen(reset));
}
