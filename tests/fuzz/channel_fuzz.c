/* What a sandbox may send down a channel, to a host that grants one target. */
#include <fcntl.h>
#include <unistd.h>

#include "fuzz.h"
#include "sagent/sys/mux.h"

enum { GRANTED = 5 };

static int connect_if_granted(Mux *mux, MuxStream *stream, int target)
{
    EXPECT((stream - mux->streams) % 2 == 1);
    return target == GRANTED ? open("/dev/null", O_RDWR) : -1;
}

static void on_note(Mux *mux, const char *text)
{
    EXPECT(mux->is_host && text);
}

void fuzz(const Buf *input)
{
    int ends[2];
    EXPECT(pipe_open(ends) && fd_write(ends[1], input->data, input->len));
    fd_close(&ends[1]);
    AUTO_FD from_guest = ends[0];
    AUTO_FD to_guest = open("/dev/null", O_WRONLY);
    Mux mux = {from_guest, to_guest, .is_host = true, .connect = connect_if_granted, .on_note = on_note};
    mux_open(&mux);
    while (mux_serve(&mux, -1, 0))
        continue;
    for (MuxStream *stream = mux.streams; stream < mux.streams + MUX_STREAMS; stream++) {
        EXPECT(!stream->in_use || (stream - mux.streams) % 2 == 1);
        if (stream->in_use)
            fd_close(&stream->fd);
    }
}
