/* The user's own Dockerfile lines. The builder parses them; this finds what it would explain badly, and what
 * would spoil the lines around them. */
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *const *const instructions =
    STRINGS("ADD", "ARG", "CMD", "COPY", "ENTRYPOINT", "ENV", "EXPOSE", "HEALTHCHECK", "LABEL", "MAINTAINER",
            "ONBUILD", "RUN", "SHELL", "STOPSIGNAL", "USER", "VOLUME", "WORKDIR");

/* An image, a here-document, an address, or a variable that may hold one. */
static bool has_outside_source(const char *instruction)
{
    EACH_STRING (sign, STRINGS("--from=", "<<", "://", "git@", "$"))
        if (strstr(instruction, *sign))
            return true;
    return false;
}

static bool check_instruction(const char *instruction, Error *err)
{
    const char *written = str_before(instruction, " \t"), *word = str_upper(written);
    if (str_eq(word, "FROM"))
        return fail(err, "FROM would replace the sandbox's image\n"
                         "remove that line: the others go on top of the image");
    if (strings_have(STRINGS("ADD", "COPY"), word) && !has_outside_source(instruction))
        return fail(err,
                    "%s has nothing to copy, because the build cannot see the project's files\n"
                    "use them in SAGENT_SETUP, which runs in the project",
                    word);
    return strings_have(instructions, word) ||
           fail(err, "\"%s\" is not a Dockerfile instruction\nput RUN before a command", text_excerpt(written));
}

typedef struct {
    const char *rest; /* ends in a line break, unless it is empty */
    int number;       /* of the line last taken */
} Reader;

static const char *take_line(Reader *reader)
{
    const char *line = str_before(reader->rest, "\n");
    reader->rest += strlen(line) + 1;
    reader->number++;
    return str_trim(line);
}

/* The next line that is neither blank nor a comment, or NULL. */
static const char *take_code(Reader *reader)
{
    while (*reader->rest) {
        const char *line = take_line(reader);
        if (*line && *line != '#')
            return line;
    }
    return NULL;
}

/* A << that no later line ends is something else, such as a shift. */
static void skip_here_documents(Reader *reader, const char *instruction)
{
    for (const char *mark = instruction; (mark = strstr(mark, "<<"));) {
        mark += strspn(mark, "<-'\" ");
        const char *end = str_before(mark, " \t'\"<>|;&");
        for (Reader ahead = *reader; *end && *ahead.rest;) {
            if (str_eq(take_line(&ahead), end)) {
                *reader = ahead;
                break;
            }
        }
    }
}

static bool check_lines(const char *shown, Reader reader, Error *err)
{
    for (const char *line; (line = take_code(&reader));) {
        const int number = reader.number;
        Buf instruction = {0};
        for (; line && str_ends(line, "\\"); line = take_code(&reader))
            buf_printf(&instruction, "%.*s ", (int)strlen(line) - 1, line);
        if (!line)
            return fail(err, "%s ends in a backslash\nfinish its last instruction", shown);
        buf_puts(&instruction, line);
        if (!check_instruction(instruction.data, err))
            return fail_within(err, "%s:%d", shown, number);
        skip_here_documents(&reader, instruction.data);
    }
    return true;
}

static const char *with_plain_ends(const Buf *content)
{
    const char *text = buf_text(content);
    text += str_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    text = str_replace(str_replace(text, "\r\n", "\n"), "\r", "\n");
    return str_ends(text, "\n") ? text : strf("%s\n", text);
}

bool user_lines_check(const char *path, const Buf *content, Error *err)
{
    const char *shown = path_shown(path, place_home());
    if (strlen(buf_text(content)) != content->len)
        return fail(err, "%s is not plain text\nsave it as UTF-8", shown);
    return check_lines(shown, (Reader){.rest = with_plain_ends(content)}, err);
}

bool user_lines_read(const char *path, const char **lines, Error *err)
{
    Buf content = {0};
    if (!file_read_physical(path_resolve(path).physical, MIB, &content)) {
        error_set_errno(err, "cannot read %s", path_shown(path, place_home()));
        err->fix = "point it at a file of Dockerfile lines, or unset it";
        return false;
    }
    if (!user_lines_check(path, &content, err))
        return false;
    const char *text = with_plain_ends(&content);
    *lines = take_code(&(Reader){.rest = text}) ? text : "";
    return true;
}
