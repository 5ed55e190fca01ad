/* Remarks that are true at every launch, and so are printed only the first time. `status` always has them. */
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "session.h"

static const char *mark_of(const char *subject, const char *line)
{
    return place_state(path_join("said-1", hash_short(strf("%s\n%s", subject, line))));
}

bool once_was_said(const char *subject, const char *line)
{
    return file_exists(mark_of(subject, line));
}

void once_report(const char *subject, const StrVec *lines, const StrVec *except)
{
    EACH (line, lines)
        if (!strings_have(except->items, *line) && !once_was_said(subject, *line))
            report_notice("%s", *line);
}

void once_remember(const char *subject, const StrVec *lines)
{
    EACH (line, lines)
        file_ensure(mark_of(subject, *line), *line, NULL);
}
