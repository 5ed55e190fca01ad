/* Reaching the clipboard: through the spool, or else through the terminal. */
#include "clipboard.h"

#include <fcntl.h>
#include <string.h>

#include "sagent/sys/child.h"
#include "sagent/sys/spool.h"

enum { HOST_WAIT_MS = 20000, ENCODE_MS = 5000 };

/* Terminals drop a longer sequence without a word. */
#define TERMINAL_LIMIT (750 * KIB)

static const char *const text_targets[] = {
    "text/plain;charset=utf-8", TYPE_TEXT, "UTF8_STRING", "STRING", "TEXT", NULL};

bool clipboard_ask(const char *verb, Buf *answer, Error *err)
{
    return spool_ask(SANDBOX_SPOOL, verb, &(Buf){0}, HOST_WAIT_MS, answer, err);
}

/* Agents run their commands without a controlling terminal. The console is the sandbox's own. */
static int open_terminal(void)
{
    const int own = open("/dev/tty", O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return own >= 0 ? own : open("/dev/console", O_WRONLY | O_NOCTTY | O_CLOEXEC);
}

static bool send_osc52(const Buf *text)
{
    AUTO_FD terminal = open_terminal();
    Child encoder = child_of("/usr/bin/base64", "--wrap=0");
    encoder.input = *text;
    encoder.timeout_ms = ENCODE_MS;
    if (terminal < 0 || !child_run(&encoder, NULL))
        return false;
    const char *sequence = strf("\033]52;c;%s\a", buf_text(&encoder.out));
    return fd_write(terminal, sequence, strlen(sequence));
}

bool clipboard_send(const Buf *content, Error *err)
{
    if (content->len > SPOOL_LIMIT)
        return fail(err, "a transfer is limited to 64 MiB");
    return spool_ask(SANDBOX_SPOOL, VERB_COPY, content, HOST_WAIT_MS, &(Buf){0}, err) ||
           (!buf_is_png(content) && content->len <= TERMINAL_LIMIT && send_osc52(content));
}

const char *clipboard_verb_for(const char *type)
{
    if (strings_have(STRINGS(TYPE_PNG, "image"), type))
        return VERB_PASTE_PNG;
    const bool text =
        strings_have(text_targets, type) || strings_have(STRINGS(TYPE_TEXT, "text"), str_before(type, ";"));
    return text ? VERB_PASTE_TEXT : NULL;
}

bool clipboard_targets(StrVec *targets, Error *err)
{
    Buf answer = {0};
    if (!clipboard_ask(VERB_TYPES, &answer, err))
        return false;
    const StrVec types = str_split(buf_text(&answer), "\n");
    if (strings_have(types.items, TYPE_PNG))
        vec_push(targets, TYPE_PNG);
    if (strings_have(types.items, TYPE_TEXT))
        vec_extend(targets, text_targets);
    return true;
}
