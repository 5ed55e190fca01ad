/* An ssh agent takes us for a local client, and would let one add keys, lock it, or load a library of its
 * choice. A message is a 32-bit length and then its type. Any other type than these is changed to one that no
 * agent knows, so the agent itself refuses it. */
#include "forwards.h"

enum { LENGTH_BYTES = 4, LIST_KEYS = 11, SIGN = 13, EXTENSION = 27, UNKNOWN = 200 };

void ssh_agent_inspect(MuxStream *stream, unsigned char *bytes, size_t len)
{
    for (unsigned char *byte = bytes; byte < bytes + len; byte++) {
        if (stream->position < LENGTH_BYTES)
            stream->message_length = stream->message_length << 8 | *byte;
        else if (stream->position == LENGTH_BYTES && *byte != LIST_KEYS && *byte != SIGN && *byte != EXTENSION)
            *byte = UNKNOWN;
        if (++stream->position == LENGTH_BYTES + stream->message_length)
            stream->position = stream->message_length = 0;
    }
}
