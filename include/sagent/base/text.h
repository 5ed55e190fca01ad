/* Text for people and for shells. */
#pragma once

#include "sagent/base/str.h"

bool text_is_ascii(const char *text);

/* Shows control characters and invalid UTF-8 as \xNN, so that hostile text cannot drive a terminal. */
const char *text_escape(const char *text);

/* Escaped, and cut short if it is too long to quote in a message. */
const char *text_excerpt(const char *text);

/* Decodes one UTF-8 character and returns its length in bytes, or 0 when the bytes are not valid. */
size_t utf8_decode(const char *text, uint32_t *character);

/* Quoted for a shell where needed, and always on one line. */
const char *shell_quote(const char *word);
const char *shell_join(const char *const *words);

/* The candidate that `word` is probably a misspelling of, or NULL. Letter case is ignored. */
const char *text_nearest(const char *word, const char *const *candidates);

/* "512 MiB", "1.5 GiB" */
const char *text_bytes(int64_t bytes);

/* The first few items, escaped, each after a line break; then how many more there are. */
const char *text_list(const StrVec *items);

/* "1 file", "2 files" */
const char *text_count(size_t count, const char *noun);

/* An RFC 3339 time in milliseconds since 1970, or 0. */
int64_t text_to_time_ms(const char *text);

/* Like strcmp, for dotted version numbers. */
int version_compare(const char *a, const char *b);
