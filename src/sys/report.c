#include "sagent/sys/report.h"

#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "sagent/base/text.h"
#include "sagent/sys/os.h"

static const char *program = "sagent";
static char warnings[4096]; /* outside the pool, since any scope may warn */

void report_set_name(const char *name)
{
    program = name;
}

const char *report_name(void)
{
    return program;
}

const char *styled(FILE *stream, Style style, const char *text)
{
    const bool plain =
        env_or("NO_COLOR", NULL) || str_eq(env_or("TERM", "dumb"), "dumb") || !isatty(fileno(stream));
    return plain ? text : strf("\033[%dm%s\033[0m", (int)style, text);
}

static void say(const char *label, const char *text)
{
    /* While the engine holds the terminal in raw mode, a newline alone does not return the cursor. */
    struct termios mode;
    const char *newline = tcgetattr(STDERR_FILENO, &mode) == 0 && !(mode.c_oflag & OPOST) ? "\r\n" : "\n";
    const StrVec lines = str_split(text, "\n");
    Buf message = {0};
    EACH (line, &lines)
        buf_printf(&message, "%s%s%s", line == lines.items ? strf("%s: %s", program, label) : "  ",
                   text_escape(*line), newline);
    fflush(stdout);
    fputs(buf_text(&message), stderr);
}

void report_notice(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("", vstrf(format, args));
    va_end(args);
}

void report_warning(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = vstrf(format, args);
    va_end(args);
    say(styled(stderr, STYLE_YELLOW, "warning: "), text);
    const char *line = strf("%s: warning: %s\n", program, text_escape(str_replace(text, "\n", "; ")));
    const size_t used = strlen(warnings);
    if (!strstr(warnings, line) && used + strlen(line) < sizeof warnings)
        memcpy(warnings + used, line, strlen(line) + 1);
}

const char *report_warnings(void)
{
    return warnings;
}

void report_error(const Error *err)
{
    report_notice("%s", error_text(err));
}

void report_problem(const char *consequence, const Error *err)
{
    report_warning("%s: %s", consequence, error_text(err));
}

bool report_debugging(void)
{
    return str_eq(env_or("SAGENT_DEBUG", ""), "1");
}

void report_debug(const char *format, ...)
{
    if (!report_debugging())
        return;
    va_list args;
    va_start(args, format);
    say("debug: ", vstrf(format, args));
    va_end(args);
}

bool report_assumes_yes(void)
{
    return str_eq(env_or("SAGENT_ASSUME_YES", ""), "1");
}

bool report_confirm(const char *question, Error *err)
{
    if (report_assumes_yes())
        return true;
    if (!isatty(STDIN_FILENO))
        return fail(err, "this needs a confirmation, and there is no terminal to ask on\n"
                         "set SAGENT_ASSUME_YES=1 to go ahead without one");
    fflush(stdout);
    fprintf(stderr, "%s [y/N] ", question);
    char answer[32];
    const bool yes =
        fgets(answer, sizeof answer, stdin) && strings_have(STRINGS("y", "yes"), str_lower(str_trim(answer)));
    return yes || fail(err, "nothing was changed");
}
