#include "sagent/desktop/clipboard.h"

#include <string.h>

#include "desktops.h"
#include "sagent/base/sandbox.h"
#include "sagent/sys/child.h"
#include "sagent/sys/os.h"
#include "sagent/sys/signals.h"
#include "sagent/sys/spool.h"

/* The program that owns the clipboard hands over its content, and it may be frozen. */
enum { TOOL_TIMEOUT_MS = 5000 };
enum { SETTLE_MS = 500, SETTLE_PAUSE_MS = 2 };

static const struct {
    const char *ours;
    const char *const *theirs;
} formats[] = {
    {TYPE_TEXT, STRINGS("UTF8_STRING", "STRING", "text/plain", "public.utf8-plain-text")},
    {TYPE_PNG, STRINGS("image/png", "public.png", "public.tiff")},
};

/* A password manager offers one of these types beside a secret. Toolkits and bridges between desktops wrap a
 * type's name in their own, so a part of it is enough. */
static const char *const concealing_marks[] = {
    "x-kde-passwordmanagerhint",                    /* X11 and Wayland, on any desktop */
    "org.nspasteboard.concealedtype",               /* macOS */
    "x-nspasteboard-concealed-type",                /* the same, as a MIME type */
    "com.agilebits.onepassword",                    /* 1Password's own */
    "excludeclipboardcontentfrommonitorprocessing", /* Windows */
    "clipboard viewer ignore",                      /* its older convention */
    NULL,
};

const char *clipboard_name(void)
{
    const Desktop *desktop = desktop_find();
    return desktop ? desktop->name : NULL;
}

bool clipboard_can_paste(void)
{
    const Desktop *desktop = desktop_find();
    return desktop && desktop->list_types;
}

static const Desktop *require_desktop(Error *err)
{
    const Desktop *desktop = desktop_find();
    if (!desktop)
        error_set(err, "the host has no clipboard\n"
                       "it needs wl-clipboard and WAYLAND_DISPLAY, or xclip and DISPLAY");
    return desktop;
}

static bool run_tool(const Desktop *desktop, const char *const *command, const Buf *input, Buf *output,
                     Error *err)
{
    if (!command)
        return fail(err, "%s carries only text\ninstall xclip on the host", desktop->name);
    Child tool = child_from(command);
    vec_extend(&tool.env, desktop->env);
    tool.folder = "/"; /* one that copies stays behind to own the clipboard */
    tool.input = *input;
    tool.timeout_ms = TOOL_TIMEOUT_MS;
    tool.output_limit = SPOOL_LIMIT;
    if (!child_run(&tool, err))
        return tool.end == CHILD_FLOODED ? fail(err, "a transfer is limited to 64 MiB") : false;
    *output = tool.out;
    return true;
}

static bool offers(const StrVec *offered, const char *const *names)
{
    EACH (type, offered)
        if (strings_have(names, str_before(*type, ";")))
            return true;
    return false;
}

/* Fails unless it is known that the content is not concealed. */
static bool list_unconcealed(const Desktop *desktop, Buf *listing, Error *err)
{
    if (!desktop->list_types)
        return fail(err, "%s cannot tell whether it holds a password\ninstall xclip on the host",
                    desktop->name);
    if (!run_tool(desktop, desktop->list_types, &(Buf){0}, listing, err))
        return false;
    EACH_STRING (mark, concealing_marks)
        if (strstr(str_lower(buf_text(listing)), *mark))
            return fail(err,
                        "its content is marked as concealed\nto hand it over, use your terminal's own paste");
    return true;
}

bool clipboard_types(Buf *types, Error *err)
{
    const Desktop *desktop = require_desktop(err);
    Buf listing = {0};
    if (!desktop)
        return false;
    if (!list_unconcealed(desktop, &listing, err))
        return fail_within(err, "cannot read the host's clipboard");
    const StrVec offered = str_split(buf_text(&listing), "\r\n");
    EACH_IN_ARRAY (format, formats)
        if (offers(&offered, format->theirs))
            buf_printf(types, "%s\n", format->ours);
    return true;
}

static bool read_content(const Desktop *desktop, bool png, Buf *content, Error *err)
{
    return run_tool(desktop, png ? desktop->paste_png : desktop->paste_text, &(Buf){0}, content, err);
}

static bool paste(bool png, Buf *content, Error *err)
{
    const Desktop *desktop = require_desktop(err);
    const char *wanted = png ? "PNG image" : "text";
    if (!desktop)
        return false;
    /* A secret may be copied just before the read, or cleared just after it, so the marks are looked at twice.
     */
    Buf held = {0}, listing = {0};
    if (!list_unconcealed(desktop, &listing, err) || !read_content(desktop, png, &held, err) ||
        !list_unconcealed(desktop, &listing, err))
        return fail_within(err, "got no %s from the host's clipboard", wanted);
    *content = held;
    /* When xclip owns the clipboard, it hands over what it has, whatever was asked for. */
    return buf_is_png(content) == png || fail(err, "the host's clipboard holds no %s", wanted);
}

bool clipboard_paste_text(Buf *text, Error *err)
{
    return paste(false, text, err);
}

bool clipboard_paste_png(Buf *image, Error *err)
{
    return paste(true, image, err);
}

static bool clipboard_has(const Desktop *desktop, const Buf *content)
{
    POOL_SCOPE;
    Buf held = {0};
    return read_content(desktop, buf_is_png(content), &held, NULL) && buf_equal(&held, content);
}

bool clipboard_copy(const Buf *content, Error *err)
{
    const Desktop *desktop = require_desktop(err);
    if (!desktop)
        return false;
    if (!run_tool(desktop, buf_is_png(content) ? desktop->copy_png : desktop->copy_text, content, &(Buf){0},
                  err))
        return fail_within(err, "cannot copy to the host's clipboard");
    /* Else a paste right after could get the old content. It may never match: others copy too. */
    const int64_t deadline = clock_ms() + SETTLE_MS;
    while (desktop->returns_early && !clipboard_has(desktop, content) && clock_ms() < deadline &&
           !signals_stop())
        signals_sleep(SETTLE_PAUSE_MS);
    return true;
}
