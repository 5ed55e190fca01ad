/* SHA-256, in lower-case hex. */
#pragma once

#include "sagent/base/str.h"

const char *hash_bytes(const void *bytes, size_t len);

/* The first 12 digits of the text's hash: enough to name a project or an image. */
enum { SHORT_HASH_DIGITS = 12 };
const char *hash_short(const char *text);
