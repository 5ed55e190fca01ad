/* Many byte streams over one pair of pipes. Both ends run this code, and the host's distrusts all that it
 * reads.
 *
 * A frame is a header (type, stream, length) and its bytes. A stream may have WINDOW bytes under way, and gets
 * credit back as the far end delivers them, so one that stalls holds up no other. Its number is free again once
 * each end has sent CLOSE. The host opens the even numbers, and the guest the odd ones. */
#pragma once

#include "sagent/base/str.h"

enum { MUX_STREAMS = 1024 };

/* The host gets this note when either end has refused a connection. */
#define MUX_NOTE_FULL "full"

typedef struct MuxStream MuxStream;
struct MuxStream {
    bool in_use;
    int fd;     /* -1 once this end has sent CLOSE */
    int target; /* that the far end asked for; -1 when this end opened it */
    bool sent_end, got_end, got_close, has_shut_down;
    size_t credit, delivered; /* what it may still send; what it has not yet given credit for */
    int64_t used_ms;
    Buf waiting; /* for `fd` to take it */

    /* A filter for the bytes on their way to `fd`, and the state that it may keep. */
    void (*inspect)(MuxStream *stream, unsigned char *bytes, size_t len);
    uint64_t position, message_length;
};

/* A listening socket. Each connection opens a stream, which the far end connects to `target`. */
typedef struct {
    int fd, target;
} MuxListener;

typedef struct Mux Mux;
struct Mux {
    int input, output;
    bool is_host;
    /* These two are called inside a POOL_SCOPE. */
    int (*connect)(Mux *mux, MuxStream *stream, int target); /* returns a socket, or -1 */
    void (*on_note)(Mux *mux, const char *text);
    void *context;

    LIST_OF(MuxListener) listeners;
    MuxStream *streams;
    size_t streams_used;    /* none from here on is in use */
    int64_t rests_until_ms; /* new connections wait for a free stream until then; 0 while there is room */
    Buf received, unsent;
};

/* Call it once the fields above `listeners` are set, and again for a new far end. */
void mux_open(Mux *mux);

void mux_listen(Mux *mux, int fd, int target);
void mux_stop_listening(Mux *mux, int fd);
void mux_send_note(Mux *mux, const char *text);

/* Closes the streams that the far end has opened to `target`. */
void mux_cut(Mux *mux, int target);

/* Waits for something to do, or for `wake` to be readable, and does it. False once the far end has gone or has
 * broken the rules. */
bool mux_serve(Mux *mux, int wake, int timeout_ms);
