/* Each desktop's clipboard, as commands. Content travels on stdin and stdout, never in argv. */
#pragma once

#include "sagent/base/str.h"

typedef struct {
    const char *name;
    const char *variable; /* is set in a session that has this clipboard; NULL when none is needed */
    const char *const *env;
    bool returns_early; /* its copy command ends before the clipboard has changed */

    const char *const *paste_text, *const *copy_text;

    /* NULL for a tool that knows only text. */
    const char *const *list_types, *const *paste_png, *const *copy_png;
} Desktop;

/* The first that this session can use, or NULL. */
const Desktop *desktop_find(void);
