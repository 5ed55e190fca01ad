/* Just enough of URLs to find a host and to keep a password out. */
#pragma once

#include "sagent/base/str.h"

/* Each part is "" when absent. The scheme is optional, and an IPv6 host loses its brackets. */
typedef struct {
    const char *scheme, *userinfo, *host, *port, *path;
} Url;
Url url_parse(const char *text);

/* Undoes %XX. */
const char *url_decode(const char *text);

/* For HTTP's Basic authentication. */
const char *base64_of(const char *text);

bool host_is_loopback(const char *host);

/* The text with the user and password taken out of every URL in it. An ssh URL keeps its user. */
const char *url_without_password(const char *text);
