/* Desktop notifications, through the desktop's own tool. */
#include "sagent/desktop/desktop.h"
#include "sagent/sys/child.h"
#include "sagent/sys/os.h"

enum { TOOL_TIMEOUT_MS = 3000 };

/* notify-send reads backslashes in the text, and the desktop reads markup. */
static const char *without_markup(const char *text)
{
    return str_replace(str_replace(str_replace(str_replace(text, "\\", "\\\\"), "&", "&amp;"), "<", "&lt;"),
                       ">", "&gt;");
}

bool desktop_notify(const char *title, const char *text, Error *err)
{
    Child tool = os_is_macos()
                     ? child_of("osascript", "-e", "on run texts", "-e",
                                "display notification (item 2 of texts) with title (item 1 of texts)", "-e",
                                "end run", "--", title, text)
                     : child_of("notify-send", "--app-name=sagent", "--", title, without_markup(text));
    tool.timeout_ms = TOOL_TIMEOUT_MS;
    tool.is_cleanup = true;
    return program_find(tool.argv.items[0])
               ? child_run(&tool, err)
               : fail(err, "the host has no notify-send\ninstall libnotify's tools there");
}
