/* Talking to the user. Results go to stdout; all of these go to stderr, with control characters escaped. */
#pragma once

#include <stdio.h>

#include "sagent/base/error.h"

void report_set_name(const char *name);
const char *report_name(void);

/* "name: text", with any further lines indented. */
void report_notice(const char *format, ...) PRINTF_LIKE(1);
void report_warning(const char *format, ...) PRINTF_LIKE(1);
void report_error(const Error *err);

/* The first few thousand bytes of warnings that this process has printed, one to a line. */
const char *report_warnings(void);

/* A convenience failed, and the launch goes on: "name: warning: consequence: cause". */
void report_problem(const char *consequence, const Error *err);

bool report_debugging(void);
void report_debug(const char *format, ...) PRINTF_LIKE(1);

typedef enum {
    STYLE_BOLD = 1,
    STYLE_DIM = 2,
    STYLE_RED = 31,
    STYLE_GREEN = 32,
    STYLE_YELLOW = 33,
    STYLE_CYAN = 36
} Style;

/* Coloured only when the stream is a terminal and NO_COLOR is unset. */
const char *styled(FILE *stream, Style style, const char *text);

/* Asks a yes-or-no question. SAGENT_ASSUME_YES=1 answers it; without that or a terminal it fails. */
bool report_confirm(const char *question, Error *err);
bool report_assumes_yes(void);
