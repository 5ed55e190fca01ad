/* The commands by which a user's hooks send a desktop notification. The host shows it. */
#include <regex.h>
#include <string.h>
#include <unistd.h>

#include "../guest.h"
#include "sagent/sys/report.h"
#include "sagent/sys/spool.h"

enum { ANSWER_MS = 10000 };

static int notify(const char *title, const char *text)
{
    const Buf body = buf_of(strf("%s\n%s", str_replace(title ? title : "", "\n", " "), text ? text : ""));
    Buf answer = {0};
    Error err = {0};
    if (spool_ask(SANDBOX_SPOOL, VERB_NOTIFY, &body, ANSWER_MS, &answer, &err))
        return 0;
    report_error(&err);
    return EXIT_CHECK_FAILED;
}

int guest_notify_send(const char *const *args)
{
    static const char *const with_value[] = {
        "-u", "--urgency", "-t", "--expire-time", "-a", "--app-name", "-i", "--icon",     "-c", "--category",
        "-h", "--hint",    "-r", "--replace-id",  "-A", "--action",   "-n", "--app-icon", NULL};
    StrVec texts = {0};
    for (bool takes_options = true; *args; args++) {
        if (!takes_options || **args != '-')
            vec_push(&texts, *args);
        else if (strings_have(with_value, *args) && args[1])
            args++;
        else
            takes_options = !str_eq(*args, "--");
    }
    if (texts.len > 0)
        return notify(texts.items[0], texts.items[1]);
    report_notice("usage: notify-send [OPTION...] TITLE [TEXT]");
    return EXIT_USAGE;
}

static const char *value_after(const char *const *args, const char *option)
{
    for (; *args && args[1]; args++)
        if (str_eq(*args, option))
            return args[1];
    return NULL;
}

static const char *all_input(void)
{
    Buf input = {0};
    if (!isatty(STDIN_FILENO))
        fd_read(STDIN_FILENO, MIB, &input);
    return buf_text(&input);
}

int guest_terminal_notifier(const char *const *args)
{
    const char *message = value_after(args, "-message"), *subtitle = value_after(args, "-subtitle");
    message = message ? message : all_input();
    return notify(value_after(args, "-title"), subtitle ? strf("%s: %s", subtitle, message) : message);
}

/* The string in AppleScript's quotes after these words, or NULL. */
static const char *string_after(const char *script, const char *words)
{
    regex_t pattern;
    regmatch_t groups[2];
    if (regcomp(&pattern, strf("%s[ \t]+\"(([^\"\\\\]|\\\\.)*)\"", words), REG_EXTENDED | REG_ICASE) != 0)
        return NULL;
    const bool matches = regexec(&pattern, script, COUNT(groups), groups, 0) == 0;
    regfree(&pattern);
    Buf text = buf_of("");
    for (regoff_t at = groups[1].rm_so; matches && at < groups[1].rm_eo; at++) {
        const bool is_escaped = script[at] == '\\';
        at += is_escaped;
        buf_putc(&text, *(is_escaped && strchr("nrt", script[at]) ? " " : &script[at]));
    }
    return matches ? text.data : NULL;
}

/* No script is run, here or on the host. */
int guest_osascript(const char *const *args)
{
    const char *script = value_after(args, "-e") ? strings_join(args, "\n") : all_input();
    const char *text = string_after(script, "display notification");
    if (text)
        return notify(string_after(script, "title"), text);
    report_notice("in the sandbox, this only does `display notification \"TEXT\" with title \"TITLE\"`");
    return EXIT_CHECK_FAILED;
}
