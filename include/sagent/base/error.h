/* Errors are values: a function that can fail returns false and fills in an Error, which gains
 * context on the way up. Only commands decide whether to print it, and how. */
#pragma once

#include "sagent/base/pool.h"

enum {
    EXIT_CHECK_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_REFUSED = 125,
    EXIT_SIGNAL_BASE = 128,
};

typedef struct {
    const char *cause; /* what is wrong, and where */
    const char *fix;   /* what to do about it; may be NULL or have several lines */
} Error;

/* The first line of the formatted text is the cause, and the rest is the fix. `err` may be NULL.
 * These are macros so that a reader, and a static analyser, can see that they yield false. */
#define fail(...) (error_set(__VA_ARGS__), false)
void error_set(Error *err, const char *format, ...) PRINTF_LIKE(2);

/* The cause is the text followed by errno's description. errno is kept. */
#define fail_errno(...) (error_set_errno(__VA_ARGS__), false)
void error_set_errno(Error *err, const char *format, ...) PRINTF_LIKE(2);

/* Puts "text: " before the cause. */
#define fail_within(...) (error_prefix(__VA_ARGS__), false)
void error_prefix(Error *err, const char *format, ...) PRINTF_LIKE(2);

/* The cause and the fix as one text, from which fail(err, "%s", text) makes the same error again. */
const char *error_text(const Error *err);
