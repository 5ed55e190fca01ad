#include <stdlib.h>
#include <string.h>

#include "sagent/base/str.h"

void vec_push(StrVec *vec, const char *text)
{
    PUSH(vec, text);
}

void vec_push_once(StrVec *vec, const char *text)
{
    if (!strings_have(vec->items, text))
        vec_push(vec, text);
}

void vec_extend(StrVec *vec, const char *const *strings)
{
    EACH_STRING (text, strings)
        vec_push(vec, *text);
}

static int compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void vec_sort(StrVec *vec)
{
    if (vec->items)
        qsort(vec->items, vec->len, sizeof(const char *), compare);
}

bool vec_sorted_has(const StrVec *sorted, const char *text)
{
    return sorted->items && bsearch(&text, sorted->items, sorted->len, sizeof(const char *), compare);
}

bool strings_have(const char *const *strings, const char *text)
{
    EACH_STRING (item, strings)
        if (text && strcmp(*item, text) == 0)
            return true;
    return false;
}

const char *strings_join(const char *const *strings, const char *separator)
{
    Buf joined = {0};
    EACH_STRING (item, strings) {
        buf_puts(&joined, item == strings ? "" : separator);
        buf_puts(&joined, *item);
    }
    return buf_text(&joined);
}

StrVec buf_split_nul(const Buf *buf)
{
    StrVec pieces = {0};
    for (size_t at = 0; at < buf->len; at += strlen(buf->data + at) + 1)
        vec_push(&pieces, buf->data + at);
    return pieces;
}
