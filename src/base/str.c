#include "sagent/base/str.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

const char *vstrf(const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    const int len = vsnprintf(NULL, 0, format, again); // NOLINT(clang-analyzer-valist.Uninitialized)
    va_end(again);
    const size_t size = len > 0 ? (size_t)len + 1 : 1;
    char *text = pool_alloc(size);
    vsnprintf(text, size, format, args);
    return text;
}

const char *strf(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = vstrf(format, args);
    va_end(args);
    return text;
}

void buf_printf(Buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_puts(buf, vstrf(format, args));
    va_end(args);
}

char *str_copy(const char *text, size_t len)
{
    return memcpy(pool_alloc(len + 1), text, len);
}

const char *str_trim(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t len = strlen(text);
    while (len > 0 && isspace((unsigned char)text[len - 1]))
        len--;
    return str_copy(text, len);
}

static const char *map_characters(const char *text, int (*map)(int))
{
    char *mapped = str_copy(text, strlen(text));
    for (char *c = mapped; *c; c++)
        *c = (char)map((unsigned char)*c);
    return mapped;
}

const char *str_lower(const char *text)
{
    return map_characters(text, tolower);
}

const char *str_upper(const char *text)
{
    return map_characters(text, toupper);
}

const char *str_replace(const char *text, const char *old, const char *replacement)
{
    Buf result = {0};
    for (const char *found; *old && (found = strstr(text, old)); text = found + strlen(old)) {
        buf_add(&result, text, (size_t)(found - text));
        buf_puts(&result, replacement);
    }
    buf_puts(&result, text);
    return result.data;
}

const char *str_before(const char *text, const char *stops)
{
    return str_copy(text, strcspn(text, stops));
}

StrVec str_split(const char *text, const char *separators)
{
    StrVec pieces = {0};
    while (*(text += strspn(text, separators))) {
        vec_push(&pieces, str_before(text, separators));
        text += strcspn(text, separators);
    }
    return pieces;
}

bool str_eq(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool str_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool str_ends(const char *text, const char *suffix)
{
    const size_t len = strlen(text), suffix_len = strlen(suffix);
    return len >= suffix_len && strcmp(text + len - suffix_len, suffix) == 0;
}

const char *str_after(const char *text, const char *prefix)
{
    return str_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

bool str_only(const char *text, const char *allowed)
{
    return *text && !text[strspn(text, allowed)];
}

bool str_to_number(const char *text, int64_t max, int64_t *number)
{
    if (!str_only(text, DIGITS))
        return false;
    int64_t value = 0;
    for (; *text; text++)
        if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, *text - '0', &value))
            return false;
    *number = value;
    return value <= max;
}
