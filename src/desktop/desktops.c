#include "desktops.h"

#include "sagent/sys/child.h"
#include "sagent/sys/os.h"

/* pbcopy and pbpaste know only text. JavaScript reaches AppKit, so an image needs no temporary file. */
#define APPKIT(script)                             \
    STRINGS("osascript", "-l", "JavaScript", "-e", \
            ("ObjC.import('AppKit'); var board = $.NSPasteboard.generalPasteboard; " script))

/* macOS comes first, because XQuartz sets DISPLAY there; and Wayland before its X11 emulation. */
static const Desktop desktops[] = {
    {
        .name = "pbcopy",
        .env = STRINGS("LC_ALL=en_US.UTF-8"), /* without a locale they speak MacRoman */
        .paste_text = STRINGS("pbpaste"),
        .copy_text = STRINGS("pbcopy"),
        .list_types = APPKIT("(ObjC.deepUnwrap(board.types) || []).join('\\n')"),
        /* Many programs offer an image only as TIFF. */
        .paste_png =
            APPKIT("var png = board.dataForType('public.png'), tiff = board.dataForType('public.tiff');"
                   "if (png.isNil() && !tiff.isNil()) png = $.NSBitmapImageRep.imageRepWithData(tiff)"
                   ".representationUsingTypeProperties($.NSBitmapImageFileTypePNG, $({}));"
                   "if (!png.isNil()) $.NSFileHandle.fileHandleWithStandardOutput.writeData(png);"
                   "undefined"),
        .copy_png = APPKIT("var png = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;"
                           "board.clearContents; board.setDataForType(png, 'public.png')"),
    },
    {
        .name = "wl-copy",
        .variable = "WAYLAND_DISPLAY",
        .paste_text = STRINGS("wl-paste", "--no-newline", "--type", "text"),
        .copy_text = STRINGS("wl-copy", "--type", "text/plain;charset=utf-8"),
        .list_types = STRINGS("wl-paste", "--list-types"),
        .paste_png = STRINGS("wl-paste", "--no-newline", "--type", "image/png"),
        .copy_png = STRINGS("wl-copy", "--type", "image/png"),
    },
    {
        .name = "xclip",
        .variable = "DISPLAY",
        .returns_early = true,
        .paste_text = STRINGS("xclip", "-selection", "clipboard", "-out"),
        .copy_text = STRINGS("xclip", "-selection", "clipboard", "-in"),
        .list_types = STRINGS("xclip", "-selection", "clipboard", "-out", "-target", "TARGETS"),
        .paste_png = STRINGS("xclip", "-selection", "clipboard", "-out", "-target", "image/png"),
        .copy_png = STRINGS("xclip", "-selection", "clipboard", "-in", "-target", "image/png"),
    },
    {
        .name = "xsel",
        .variable = "DISPLAY",
        .returns_early = true,
        .paste_text = STRINGS("xsel", "--clipboard", "--output"),
        .copy_text = STRINGS("xsel", "--clipboard", "--input"),
    },
};

static bool is_usable(const Desktop *desktop)
{
    return (!desktop->variable || env_or(desktop->variable, NULL)) && program_find(desktop->copy_text[0]) &&
           program_find(desktop->paste_text[0]) && (!desktop->paste_png || program_find(desktop->paste_png[0]));
}

const Desktop *desktop_find(void)
{
    EACH_IN_ARRAY (desktop, desktops)
        if (is_usable(desktop))
            return desktop;
    return NULL;
}
