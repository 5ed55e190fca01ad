#include <string.h>

#include "terminal.h"

/* A shorter word after a lead, such as "latest", is no id: the agent is only talking about the command. */
enum { LONGEST_LINE = 4096, SHORTEST_ID = 16 };

AdviceFilter advice_filter_for(const Handover *handover)
{
    const StrVec written = handover->advice_leads;
    StrVec leads = {0};
    EACH (lead, &written) /* a line may be broken or padded at any space */
        vec_push(&leads, str_replace(*lead, " ", ""));
    return (AdviceFilter){.held = buf_of(""),
                          .heading = handover->advice_heading,
                          .name = strf("%s ", handover->advice_name),
                          .leads = leads,
                          .lead = buf_of(""),
                          .id = buf_of(""),
                          .blanked = buf_of(""),
                          .conversation = buf_of("")};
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

static void take_by_heading(AdviceFilter *filter, char byte, Buf *shown)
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

static void empty(Buf *buf)
{
    buf_drop(buf, buf->len);
}

static void pass_all(AdviceFilter *filter, const Buf *version, Buf *shown)
{
    buf_add(shown, version->data, version->len);
    empty(&filter->held);
    empty(&filter->blanked);
}

static bool is_in_escape(AdviceFilter *filter, char byte)
{
    const bool was_in_one = filter->escape != ESCAPE_NONE;
    if (byte == '\033')
        filter->escape = ESCAPE_BEGUN;
    else if (filter->escape == ESCAPE_BEGUN && byte == '[')
        filter->escape = ESCAPE_CONTROL;
    else if (byte >= (filter->escape == ESCAPE_CONTROL ? '@' : '0'))
        filter->escape = ESCAPE_NONE;
    return was_in_one || byte == '\033';
}

static bool extend_lead(AdviceFilter *filter, char byte)
{
    EACH (lead, &filter->leads) {
        if (str_starts(*lead, filter->lead.data) && (*lead)[filter->lead.len] == byte) {
            buf_putc(&filter->lead, byte);
            return true;
        }
    }
    return false;
}

static bool extend_id(AdviceFilter *filter, char byte)
{
    if (!strings_have(filter->leads.items, filter->lead.data) || !strchr(CONVERSATION_ID, byte) ||
        filter->id.len > LONGEST_CONVERSATION_ID)
        return false;
    buf_putc(&filter->id, byte);
    return true;
}

/* What has come so far is either the whole advice, or was none. */
static void settle(AdviceFilter *filter, Buf *shown)
{
    const bool is_advice = filter->id.len >= SHORTEST_ID && filter->id.len <= LONGEST_CONVERSATION_ID;
    if (is_advice) {
        empty(&filter->conversation);
        buf_puts(&filter->conversation, filter->id.data);
    }
    pass_all(filter, is_advice ? &filter->blanked : &filter->held, shown);
    empty(&filter->lead);
    empty(&filter->id);
}

/* Only visible ASCII counts as text, so frames, colours and line breaks may come anywhere but end no lead. */
static void take_by_lead(AdviceFilter *filter, char byte, Buf *shown)
{
    const bool in_escape = is_in_escape(filter, byte), is_text = !in_escape && byte > ' ' && byte <= '~';
    const bool goes_on = is_text ? extend_id(filter, byte) || extend_lead(filter, byte)
                                 : (in_escape || filter->id.len == 0) && filter->held.len < LONGEST_LINE;
    if (!goes_on) {
        settle(filter, shown);
        if (is_text)
            extend_lead(filter, byte);
    }
    if (filter->lead.len == 0) {
        buf_putc(shown, byte);
        return;
    }
    buf_putc(&filter->held, byte);
    buf_add(&filter->blanked, is_text ? " " : &byte, 1);
}

Buf advice_filter(AdviceFilter *filter, const char *bytes, size_t len)
{
    Buf shown = {0};
    if (!*filter->heading && filter->leads.len == 0)
        buf_add(&shown, bytes, len);
    else
        for (size_t i = 0; i < len; i++)
            (*filter->heading ? take_by_heading : take_by_lead)(filter, bytes[i], &shown);
    return shown;
}

/* A lead that has begun stays in mind, so the id of advice that comes slowly is still found, and blanked. */
Buf advice_release(AdviceFilter *filter)
{
    Buf shown = {0};
    pass_all(filter, &filter->held, &shown);
    return shown;
}
