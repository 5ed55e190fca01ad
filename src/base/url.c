#include "sagent/url.h"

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
