/* Writing a first .sagent.conf. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common.h"
#include "sagent/base/text.h"
#include "sagent/settings/project_conf.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

/* O_EXCL replaces nothing and follows no symlink. */
static bool create(const Buf *text, Error *err)
{
    AUTO_FD file = open(PROJECT_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno == EEXIST)
        return fail(err, "there is a " PROJECT_FILE " here already\nedit it, or move it away to start again");
    if (file >= 0 && fd_write(file, text->data, text->len))
        return true;
    error_set_errno(err, "cannot write " PROJECT_FILE);
    if (file >= 0)
        unlink(PROJECT_FILE);
    return false;
}

int command_init(const Invocation *call)
{
    (void)call;
    Draft draft = {0};
    Error err = {0};
    const char *folder = place_working();
    if (!folder)
        error_set(&err, "the current folder no longer exists\nchange to the project's folder");
    if (err.cause || !draft_folder(&draft, folder, &err))
        return exit_with(EXIT_USAGE, &err);
    const Buf text = draft_text(&draft);
    if (!create(&text, &err))
        return exit_with(EXIT_REFUSED, &err);
    fputs(buf_text(&text), stdout);
    fflush(stdout);
    if (draft.left_out.len > 0)
        report_notice("not carried over:\n%s", strings_join(draft.left_out.items, "\n"));
    EACH (advice, &draft.advice)
        report_notice("%s", *advice);
    report_notice("wrote " PROJECT_FILE "%s\nit takes effect once you approve it with `sagent trust`",
                  draft.sources.len ? strf(" from %s", strings_join(draft.sources.items, ", "))
                                    : ", with no settings yet");
    return 0;
}
