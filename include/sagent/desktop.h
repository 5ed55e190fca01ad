/* What reaches the user's desktop, besides the clipboard. */
#pragma once

#include "sagent/error.h"

/* The title and the text stay text, whatever they hold. */
bool desktop_notify(const char *title, const char *text, Error *err);
