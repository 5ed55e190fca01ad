/* The owner of a display's CLIPBOARD selection, on the host's behalf. */
#pragma once

#include <xcb/xcb.h>

#include "sagent/base/str.h"

typedef struct {
    xcb_connection_t *x; /* NULL while it is closed */
    xcb_window_t window;
    xcb_atom_t clipboard;
} Selection;

bool selection_open(Selection *selection, const char *display);
void selection_close(Selection *selection);

/* Handles all that has arrived, without waiting for more. False once the display is gone. */
bool selection_serve(const Selection *selection);
