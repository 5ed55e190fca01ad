/* Strings, byte buffers and string vectors. Results live in the pool and are never NULL unless noted. */
#pragma once

#include <stdarg.h>
#include <stdint.h>

#include "sagent/base/pool.h"

/* Bytes, which may include NUL. Valid when zeroed; `data` is NUL-terminated once anything was added.
 * One that must outlive a POOL_SCOPE in which it grows is started before that, with buf_of(""). */
typedef struct {
    char *data;
    size_t len, cap;
} Buf;

void buf_reserve(Buf *buf, size_t more);
void buf_add(Buf *buf, const void *bytes, size_t len);
void buf_puts(Buf *buf, const char *text);
void buf_putc(Buf *buf, char c);
void buf_printf(Buf *buf, const char *format, ...) PRINTF_LIKE(2);
void buf_drop(Buf *buf, size_t len); /* from the start */
const char *buf_text(const Buf *buf);
Buf buf_of(const char *text);
bool buf_equal(const Buf *a, const Buf *b);
bool buf_is_png(const Buf *buf);

typedef LIST_OF(const char *) StrVec;

/* The NUL-terminated pieces, which stay in the buffer. */
StrVec buf_split_nul(const Buf *buf);

/* A NULL-terminated array of strings, written in place. */
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define vec_add(vec, ...) vec_extend(vec, STRINGS(__VA_ARGS__))
void vec_push(StrVec *vec, const char *text);
void vec_push_once(StrVec *vec, const char *text);
void vec_extend(StrVec *vec, const char *const *strings);
void vec_sort(StrVec *vec);
bool vec_sorted_has(const StrVec *sorted, const char *text);

/* These take a NULL-terminated array, such as a StrVec's items; NULL is the empty one. */
bool strings_have(const char *const *strings, const char *text);
const char *strings_join(const char *const *strings, const char *separator);

const char *strf(const char *format, ...) PRINTF_LIKE(1);
const char *vstrf(const char *format, va_list args) __attribute__((format(printf, 1, 0)));
char *str_copy(const char *text, size_t len);
const char *str_trim(const char *text);
const char *str_lower(const char *text);
const char *str_upper(const char *text);
const char *str_replace(const char *text, const char *old, const char *replacement);

/* The text before the first of any of the `stops`, or all of it. */
const char *str_before(const char *text, const char *stops);

/* The non-empty pieces between any of the `separators`. */
StrVec str_split(const char *text, const char *separators);

/* NULL equals only NULL. */
bool str_eq(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);

/* What follows `prefix`, or NULL when the text does not start with it. */
const char *str_after(const char *text, const char *prefix);

/* Whether the text is not empty and has only characters from `allowed`. */
bool str_only(const char *text, const char *allowed);
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define HEX_DIGITS DIGITS "abcdef"

/* Decimal digits alone, up to `max`. */
bool str_to_number(const char *text, int64_t max, int64_t *number);
