/* Putting the terminal back as it was, however the engine's CLI or the agent ended. */
#pragma once

#include <stdbool.h>
#include <termios.h>

typedef struct {
    bool saved;
    struct termios mode;
} Terminal;

Terminal terminal_save(void);

/* `reset_screen` also undoes what a full-screen program that was killed would leave switched on. */
void terminal_restore(const Terminal *terminal, bool reset_screen);
