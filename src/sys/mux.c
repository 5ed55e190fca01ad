#include "sagent/sys/mux.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sagent/sys/file.h"
#include "sagent/sys/net.h"
#include "sagent/sys/os.h"

typedef enum { FRAME_OPEN, FRAME_DATA, FRAME_CREDIT, FRAME_END, FRAME_CLOSE, FRAME_NOTE } FrameType;

/* Both ends have the same processor, so the byte order is its own. */
typedef struct {
    uint16_t type, stream;
    uint32_t number; /* a target, a credit, or the length of the bytes that follow */
} Header;

#define LARGEST_FRAME (64 * KIB)
#define WINDOW (512 * KIB)
#define ENOUGH_UNSENT (128 * KIB) /* a short queue keeps a request from waiting behind a download */
#define MOST_UNSENT (64 * MIB)    /* beyond this, the far end is not reading, and is cut off */

enum { SILENT_MS = 1000 };

void mux_open(Mux *mux)
{
    os_raise_open_files();
    fd_set_nonblocking(mux->input);
    fd_set_nonblocking(mux->output);
    for (size_t i = 0; i < mux->streams_used; i++) /* of a far end that has gone */
        if (mux->streams[i].in_use)
            fd_close(&mux->streams[i].fd);
    mux->streams_used = 0;
    mux->streams = pool_alloc(MUX_STREAMS * sizeof *mux->streams);
    mux->received = buf_of("");
    mux->unsent = buf_of("");
}

void mux_listen(Mux *mux, int fd, int target)
{
    fd_set_nonblocking(fd);
    PUSH(&mux->listeners, (MuxListener){fd, target});
}

void mux_stop_listening(Mux *mux, int fd)
{
    size_t kept = 0;
    EACH (listener, &mux->listeners) {
        if (listener->fd == fd)
            close(listener->fd);
        else
            mux->listeners.items[kept++] = *listener;
    }
    mux->listeners.len = kept;
}

static void send_frame(Mux *mux, FrameType type, const MuxStream *stream, size_t number)
{
    const Header header = {(uint16_t)type, stream ? (uint16_t)(stream - mux->streams) : 0, (uint32_t)number};
    buf_add(&mux->unsent, &header, sizeof header);
}

void mux_send_note(Mux *mux, const char *text)
{
    const size_t len = strnlen(text, LARGEST_FRAME);
    send_frame(mux, FRAME_NOTE, NULL, len);
    buf_add(&mux->unsent, text, len);
}

static void stream_begin(Mux *mux, MuxStream *stream)
{
    const size_t index = (size_t)(stream - mux->streams);
    *stream = (MuxStream){.in_use = true, .fd = -1, .target = -1, .credit = WINDOW, .waiting = stream->waiting};
    mux->streams_used = index < mux->streams_used ? mux->streams_used : index + 1;
}

static void stream_close(Mux *mux, MuxStream *stream)
{
    fd_close(&stream->fd);
    stream->waiting.len = 0;
    stream->in_use = !stream->got_close;
    send_frame(mux, FRAME_CLOSE, stream, 0);
}

void mux_cut(Mux *mux, int target)
{
    for (MuxStream *stream = mux->streams; stream < mux->streams + mux->streams_used; stream++)
        if (stream->in_use && stream->fd >= 0 && stream->target == target)
            stream_close(mux, stream);
}

/* Writes what the socket takes, and moves the stream on towards its end. */
static void deliver(Mux *mux, MuxStream *stream)
{
    stream->used_ms = clock_ms();
    const ssize_t len = stream->waiting.len ? write(stream->fd, stream->waiting.data, stream->waiting.len) : 0;
    if (len < 0 && errno != EAGAIN && errno != EINTR && errno != ENOTCONN) {
        stream_close(mux, stream);
        return;
    }
    buf_drop(&stream->waiting, len > 0 ? (size_t)len : 0);
    stream->delivered += len > 0 ? (size_t)len : 0;
    if (stream->delivered >= WINDOW / 4) {
        send_frame(mux, FRAME_CREDIT, stream, stream->delivered);
        stream->delivered = 0;
    }
    if (stream->waiting.len > 0)
        return;
    if (stream->got_close || (stream->got_end && stream->sent_end))
        stream_close(mux, stream);
    else if (stream->got_end && !stream->has_shut_down)
        stream->has_shut_down = shutdown(stream->fd, SHUT_WR) == 0 || errno != EINTR;
}

static void collect(Mux *mux, MuxStream *stream)
{
    static char chunk[LARGEST_FRAME];
    const ssize_t len = read(stream->fd, chunk, stream->credit < sizeof chunk ? stream->credit : sizeof chunk);
    if (len > 0) {
        stream->used_ms = clock_ms();
        stream->credit -= (size_t)len;
        send_frame(mux, FRAME_DATA, stream, (size_t)len);
        buf_add(&mux->unsent, chunk, (size_t)len);
    } else if (len == 0) {
        stream->sent_end = true;
        send_frame(mux, FRAME_END, stream, 0);
        deliver(mux, stream);
    } else if (errno != EAGAIN && errno != EINTR) {
        stream_close(mux, stream);
    }
}

enum { HIGHEST_TARGET = 2 * UINT16_MAX };

static bool on_open(Mux *mux, MuxStream *stream, const Header *header)
{
    if (stream->in_use || (header->stream % 2 == 0) == mux->is_host || header->number > HIGHEST_TARGET)
        return false;
    POOL_SCOPE;
    stream_begin(mux, stream);
    stream->target = (int)header->number;
    stream->fd = mux->connect(mux, stream, stream->target);
    if (stream->fd < 0)
        stream_close(mux, stream);
    else
        fd_set_nonblocking(stream->fd);
    return true;
}

static bool on_stream_frame(Mux *mux, MuxStream *stream, const Header *header, char *bytes)
{
    if (!stream->in_use || stream->got_close)
        return false;
    stream->got_close = header->type == FRAME_CLOSE;
    if (stream->fd < 0) { /* frames that were sent before our CLOSE arrived */
        stream->in_use = !stream->got_close;
        return true;
    }
    if (header->type == FRAME_DATA) {
        if (stream->waiting.len + stream->delivered + header->number > WINDOW)
            return false;
        if (stream->inspect)
            stream->inspect(stream, (unsigned char *)bytes, header->number);
        buf_add(&stream->waiting, bytes, header->number);
    }
    stream->credit += header->type == FRAME_CREDIT ? header->number : 0;
    stream->got_end |= header->type == FRAME_END;
    deliver(mux, stream);
    return true;
}

static bool on_frame(Mux *mux, const Header *header, char *bytes)
{
    if (header->stream >= MUX_STREAMS || header->type > FRAME_NOTE)
        return false;
    if (header->type == FRAME_OPEN)
        return on_open(mux, &mux->streams[header->stream], header);
    if (header->type != FRAME_NOTE)
        return on_stream_frame(mux, &mux->streams[header->stream], header, bytes);
    POOL_SCOPE;
    mux->on_note(mux, str_copy(bytes, header->number));
    return true;
}

static bool receive(Mux *mux)
{
    Buf *received = &mux->received;
    buf_reserve(received, WINDOW);
    const ssize_t len = read(mux->input, received->data + received->len, WINDOW);
    if (len <= 0)
        return len < 0 && (errno == EAGAIN || errno == EINTR);
    received->len += (size_t)len;
    size_t at = 0;
    for (Header header; received->len - at >= sizeof header;) {
        memcpy(&header, received->data + at, sizeof header);
        const size_t size = header.type == FRAME_DATA || header.type == FRAME_NOTE ? header.number : 0;
        if (size > LARGEST_FRAME)
            return false;
        if (received->len - at - sizeof header < size)
            break;
        if (!on_frame(mux, &header, received->data + at + sizeof header))
            return false;
        at += sizeof header + size;
    }
    buf_drop(received, at);
    return true;
}

static bool flush(Mux *mux)
{
    const ssize_t len = mux->unsent.len ? write(mux->output, mux->unsent.data, mux->unsent.len) : 0;
    buf_drop(&mux->unsent, len > 0 ? (size_t)len : 0);
    return (len >= 0 || errno == EAGAIN || errno == EINTR) && mux->unsent.len < MOST_UNSENT;
}

static MuxStream *free_stream(const Mux *mux)
{
    for (size_t i = mux->is_host ? 0 : 1; i < MUX_STREAMS; i += 2)
        if (!mux->streams[i].in_use)
            return &mux->streams[i];
    return NULL;
}

/* A client that has gone looks like one that only sends no more, and its server may never close. So the stream
 * that has been silent longest since either side ended gives way. If there is none, the newcomer is refused. */
static void make_room(Mux *mux, const MuxListener *listener)
{
    MuxStream *stalest = NULL;
    int64_t since_ms = clock_ms() - SILENT_MS;
    for (MuxStream *stream = mux->streams + !mux->is_host; stream < mux->streams + MUX_STREAMS; stream += 2) {
        const bool is_half_dead =
            stream->fd >= 0 && (stream->sent_end || stream->got_end) && stream->waiting.len == 0;
        if (is_half_dead && stream->used_ms <= since_ms) {
            stalest = stream;
            since_ms = stream->used_ms;
        }
    }
    if (stalest)
        stream_close(mux, stalest);
    if (stalest || !mux->rests_until_ms) { /* for the far end to close it too, or for one to fall silent */
        mux->rests_until_ms = clock_ms() + 2 * (int64_t)SILENT_MS;
        return;
    }
    POOL_SCOPE;
    AUTO_FD refused = socket_accept(listener->fd);
    if (refused >= 0)
        (mux->is_host ? mux->on_note : mux_send_note)(mux, MUX_NOTE_FULL);
}

static void accept_all(Mux *mux, const MuxListener *listener)
{
    if (free_stream(mux))
        mux->rests_until_ms = 0;
    else if (clock_ms() >= mux->rests_until_ms)
        make_room(mux, listener);
    for (MuxStream *stream = NULL; (stream = free_stream(mux));) {
        const int fd = socket_accept(listener->fd);
        if (fd < 0)
            return;
        stream_begin(mux, stream);
        stream->fd = fd;
        send_frame(mux, FRAME_OPEN, stream, (size_t)listener->target);
    }
}

static bool may_send(const MuxStream *stream)
{
    return stream->fd >= 0 && stream->credit > 0 && !stream->sent_end && !stream->got_close;
}

/* A socket that wants nothing is left out, since poll would report its hang-up again and again. */
static struct pollfd interest_of(const Mux *mux, const MuxStream *stream)
{
    const bool reads = may_send(stream) && mux->unsent.len<ENOUGH_UNSENT, writes = stream->waiting.len> 0;
    return (struct pollfd){.fd = stream->in_use && (reads || writes) ? stream->fd : -1,
                           .events = (short)((reads ? POLLIN : 0) | (writes ? POLLOUT : 0))};
}

bool mux_serve(Mux *mux, int wake, int timeout_ms)
{
    enum { INPUT, OUTPUT, WAKE, FIRST_STREAM, MOST_LISTENERS = 2048 };
    static struct pollfd fds[FIRST_STREAM + MUX_STREAMS + MOST_LISTENERS];
    const size_t streams = mux->streams_used;
    const int rest_ms =
        free_stream(mux) || clock_ms() >= mux->rests_until_ms ? 0 : (int)(mux->rests_until_ms - clock_ms());
    const size_t listeners = rest_ms > 0                           ? 0
                             : mux->listeners.len < MOST_LISTENERS ? mux->listeners.len
                                                                   : MOST_LISTENERS;
    struct pollfd *of_streams = &fds[FIRST_STREAM], *of_listeners = of_streams + streams;
    fds[INPUT] = (struct pollfd){.fd = mux->input, .events = POLLIN};
    fds[OUTPUT] = (struct pollfd){.fd = mux->unsent.len ? mux->output : -1, .events = POLLOUT};
    fds[WAKE] = (struct pollfd){.fd = wake, .events = POLLIN};
    for (size_t i = 0; i < streams; i++)
        of_streams[i] = interest_of(mux, &mux->streams[i]);
    for (size_t i = 0; i < listeners; i++)
        of_listeners[i] = (struct pollfd){.fd = mux->listeners.items[i].fd, .events = POLLIN};
    if (poll(fds, (nfds_t)(FIRST_STREAM + streams + listeners),
             rest_ms > 0 && timeout_ms != 0 ? rest_ms : timeout_ms) <= 0)
        return true;

    /* Every stream that is ready gets one frame in, so that none is starved. */
    for (size_t i = 0; i < streams; i++) {
        MuxStream *stream = &mux->streams[i];
        if (of_streams[i].revents && stream->waiting.len > 0)
            deliver(mux, stream);
        if ((of_streams[i].revents & ~POLLOUT) && may_send(stream))
            collect(mux, stream);
    }
    for (size_t i = 0; i < listeners; i++)
        if (of_listeners[i].revents)
            accept_all(mux, &mux->listeners.items[i]);
    return (!fds[INPUT].revents || receive(mux)) && flush(mux);
}
