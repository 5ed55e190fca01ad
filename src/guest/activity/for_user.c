/* Lines that the user must see, although the agent's interface covers the terminal. */
#include <fcntl.h>
#include <regex.h>
#include <string.h>
#include <unistd.h>

#include "../guest.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/base/url.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "sagent/sys/spool.h"

enum { LINK_WAIT_MS = 90000 };

/* A terminal pastes a dragged file's path in quotes, with its spaces escaped, or as a URL. */
#define DRAGGED_FILE                                                                                                \
    "(^|[[:space:]\"']|file://)((/Users|/home|/root|/var|/private|/tmp|/Volumes|/media|/mnt|/run/user|~)/[^\"'\n]*" \
    "\\.(png|jpe?g|gif|webp|heic|pdf))([^[:alnum:]]|$)"

void show_to_user(const char *text)
{
    const char *line = strf("sagent: %s\n", text_escape(text));
    file_append(SANDBOX_WARNINGS, line, strlen(line));
}

/* The pattern runs on to the line's last picture, so this keeps the first. */
static const char *first_picture(const regex_t *pattern, const char *text)
{
    regmatch_t groups[3];
    if (regexec(pattern, text, COUNT(groups), groups, 0) != 0)
        return NULL;
    const char *path = str_copy(text + groups[2].rm_so, (size_t)(groups[2].rm_eo - groups[2].rm_so));
    const char *shorter = first_picture(pattern, str_copy(path, strlen(path) - 1));
    return shorter ? shorter : path;
}

void name_dragged_file(const char *prompt)
{
    regex_t pattern;
    if (regcomp(&pattern, DRAGGED_FILE, REG_EXTENDED | REG_ICASE) != 0)
        return;
    const char *written = first_picture(&pattern, str_copy(prompt, strnlen(prompt, 8 * KIB)));
    regfree(&pattern);
    const char *path = path_expand_home(str_replace(written ? written : "/", "\\", ""), env_or("HOME", ""));
    const char *drop = file_text(SANDBOX_PRIVATE "/" DROP_FILE), *here = place_working();
    if (!file_exists(path) && !file_exists(url_decode(path)) && !(here && path_within(path, here)))
        show_to_user(strf(
            "%s is not in the sandbox. To hand it over, put it in %s, or copy the picture and press Ctrl+V.",
            path_name(path), *drop ? drop : "the project"));
}

static void show_link(const char *url, const char *why_not_opened)
{
    AUTO_FD terminal = open("/dev/tty", O_WRONLY | O_NOCTTY | O_CLOEXEC);
    const char *link = strf("\r\nOpen: \033]8;;%s\033\\%s\033]8;;\033\\\r\n", url, url);
    if (terminal >= 0 && fd_write(terminal, link, strlen(link)))
        return;
    fprintf(stderr, "Open: %s\nThe user is shown this link. It was not opened: %s.\n", url, why_not_opened);
    show_to_user(strf("a link for you: %s (%s)", url, why_not_opened));
}

int guest_open_link(const char *const *args)
{
    const Buf url = buf_of(text_escape(args[0] ? args[0] : ""));
    const char *comes_back = strstr(url.data, "redirect_uri=");
    Buf answer = {0};
    Error err = {0};
    /* A sign-in that comes back to the sandbox's loopback cannot finish. Failing makes the agent ask for a
     * code. */
    if (url.len == 0 ||
        (comes_back &&
         host_is_loopback(url_parse(url_decode(str_before(strchr(comes_back, '=') + 1, "&"))).host)))
        return EXIT_CHECK_FAILED;
    const bool is_answered = spool_ask(SANDBOX_SPOOL, VERB_LINK, &url, LINK_WAIT_MS, &answer, &err);
    if (!is_answered || answer.len > 0)
        show_link(url.data, is_answered ? answer.data : err.cause);
    return 0;
}
