/* X11 asks the selection's owner at each paste, so while we own it the host's clipboard is read on
 * demand and never watched. A client that copies takes it from us: we pass its content to the host
 * and take the selection back. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "clipboard.h"
#include "display.h"
#include "sagent/sys/os.h"
#include "sagent/sys/spool.h"

enum { CLIENT_WAIT_MS = 3000, EVENT_BYTES = 32, SENT_BY_CLIENT = 0x80 };

/* xcb's replies and events come from malloc. */
#define AUTO_FREE __attribute__((cleanup(free_reply)))
static void free_reply(void *reply)
{
    free(*(void **)reply);
}

static int kind_of(const xcb_generic_event_t *event)
{
    return event->response_type & ~SENT_BY_CLIENT;
}

static xcb_atom_t atom(const Selection *selection, const char *name)
{
    AUTO_FREE xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply(
        selection->x, xcb_intern_atom(selection->x, 0, (uint16_t)strlen(name), name), NULL);
    return reply ? reply->atom : XCB_NONE;
}

static const char *name_of(const Selection *selection, xcb_atom_t named)
{
    AUTO_FREE xcb_get_atom_name_reply_t *reply =
        xcb_get_atom_name_reply(selection->x, xcb_get_atom_name(selection->x, named), NULL);
    return reply ? str_copy(xcb_get_atom_name_name(reply), (size_t)xcb_get_atom_name_name_length(reply)) : "";
}

/* The server ignores this when the selection has changed hands since `time`. */
static bool claim(const Selection *selection, xcb_timestamp_t time)
{
    xcb_set_selection_owner(selection->x, selection->window, selection->clipboard, time);
    AUTO_FREE xcb_get_selection_owner_reply_t *reply = xcb_get_selection_owner_reply(
        selection->x, xcb_get_selection_owner(selection->x, selection->clipboard), NULL);
    return reply && reply->owner == selection->window;
}

/* A client pastes. */

static bool put_targets(const Selection *selection, xcb_window_t window, xcb_atom_t property)
{
    StrVec names = {0};
    LIST_OF(xcb_atom_t) atoms = {0};
    vec_push(&names, "TARGETS");
    clipboard_targets(&names, NULL);
    EACH (name, &names)
        PUSH(&atoms, atom(selection, *name));
    xcb_change_property(selection->x, XCB_PROP_MODE_REPLACE, window, property, XCB_ATOM_ATOM, 32,
                        (uint32_t)atoms.len, atoms.items);
    return true;
}

static bool put_content(const Selection *selection, const xcb_selection_request_event_t *request,
                        xcb_atom_t property)
{
    const char *target = name_of(selection, request->target), *verb = clipboard_verb_for(target);
    Buf content = {0};
    if (str_eq(target, "TARGETS"))
        return put_targets(selection, request->requestor, property);
    if (!verb || !clipboard_ask(verb, &content, NULL))
        return false;
    /* A request's size is limited, in units of four bytes. Half of that leaves room for its header. */
    const size_t piece = (size_t)xcb_get_maximum_request_length(selection->x) * 2;
    size_t sent = 0;
    do {
        const size_t len = content.len - sent < piece ? content.len - sent : piece;
        xcb_change_property(selection->x, sent ? XCB_PROP_MODE_APPEND : XCB_PROP_MODE_REPLACE,
                            request->requestor, property, request->target, 8, (uint32_t)len,
                            buf_text(&content) + sent);
        sent += len;
    } while (sent < content.len && piece > 0);
    return true;
}

static void answer(const Selection *selection, const xcb_selection_request_event_t *request)
{
    const xcb_atom_t property = request->property ? request->property : request->target;
    union {
        char bytes[EVENT_BYTES];
        xcb_selection_notify_event_t event;
    } notice = {{0}};
    notice.event = (xcb_selection_notify_event_t){
        .response_type = XCB_SELECTION_NOTIFY,
        .time = request->time,
        .requestor = request->requestor,
        .selection = request->selection,
        .target = request->target,
        .property = put_content(selection, request, property) ? property : XCB_NONE,
    };
    xcb_send_event(selection->x, 0, request->requestor, XCB_EVENT_MASK_NO_EVENT, notice.bytes);
}

/* A client has copied. */

/* Waits until the owner has answered (SELECTION_NOTIFY) or sent a further piece (PROPERTY_NOTIFY). */
static bool await(const Selection *selection, int kind)
{
    const int64_t deadline = clock_ms() + CLIENT_WAIT_MS;
    while (xcb_flush(selection->x) > 0 && clock_ms() < deadline) {
        AUTO_FREE xcb_generic_event_t *event = xcb_poll_for_event(selection->x);
        if (!event)
            poll(&(struct pollfd){.fd = xcb_get_file_descriptor(selection->x), .events = POLLIN}, 1,
                 CLIENT_WAIT_MS);
        else if (kind_of(event) == kind && kind == XCB_SELECTION_NOTIFY)
            return ((xcb_selection_notify_event_t *)event)->property != XCB_NONE;
        else if (kind_of(event) == kind &&
                 ((xcb_property_notify_event_t *)event)->state == XCB_PROPERTY_NEW_VALUE)
            return true;
    }
    return false;
}

/* Moves what the owner has put on our window to the end of `content`, and returns its type. */
static xcb_atom_t take_property(const Selection *selection, Buf *content)
{
    const xcb_get_property_cookie_t asked = xcb_get_property(
        selection->x, 1, selection->window, selection->clipboard, XCB_ATOM_ANY, 0, SPOOL_LIMIT / 4);
    AUTO_FREE xcb_get_property_reply_t *reply = xcb_get_property_reply(selection->x, asked, NULL);
    if (!reply || reply->bytes_after > 0)
        return XCB_NONE;
    buf_add(content, xcb_get_property_value(reply), (size_t)xcb_get_property_value_length(reply));
    return reply->type;
}

static bool fetch(const Selection *selection, const char *target, Buf *content)
{
    *content = (Buf){0};
    xcb_convert_selection(selection->x, selection->window, selection->clipboard, atom(selection, target),
                          selection->clipboard, XCB_CURRENT_TIME);
    const xcb_atom_t type =
        await(selection, XCB_SELECTION_NOTIFY) ? take_property(selection, content) : XCB_NONE;
    if (type != atom(selection, "INCR"))
        return type != XCB_NONE;
    /* Large content comes in pieces, and an empty one ends it. */
    *content = (Buf){0};
    while (content->len <= SPOOL_LIMIT) {
        const size_t before = content->len;
        if (!await(selection, XCB_PROPERTY_NOTIFY) || take_property(selection, content) == XCB_NONE)
            return false;
        if (content->len == before)
            return true;
    }
    return false;
}

static void forward_copy(const Selection *selection)
{
    Buf content = {0};
    if ((fetch(selection, TYPE_PNG, &content) && buf_is_png(&content)) ||
        fetch(selection, "UTF8_STRING", &content))
        clipboard_send(&content, NULL);
}

static void take_back(const Selection *selection, xcb_timestamp_t lost)
{
    forward_copy(selection);
    if (claim(selection, lost))
        return;
    forward_copy(selection); /* there was another copy meanwhile */
    claim(selection, XCB_CURRENT_TIME);
}

bool selection_serve(const Selection *selection)
{
    while (xcb_flush(selection->x) > 0) {
        POOL_SCOPE;
        AUTO_FREE xcb_generic_event_t *event = xcb_poll_for_event(selection->x);
        if (!event)
            break;
        if (kind_of(event) == XCB_SELECTION_REQUEST)
            answer(selection, (xcb_selection_request_event_t *)event);
        else if (kind_of(event) == XCB_SELECTION_CLEAR)
            take_back(selection, ((xcb_selection_clear_event_t *)event)->time);
    }
    return !xcb_connection_has_error(selection->x);
}

bool selection_open(Selection *selection, const char *display)
{
    selection->x = xcb_connect(display, NULL);
    if (!xcb_connection_has_error(selection->x)) {
        const xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(selection->x)).data->root;
        selection->window = xcb_generate_id(selection->x);
        selection->clipboard = atom(selection, "CLIPBOARD");
        xcb_create_window(selection->x, XCB_COPY_FROM_PARENT, selection->window, root, 0, 0, 1, 1, 0,
                          XCB_WINDOW_CLASS_INPUT_ONLY, XCB_COPY_FROM_PARENT, XCB_CW_EVENT_MASK,
                          &(uint32_t){XCB_EVENT_MASK_PROPERTY_CHANGE});
        if (claim(selection, XCB_CURRENT_TIME))
            return true;
    }
    selection_close(selection);
    return false;
}

void selection_close(Selection *selection)
{
    xcb_disconnect(selection->x);
    selection->x = NULL;
}
