/* The frames of RFC 6455, on a blocking socket and without extensions. */
#pragma once

#include "sagent/base/str.h"

enum { FRAME_MORE = 0, FRAME_TEXT = 1, FRAME_CLOSE = 8 /* it and those above it are for control */ };

typedef struct {
    int fd;
    bool is_server; /* what is sent to it must be masked */
    Buf unfinished; /* start it with buf_of("") */
} Peer;

/* The lines of an HTTP request or answer, with the empty one at their end. NULL on failure. */
const char *websocket_read_head(int fd);

/* Reads one frame. `kind` is FRAME_MORE while its message is not whole. */
bool websocket_read(Peer *peer, unsigned *kind, Buf *message);
bool websocket_write(const Peer *peer, unsigned kind, const Buf *message);
