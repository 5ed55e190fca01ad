#include <string.h>

#include "sagent/file.h"
#include "terminal.h"

enum { LONGEST_LINE = 4096 };

AdviceFilter advice_filter_for(const Json *handover)
{
    return (AdviceFilter){json_string(handover, "advice.heading", ""),
                          strf("%s ", json_string(handover, "advice.name", "")), .held = buf_of(""),
                          .lead = json_string(handover, "advice.lead", "")};
}

static void pass_held(AdviceFilter *filter, size_t len, Buf *shown)
{
    buf_add(shown, filter->held.data, len);
    buf_drop(&filter->held, len);
}

/* Whether what is held is the heading's line, or the start of it. */
static bool may_be_heading(const AdviceFilter *filter)
{
    const size_t heading_len = strlen(filter->heading), len = filter->held.len;
    if (len <= heading_len)
        return memcmp(filter->held.data, filter->heading, len) == 0;
    return memcmp(filter->held.data, filter->heading, heading_len) == 0 &&
           strings_have(STRINGS("\r", "\n", "\r\n"), filter->held.data + heading_len);
}

static void take(AdviceFilter *filter, char byte, Buf *shown)
{
    buf_putc(&filter->held, byte);
    while (!filter->after_heading && !may_be_heading(filter))
        pass_held(filter, 1, shown);
    if (filter->held.len == 0 || (byte != '\n' && filter->held.len < LONGEST_LINE))
        return;
    filter->after_heading = !filter->after_heading || strstr(filter->held.data, filter->name);
    if (filter->after_heading)
        buf_drop(&filter->held, filter->held.len);
    else
        pass_held(filter, filter->held.len, shown);
}

/* The id is the next word, past any frame and line break. Colours may change anywhere, even within it. */
static void look_for_id(AdviceFilter *filter, char byte)
{
    if (filter->in_escape || byte == '\033') {
        filter->in_escape = !byte || !strchr(LETTERS, byte);
    } else if (filter->lead[filter->lead_seen]) {
        filter->lead_seen =
            byte == filter->lead[filter->lead_seen] ? filter->lead_seen + 1 : byte == *filter->lead;
    } else if (byte && strchr(CONVERSATION_ID, byte) && filter->id_len < sizeof filter->id) {
        filter->id[filter->id_len++] = byte;
    } else if (filter->id_len > 0) {
        const Buf id = buf_of(str_copy(filter->id, filter->id_len));
        file_write(SANDBOX_RUN "/" CONVERSATION_FILE, &id, 0600, NULL);
        filter->lead_seen = filter->id_len = 0;
    }
}

Buf advice_filter(AdviceFilter *filter, const char *bytes, size_t len)
{
    Buf shown = {0};
    for (size_t i = 0; *filter->lead && i < len; i++)
        look_for_id(filter, bytes[i]);
    if (!*filter->heading)
        buf_add(&shown, bytes, len);
    for (size_t i = 0; *filter->heading && i < len; i++)
        take(filter, bytes[i], &shown);
    return shown;
}

Buf advice_release(AdviceFilter *filter)
{
    Buf shown = {0};
    pass_held(filter, filter->held.len, &shown);
    return shown;
}
