#include "sagent/base/error.h"

#include <errno.h>
#include <string.h>

#include "sagent/base/str.h"

void error_set(Error *err, const char *format, ...)
{
    if (!err)
        return;
    va_list args;
    va_start(args, format);
    const char *text = vstrf(format, args);
    va_end(args);
    const char *newline = strchr(text, '\n');
    *err = (Error){.cause = str_before(text, "\n"), .fix = newline && newline[1] ? newline + 1 : NULL};
}

static const char *fix_for(int code)
{
    switch (code) {
    case ENOSPC:
    case EDQUOT:
        return "free some disk space";
    case EACCES:
    case EPERM:
        return "check the owner and permissions of that path";
    case EROFS:
        return "make that file system writable";
    default:
        return NULL;
    }
}

void error_set_errno(Error *err, const char *format, ...)
{
    if (!err)
        return;
    const int code = errno;
    va_list args;
    va_start(args, format);
    *err = (Error){.cause = strf("%s: %s", vstrf(format, args), strerror(code)), .fix = fix_for(code)};
    va_end(args);
    errno = code;
}

void error_prefix(Error *err, const char *format, ...)
{
    if (!err)
        return;
    va_list args;
    va_start(args, format);
    err->cause = strf("%s: %s", vstrf(format, args), err->cause);
    va_end(args);
}

const char *error_text(const Error *err)
{
    return strf("%s\n%s", err->cause, err->fix ? err->fix : "");
}
