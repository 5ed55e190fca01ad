#include "sagent/base/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

Url url_parse(const char *text)
{
    const char *separator = strstr(text, "://"), *rest = separator ? separator + 3 : text;
    const char *authority = str_before(rest, "/?#"), *at = strrchr(authority, '@');
    const char *host = at ? at + 1 : authority;
    const char *colon = strrchr(host, ':');
    const bool has_port = colon && (host[0] == '[' ? colon[-1] == ']' : colon == strchr(host, ':'));
    const char *name = has_port ? str_copy(host, (size_t)(colon - host)) : host;
    return (Url){
        .scheme = str_lower(str_copy(text, separator ? (size_t)(separator - text) : 0)),
        .userinfo = str_copy(authority, at ? (size_t)(at - authority) : 0),
        .host = str_lower(name[0] == '[' && str_ends(name, "]") ? str_copy(name + 1, strlen(name) - 2) : name),
        .port = has_port ? colon + 1 : "",
        .path = rest + strlen(authority),
    };
}

const char *url_decode(const char *text)
{
    Buf decoded = {0};
    while (*text) {
        const bool escaped =
            text[0] == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        buf_putc(&decoded, (char)(escaped ? strtol(str_copy(text + 1, 2), NULL, 16) : *text));
        text += escaped ? 3 : 1;
    }
    return buf_text(&decoded);
}

const char *base64_of(const char *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    Buf encoded = {0};
    for (size_t left; (left = strnlen(text, 3)) > 0; text += left) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < left ? (unsigned char)text[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buf_add(&encoded, i <= left ? &digits[group >> (18 - 6 * i) & 63] : "=", 1);
    }
    return buf_text(&encoded);
}

bool host_is_loopback(const char *host)
{
    return strings_have(STRINGS("localhost", "::1", "0.0.0.0"), host) || str_ends(host, ".localhost") ||
           (str_starts(host, "127.") && str_only(host, DIGITS "."));
}

const char *url_without_password(const char *text)
{
    Buf kept = {0};
    for (const char *separator; (separator = strstr(text, "://"));) {
        const char *rest = separator + 3, *authority = str_before(rest, "/ \t\n\"'"),
                   *at = strrchr(authority, '@');
        buf_add(&kept, text, (size_t)(rest - text));
        text = at && !str_ends(kept.data, "ssh://") ? rest + (at - authority) + 1 : rest;
    }
    buf_puts(&kept, text);
    return kept.data;
}
