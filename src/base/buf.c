#include <string.h>

#include "sagent/base/str.h"

void buf_reserve(Buf *buf, size_t more)
{
    if (!buf->data || buf->len + more >= buf->cap) {
        buf->cap = buf->len * 2 + more + 32;
        buf->data = pool_resize(buf->data, buf->cap);
    }
}

void buf_add(Buf *buf, const void *bytes, size_t len)
{
    buf_reserve(buf, len);
    if (len > 0)
        memcpy(buf->data + buf->len, bytes, len);
    buf->len += len;
    buf->data[buf->len] = '\0';
}

void buf_puts(Buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_putc(Buf *buf, char c)
{
    buf_add(buf, &c, 1);
}

void buf_drop(Buf *buf, size_t len)
{
    if (len > 0)
        memmove(buf->data, buf->data + len, buf->len - len + 1);
    buf->len -= len;
}

const char *buf_text(const Buf *buf)
{
    return buf->data ? buf->data : "";
}

Buf buf_of(const char *text)
{
    Buf buf = {0};
    buf_puts(&buf, text);
    return buf;
}

bool buf_equal(const Buf *a, const Buf *b)
{
    return a->len == b->len && memcmp(buf_text(a), buf_text(b), a->len) == 0;
}

bool buf_is_png(const Buf *buf)
{
    static const char signature[] = "\x89PNG\r\n\x1a\n";
    return strncmp(buf_text(buf), signature, strlen(signature)) == 0;
}
