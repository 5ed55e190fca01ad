/* pbcopy, pbpaste, xclip, xsel, wl-copy and wl-paste: one program under six names. */
#include <errno.h>
#include <unistd.h>

#include "clipboard.h"
#include "sagent/sys/report.h"
#include "sagent/sys/spool.h"

static bool print(const Buf *content, Error *err)
{
    return fd_write(STDOUT_FILENO, content->data, content->len) || fail_errno(err, "cannot write the output");
}

static void trim_newline(const ClipboardJob *job, Buf *content)
{
    if (job->trim_newline && content->len > 0 && content->data[content->len - 1] == '\n')
        content->data[--content->len] = '\0';
}

static bool refuse_type(const char *type, Error *err)
{
    return fail(err, "cannot carry %s\nthe sandbox's clipboard holds text and PNG images", type);
}

static bool list(Error *err)
{
    StrVec targets = {0};
    Buf lines = {0};
    if (!clipboard_targets(&targets, err))
        return false;
    EACH (target, &targets)
        buf_printf(&lines, "%s\n", *target);
    return print(&lines, err);
}

static bool paste(const ClipboardJob *job, Error *err)
{
    const char *verb = clipboard_verb_for(job->type ? job->type : TYPE_TEXT);
    Buf content = {0};
    if (!verb)
        return refuse_type(job->type, err);
    if (!clipboard_ask(verb, &content, err) &&
        !(job->any_type && !job->type && clipboard_ask(VERB_PASTE_PNG, &content, NULL)))
        return false;
    trim_newline(job, &content);
    if (job->add_newline && !buf_is_png(&content))
        buf_putc(&content, '\n');
    return print(&content, err);
}

static bool read_input(const ClipboardJob *job, Buf *content, Error *err)
{
    *content = buf_of(strings_join(job->words.items, " "));
    EACH (file, &job->files) {
        Buf part = {0};
        if (!file_read(*file, SPOOL_LIMIT - content->len, &part, err))
            return false;
        buf_add(content, part.data, part.len);
    }
    if (job->words.len > 0 || job->files.len > 0 || fd_read(STDIN_FILENO, SPOOL_LIMIT, content))
        return true;
    return errno == EFBIG ? fail(err, "a transfer is limited to 64 MiB")
                          : fail_errno(err, "cannot read the input");
}

static bool copy(const ClipboardJob *job, const Buf *input, Error *err)
{
    Buf content = {0};
    if (job->type && str_eq(clipboard_verb_for(job->type), VERB_PASTE_PNG) && !buf_is_png(input))
        return fail(err, "the input is not a PNG image");
    if (job->type && !clipboard_verb_for(job->type) && !str_starts(job->type, "text/"))
        return refuse_type(job->type, err);
    if (job->action == DO_APPEND && !clipboard_ask(VERB_PASTE_TEXT, &content, NULL))
        content = (Buf){0}; /* drop the host's reason for refusing */
    buf_add(&content, input->data, input->len);
    trim_newline(job, &content);
    return clipboard_send(&content, err) && (!job->echo || print(input, err));
}

static bool perform(const char *name, const ClipboardJob *job, Error *err)
{
    Buf text = {0};
    switch (job->action) {
    case DO_HELP:
        buf_printf(&text, "%s\n", clipboard_usage(name));
        return print(&text, err);
    case DO_LIST:
        return list(err);
    case DO_PASTE:
        return paste(job, err);
    case DO_CLEAR:
        return clipboard_send(&text, err);
    case DO_GUESS: /* an agent's commands have no terminal, so empty input must not wipe the clipboard */
        if (!isatty(STDIN_FILENO) && !read_input(job, &text, err))
            return false;
        return text.len > 0 ? copy(job, &text, err) : paste(job, err);
    default:
        return read_input(job, &text, err) && copy(job, &text, err);
    }
}

/* report_name is the name by which the tool was called. */
int guest_clipboard(const char *const *args)
{
    StrVec argv = {0};
    ClipboardJob job = {0};
    Error err = {0};
    vec_push(&argv, report_name());
    vec_extend(&argv, args);
    const bool understood = clipboard_parse(&argv, &job, &err);
    if (understood && perform(report_name(), &job, &err))
        return 0;
    report_error(&err);
    return understood ? EXIT_CHECK_FAILED : EXIT_USAGE;
}
