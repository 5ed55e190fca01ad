/* The user's own Dockerfile lines. The builder parses them; this finds what would spoil the lines around them.
 */
#include <string.h>

#include "internal.h"
#include "sagent/file.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *const *const instructions =
    STRINGS("ADD", "ARG", "CMD", "COPY", "ENTRYPOINT", "ENV", "EXPOSE", "HEALTHCHECK", "LABEL", "MAINTAINER",
            "ONBUILD", "RUN", "SHELL", "STOPSIGNAL", "USER", "VOLUME", "WORKDIR");

static bool check_instruction(const char *line, Error *err)
{
    const char *word = str_before(line, " \t\\");
    if (str_eq(str_upper(word), "FROM"))
        return fail(err, "FROM would replace the sandbox's image\n"
                         "remove that line: the others go on top of the image");
    return strings_have(instructions, str_upper(word)) ||
           fail(err, "\"%s\" is not a Dockerfile instruction\nput RUN before a command", text_excerpt(word));
}

/* `any` tells whether there is more than comments. */
static bool check_lines(const char *shown, const char *text, bool *any, Error *err)
{
    bool continues = false;
    for (int number = 1; *text; number++, text = strchr(text, '\n') + 1) {
        const char *line = str_trim(str_before(text, "\n"));
        if (!*line || *line == '#')
            continue;
        if (!continues && !check_instruction(line, err))
            return fail_within(err, "%s:%d", shown, number);
        *any = true;
        if (strstr(line, "<<")) /* only the builder knows where a here-document ends */
            return true;
        continues = str_ends(line, "\\");
    }
    return !continues || fail(err, "%s ends in a backslash\nfinish its last instruction", shown);
}

bool user_lines_read(const char *path, const char **lines, Error *err)
{
    const char *shown = path_shown(path, place_home());
    Buf content = {0};
    if (!file_read_physical(path_resolve(path).physical, MIB, &content)) {
        error_set_errno(err, "cannot read %s", shown);
        err->fix = "point it at a file of Dockerfile lines, or unset it";
        return false;
    }
    const char *text = buf_text(&content);
    if (strlen(text) != content.len)
        return fail(err, "%s is not plain text\nsave it as UTF-8", shown);
    text += str_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    text = str_replace(str_replace(text, "\r\n", "\n"), "\r", "\n");
    text = str_ends(text, "\n") ? text : strf("%s\n", text);
    bool any = false;
    if (!check_lines(shown, text, &any, err))
        return false;
    *lines = any ? text : "";
    return true;
}
