#include "sagent/sys/spool.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "sagent/sys/os.h"

enum { ID_DIGITS = 16, LONGEST_NAME = 64, LONGEST_PAUSE_MS = 25 };

static const char *post(int folder, const char *verb, const Buf *body)
{
    const char *stem = strf("%s.%s", verb, random_hex(ID_DIGITS));
    return file_write_at(folder, strf("%s.ask", stem), body, 0600) ? stem : NULL;
}

static bool consume(int folder, const char *name, Buf *content)
{
    return file_read_at(folder, name, SPOOL_LIMIT, content) && unlinkat(folder, name, 0) == 0;
}

bool spool_tell(const char *folder, const char *verb, const Buf *body)
{
    AUTO_FD spool = folder_open(folder);
    return post(spool, verb, body) != NULL;
}

bool spool_ask(const char *folder, const char *verb, const Buf *body, int timeout_ms, Buf *answer, Error *err)
{
    AUTO_FD spool = folder_open(folder);
    const char *stem = post(spool, verb, body);
    if (!stem)
        return fail_errno(err, "cannot write to %s", folder);
    const char *granted = strf("%s.ok", stem), *refused = strf("%s.no", stem);
    /* Change notifications do not reach into a VM, so look often at first and then less so. */
    const int64_t started = clock_ms();
    for (int64_t waited = 0; waited < timeout_ms; waited = clock_ms() - started) {
        if (consume(spool, granted, answer))
            return true;
        if (consume(spool, refused, answer))
            return fail(err, "%s", buf_text(answer));
        poll(NULL, 0, waited / 16 < LONGEST_PAUSE_MS ? 1 + (int)waited / 16 : LONGEST_PAUSE_MS);
    }
    unlinkat(spool, strf("%s.ask", stem), 0);
    return fail(err, "sagent on the host did not answer");
}

bool spool_take(int folder, const char *name, SpoolRequest *request)
{
    if (!str_ends(name, ".ask"))
        return false;
    const StrVec parts = str_split(name, ".");
    const bool named_well =
        parts.len == 3 && strlen(name) <= LONGEST_NAME && str_only(name, LETTERS DIGITS "-.");
    if (named_well)
        *request =
            (SpoolRequest){.verb = parts.items[0], .stem = strf("%s.%s", parts.items[0], parts.items[1])};
    const bool whole = named_well && file_read_at(folder, name, SPOOL_LIMIT, &request->body);
    if (named_well && !whole)
        spool_refuse(folder, request,
                     errno == EFBIG ? "a transfer is limited to 64 MiB" : "unreadable request");
    /* A request that cannot be removed would be served again and again. */
    return unlinkat(folder, name, 0) == 0 && whole;
}

void spool_answer(int folder, const SpoolRequest *request, const Buf *answer)
{
    file_write_at(folder, strf("%s.ok", request->stem), answer, 0600);
}

void spool_refuse(int folder, const SpoolRequest *request, const char *reason)
{
    const Buf text = buf_of(reason);
    file_write_at(folder, strf("%s.no", request->stem), &text, 0600);
}
