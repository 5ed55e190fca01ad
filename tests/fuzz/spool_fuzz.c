/* A request in the spool, as a name, a newline and a body. The first byte picks what kind of file it is. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "sagent/sys/places.h"
#include "sagent/sys/spool.h"

enum { AS_FILE, AS_LINK, AS_FIFO, AS_FOLDER, KIND_COUNT };

static bool plant(int spool, int kind, const char *name, const Buf *body)
{
    switch (kind) {
    case AS_FILE:
        return file_write_at(spool, name, body, 0600);
    case AS_LINK:
        return symlinkat("/etc/passwd", spool, name) == 0;
    case AS_FIFO:
        return mkfifoat(spool, name, 0600) == 0;
    default:
        return mkdirat(spool, name, 0700) == 0;
    }
}

void fuzz(const Buf *input)
{
    const char *newline = input->len > 0 ? strchr(input->data + 1, '\n') : NULL;
    const char *name = newline ? str_before(input->data + 1, "\n/") : "";
    if (!newline)
        return;
    const int kind = (unsigned char)input->data[0] % KIND_COUNT;
    Buf body = buf_of("");
    buf_add(&body, newline + 1, input->len - (size_t)(newline + 1 - input->data));
    EXPECT(tree_remove(place_state("spool")) && folder_make(place_state("spool"), NULL));
    AUTO_FD spool = folder_open(place_state("spool"));
    SpoolRequest request = {0};
    if (!plant(spool, kind, name, &body) || !spool_take(spool, name, &request))
        return;
    EXPECT(kind == AS_FILE && buf_equal(&request.body, &body));
    EXPECT(str_only(request.verb, LETTERS DIGITS "-"));
    spool_answer(spool, &request, &body);
    const StrVec left = folder_list_fd(spool);
    EXPECT(left.len == 1 && str_eq(left.items[0], strf("%s.ok", request.stem)));
}
