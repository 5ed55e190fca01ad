#include "websocket.h"

#include <string.h>

#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

enum {
    LAST = 0x80,
    KIND = 0x0f,
    MASKED = 0x80,
    LENGTH = 0x7f,
    IN_2_BYTES = 126,
    IN_8_BYTES = 127,
    MASK_BYTES = 4
};
#define LARGEST_HEAD (16 * KIB)
#define LARGEST_MESSAGE (32 * MIB)

static bool read_all(int fd, void *bytes, size_t len)
{
    return fd_read_full(fd, bytes, len) == (ssize_t)len;
}

const char *websocket_read_head(int fd)
{
    Buf head = buf_of("");
    for (char byte = 0; head.len < LARGEST_HEAD && read_all(fd, &byte, 1) && byte;) {
        buf_putc(&head, byte);
        if (str_ends(head.data, "\r\n\r\n"))
            return head.data;
    }
    return NULL;
}

static void apply_mask(char *bytes, size_t len, const char *mask)
{
    for (size_t i = 0; i < len; i++)
        bytes[i] = (char)(bytes[i] ^ mask[i % MASK_BYTES]);
}

static bool read_length(int fd, unsigned first, uint64_t *length)
{
    unsigned char bytes[8];
    const size_t count = first == IN_8_BYTES ? 8 : first == IN_2_BYTES ? 2 : 0;
    if (!read_all(fd, bytes, count))
        return false;
    *length = count ? 0 : first;
    for (size_t i = 0; i < count; i++)
        *length = *length << 8 | bytes[i];
    return true;
}

bool websocket_read(Peer *peer, unsigned *kind, Buf *message)
{
    unsigned char start[2];
    char mask[MASK_BYTES] = {0};
    uint64_t length = 0;
    if (!read_all(peer->fd, start, sizeof start) || !read_length(peer->fd, start[1] & LENGTH, &length) ||
        length > LARGEST_MESSAGE - peer->unfinished.len ||
        (start[1] & MASKED && !read_all(peer->fd, mask, sizeof mask)))
        return false;
    char *bytes = pool_alloc((size_t)length + 1);
    if (!read_all(peer->fd, bytes, (size_t)length))
        return false;
    apply_mask(bytes, (size_t)length, mask);
    const bool is_control = (start[0] & KIND) >= FRAME_CLOSE;
    *kind = is_control ? start[0] & KIND : start[0] & LAST ? FRAME_TEXT : FRAME_MORE;
    *message = buf_of("");
    buf_add(is_control ? message : &peer->unfinished, bytes, (size_t)length);
    if (*kind == FRAME_TEXT) {
        buf_add(message, peer->unfinished.data, peer->unfinished.len);
        peer->unfinished.len = 0;
    }
    return !is_control || length < IN_2_BYTES;
}

bool websocket_write(const Peer *peer, unsigned kind, const Buf *message)
{
    const size_t count = message->len > UINT16_MAX ? 8 : message->len >= IN_2_BYTES ? 2 : 0;
    const char *mask = random_hex(MASK_BYTES);
    Buf frame = {0};
    buf_putc(&frame, (char)(LAST | kind));
    buf_putc(&frame, (char)((peer->is_server ? MASKED : 0) | (count == 8 ? IN_8_BYTES
                                                              : count    ? IN_2_BYTES
                                                                         : message->len)));
    for (size_t i = count; i-- > 0;)
        buf_putc(&frame, (char)((uint64_t)message->len >> 8 * i & 0xff));
    buf_add(&frame, mask, peer->is_server ? MASK_BYTES : 0);
    buf_add(&frame, buf_text(message), message->len);
    if (peer->is_server)
        apply_mask(frame.data + frame.len - message->len, message->len, mask);
    return fd_write(peer->fd, frame.data, frame.len);
}
