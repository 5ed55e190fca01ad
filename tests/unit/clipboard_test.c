/* The desktops' tools are stand-ins here; tests/e2e/once/clipboard.bats has the real xclip. */
#include "unit.h"

#include <stdlib.h>

#include "sagent/base/path.h"
#include "sagent/desktop/clipboard.h"

#define PNG "\x89PNG\r\n\x1a\npixels"

static const char *folder;

/* A session whose only programs are these, each running the script, and whose only variables are these. */
static void given(const char *programs, const char *variables, const char *script)
{
    const StrVec names = words_of(programs), set = words_of(variables);
    const Buf content = buf_of(strf("#!/bin/sh\nhere=$PATH PATH=/usr/bin:/bin\n%s\n", script));
    folder = scratch_folder();
    EACH (name, &names)
        assert_true(file_write(path_join(folder, *name), &content, 0700, NULL));
    setenv("PATH", folder, 1);
    EACH_STRING (name, STRINGS("DISPLAY", "WAYLAND_DISPLAY"))
        setenv(*name, strings_have(set.items, *name) ? "unused" : "", 1);
}

TEST(the_tool_follows_the_session)
{
    static const struct {
        const char *programs, *variables, *chosen;
    } cases[] = {
        {"xclip xsel wl-copy wl-paste", "", NULL},
        {"", "DISPLAY WAYLAND_DISPLAY", NULL},
        {"xclip xsel wl-copy wl-paste", "DISPLAY WAYLAND_DISPLAY", "wl-copy"},
        {"xclip xsel wl-copy wl-paste", "DISPLAY", "xclip"},
        {"xclip wl-copy", "DISPLAY WAYLAND_DISPLAY", "xclip"},
        {"xsel", "DISPLAY", "xsel"},
        {"pbcopy pbpaste osascript xclip", "DISPLAY", "pbcopy"},
        {"pbcopy pbpaste xclip", "DISPLAY", "xclip"},
    };
    EACH_IN_ARRAY (row, cases) {
        given(row->programs, row->variables, "");
        assert_text(clipboard_name(), row->chosen);
    }
}

TEST(content_goes_to_stdin_and_picks_the_command)
{
    static const struct {
        const char *programs, *variables, *content, *command;
    } cases[] = {
        {"wl-copy wl-paste", "WAYLAND_DISPLAY", "--secret", "wl-copy --type text/plain"},
        {"wl-copy wl-paste", "WAYLAND_DISPLAY", PNG, "wl-copy --type image/png"},
        {"xsel", "DISPLAY", "--secret", "xsel --clipboard --input"},
        {"pbcopy pbpaste osascript", "", "--secret", "UTF-8 pbcopy"},
        {"pbcopy pbpaste osascript", "", PNG, "osascript -l JavaScript"},
    };
    EACH_IN_ARRAY (row, cases) {
        given(row->programs, row->variables, "echo \"$LC_ALL ${0##*/} $*\" >>$here/command; cat >>$here/input");
        const Buf content = buf_of(row->content);
        assert_true(clipboard_copy(&content, NULL));
        assert_has(file_text(path_join(folder, "command")), row->command);
        assert_lacks(file_text(path_join(folder, "command")), row->content);
        assert_text(file_text(path_join(folder, "input")), row->content);
    }
}

TEST(a_paste_right_after_a_copy_gets_the_new_content)
{
    const Buf content = buf_of("new");
    Buf pasted = {0};
    /* The copy takes effect only after one paste has seen the old content. */
    given("xclip", "DISPLAY",
          "cd $here; case $* in *-in) echo old >held; cat >next ;; *) cat held; cp next held ;; esac");
    assert_true(clipboard_copy(&content, NULL));
    assert_true(clipboard_paste_text(&pasted, NULL));
    assert_text(buf_text(&pasted), "new");
}

TEST(only_text_and_png_are_listed)
{
    static const struct {
        const char *offered, *listed;
    } cases[] = {
        {"TARGETS text/html UTF8_STRING STRING", "text/plain\n"},
        {"image/png 'text/plain;charset=utf-8'", "text/plain\nimage/png\n"},
        {"public.tiff", "image/png\n"},
        {"image/jpeg text/uri-list", ""},
    };
    EACH_IN_ARRAY (row, cases) {
        Buf types = {0};
        given("xclip", "DISPLAY", strf("printf '%%s\\n' %s", row->offered));
        assert_true(clipboard_types(&types, NULL));
        assert_text(buf_text(&types), row->listed);
    }
}

TEST(text_and_images_are_not_taken_for_each_other)
{
    Buf content = {0};
    Error err = {0};
    given("xclip", "DISPLAY", "printf words");
    assert_true(clipboard_paste_text(&content, NULL));
    assert_text(buf_text(&content), "words");
    assert_false(clipboard_paste_png(&content, &err));
    assert_has(said(&err), "holds no PNG image");

    given("xclip", "DISPLAY", "printf '\\211PNG\\r\\n\\032\\npixels'");
    assert_true(clipboard_paste_png(&content, NULL));
    assert_text(buf_text(&content), PNG);
    assert_false(clipboard_paste_text(&content, &err));
    assert_has(said(&err), "holds no text");
}

static void assert_nothing_is_pasted(void)
{
    bool (*const readers[])(Buf *, Error *) = {clipboard_types, clipboard_paste_text, clipboard_paste_png};
    EACH_IN_ARRAY (reader, readers) {
        Buf content = {0};
        Error err = {0};
        assert_false((*reader)(&content, &err));
        assert_has(said(&err), "marked as concealed");
        assert_text(buf_text(&content), "");
    }
}

TEST(concealed_content_is_neither_listed_nor_pasted)
{
    EACH_STRING (programs, STRINGS("xclip", "wl-copy wl-paste", "pbcopy pbpaste osascript")) {
        EACH_STRING (mark, STRINGS("x-kde-passwordManagerHint", "org.nspasteboard.ConcealedType",
                                   "application/x-nspasteboard-concealed-type", "com.agilebits.onepassword",
                                   "ExcludeClipboardContentFromMonitorProcessing",
                                   "application/x-qt-windows-mime;value=\"Clipboard Viewer Ignore\"")) {
            given(
                *programs, "DISPLAY WAYLAND_DISPLAY",
                strf(
                    "case $* in *TARGETS | *list-types | *board.types*) printf '%%s\\n' text/plain image/png '%s' ;;"
                    " *) printf secret ;; esac",
                    *mark));
            assert_nothing_is_pasted();
        }
    }
}

TEST(a_secret_that_comes_or_goes_during_a_paste_is_refused)
{
    EACH_STRING (test, STRINGS("-e", "! -e")) {
        Buf content = {0};
        given("xclip", "DISPLAY",
              strf("cd $here; case $* in *TARGETS) [ %s read ] || echo x-kde-passwordManagerHint ;;"
                   " *) touch read; printf secret ;; esac",
                   *test));
        assert_false(clipboard_paste_text(&content, NULL));
        assert_text(buf_text(&content), "");
    }
}

TEST(each_failure_says_why)
{
    static const struct {
        const char *programs, *script, *reason;
    } cases[] = {
        {"", "", "the host has no clipboard"},
        {"xsel", "", "xsel cannot tell whether it holds a password\ninstall xclip"},
        {"xclip", "echo 'no display' >&2; exit 1", "xclip: no display"},
        {"xclip", "exec cat /dev/zero", "limited to 64 MiB"},
        {"xclip", "exec sleep 60", "xclip did not answer within 5 s"},
    };
    EACH_IN_ARRAY (row, cases) {
        Error err = {0};
        given(row->programs, "DISPLAY", row->script);
        assert_false(clipboard_paste_png(&(Buf){0}, &err));
        assert_has(said(&err), row->reason);
    }
}
