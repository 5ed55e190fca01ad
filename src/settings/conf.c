/* inih finds the key in each line. It cuts long lines and sections, joins indented lines and knows no
 * quotes, so it is fed only the start of a line, and the value is taken from the whole one. */
#include "conf.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

#define LONGEST_LINE (64 * KIB)
#define LARGEST_FILE MIB
#define BLANKS " \t"

static const char not_shell[] = "shell code is not run: the file is data\n"
                                "write KEY = VALUE lines; for one agent, put them under [sclaude] or [scodex]";

typedef struct {
    const char *next, *end;
    Conf conf;
    Section section;
    const char *text;  /* the current line, without its ending */
    const char *start; /* where inih's view of it begins */
} Reader;

static bool only_comment(const char *rest)
{
    rest += strspn(rest, BLANKS);
    return !*rest || *rest == '#' || *rest == ';';
}

/* Returns what follows the closing quote, or NULL. */
static const char *read_quoted(const char *text, const char **value)
{
    Buf unquoted = {0};
    const char quote = *text++;
    for (; *text && *text != quote; text++) {
        if (quote == '"' && text[0] == '\\' && text[1] && strchr("\"\\$`", text[1]))
            text++;
        buf_putc(&unquoted, *text);
    }
    *value = buf_text(&unquoted);
    return *text ? text + 1 : NULL;
}

static const char *read_bare(const char *text, const char **value)
{
    const char *end = text;
    while (*end && !(strchr(BLANKS, end[-1]) && (*end == '#' || *end == ';')))
        end++;
    *value = str_trim(str_copy(text, (size_t)(end - text)));
    return text + strlen(*value);
}

static bool read_value(ConfLine *line, const char *text, const char *value)
{
    const bool quoted = *value == '"' || *value == '\'';
    const char *rest = quoted ? read_quoted(value, &line->value) : read_bare(value, &line->value);
    line->value_start = (size_t)(value - text);
    line->value_end = strlen(text);
    if (!rest)
        return fail(&line->problem, "%s: the quote is not closed\nclose it on the same line",
                    text_excerpt(line->key));
    if (!only_comment(rest))
        return fail(&line->problem,
                    "%s: there is text after the closing quote\nput one pair of quotes around the whole value",
                    text_excerpt(line->key));
    line->value_end = (size_t)(rest - text);
    if (!quoted && str_ends(line->value, "\\"))
        return fail(&line->problem, "%s: a value cannot continue on the next line\njoin the lines",
                    text_excerpt(line->key));
    if (*value != '\'' && (strstr(line->value, "$(") || strchr(line->value, '`')) && !strchr(value, '\\'))
        return fail(&line->problem, "%s", not_shell);
    return true;
}

static bool read_project(const char *path, Section *section, Error *err)
{
    const char *rest = *path == '"' || *path == '\'' ? read_quoted(path, &path) : "";
    if (!rest || *rest)
        return fail(err, "the quotes are not around the whole path\nwrite [project PATH] or [project 'PATH']");
    section->project = path_tidy(path_expand_home(path, place_home()));
    return section->project[0] == '/' ||
           fail(err, "the project \"%s\" is not an absolute path\nwrite [project /path] or [project ~/path]",
                text_excerpt(path));
}

/* The first bracket after any quoted path that ends the line: a path or a comment may hold others. */
static const char *closing_bracket(const char *text)
{
    const char *path = text + 1 + strspn(text + 1, BLANKS), *unquoted = NULL;
    path += strspn(path, LETTERS);
    path += strspn(path, BLANKS);
    const char *rest = *path == '"' || *path == '\'' ? read_quoted(path, &unquoted) : NULL;
    const char *close = strchr(rest ? rest : text, ']');
    while (close && !only_comment(close + 1))
        close = strchr(close + 1, ']');
    return close;
}

static bool read_section(const char *text, Section *section, Error *err)
{
    const char *close = closing_bracket(text);
    if (strpbrk(text, "&|=") && (!close || !strstr(str_lower(text), "project")) && strchr(text, '$'))
        return fail(err, "%s", not_shell);
    if (!close)
        return fail(err, "the section's name does not end with ]\nput it alone on its line, such as [sclaude]");
    const char *name = str_trim(str_copy(text + 1, (size_t)(close - text - 1)));
    const char *word = str_lower(str_before(name, BLANKS));
    if (str_eq(word, "project"))
        return read_project(str_trim(name + strlen(word)), section, err);
    if (agent_has_section(settings_agents_folder(), str_lower(name))) {
        section->agent = str_lower(name);
        return true;
    }
    StrVec names = {0};
    EACH (agent, agents_built_in())
        vec_push(&names, agent->section);
    const char *listed = strings_join(names.items, "], [");
    vec_push(&names, "project");
    const char *near = text_nearest(word, names.items);
    return fail(err, "unknown section [%s]\n%s", text_excerpt(name),
                near ? strf("did you mean [%s]?", str_eq(near, "project") ? "project PATH" : near)
                     : strf("use [%s], the name of an agent of your own, or [project PATH]", listed));
}

/* Returns the part of the line that inih should look at, which is "" unless it may be an entry. */
static const char *classify(Reader *reader, ConfLine *line, size_t len)
{
    const char *text = reader->text + strspn(reader->text, BLANKS);
    const char *word = str_before(text, BLANKS);
    if (len > LONGEST_LINE) {
        error_set(&line->problem,
                  "the line is longer than 64 KiB\nspread a long list over several lines with the same key");
    } else if (strlen(reader->text) != len) {
        error_set(&line->problem, "the line has a NUL byte\nsave the file as plain UTF-8 text");
    } else if (*text == '[') {
        line->kind = LINE_SECTION;
        reader->section = (Section){0};
        reader->section.unknown = !read_section(text, &reader->section, &line->problem);
    } else if (strings_have(STRINGS("if", "case", "for", "source", ".", "eval", "unset", "set", "test"),
                            word)) {
        error_set(&line->problem, "%s", not_shell);
    } else if (!only_comment(text)) {
        /* This stands unless inih finds an entry. */
        error_set(&line->problem,
                  "this is not a KEY = VALUE line\ngive the key a value, or start a comment with #");
        return str_eq(word, "export") ? text + strlen(word) + strspn(text + strlen(word), BLANKS) : text;
    }
    return "";
}

/* Text copied from a web page has no-break spaces. Around the key and the value, each byte of one
 * becomes a blank, so that positions in the line hold; inside a value they may be part of a name. */
static const char *with_plain_blanks(char *text)
{
    bool separated = false;
    for (char *c = text; *c && *c != '['; c++) {
        if (str_starts(c, NO_BREAK_SPACE))
            memset(c, ' ', strlen(NO_BREAK_SPACE));
        if (separated && !strchr(BLANKS, *c))
            break;
        separated |= *c == '=' || *c == ':';
    }
    for (char *c = text + strlen(text); c > text; c--) {
        if (str_starts(c - 1, NO_BREAK_SPACE))
            memset(c - 1, ' ', strlen(NO_BREAK_SPACE));
        else if (!strchr(BLANKS "\xa0", c[-1]))
            break;
    }
    return text;
}

static char *next_line(char *buffer, int size, void *context)
{
    Reader *reader = context;
    if (reader->next == reader->end)
        return NULL;
    const char *begin = reader->next, *stop = begin;
    while (stop < reader->end && *stop != '\n' && *stop != '\r')
        stop++;
    reader->next = stop + (stop == reader->end ? 0 : str_starts(stop, "\r\n") ? 2 : 1);
    ConfLine line = {0};
    buf_add(&line.raw, begin, (size_t)(reader->next - begin));
    reader->text = with_plain_blanks(str_copy(begin, (size_t)(stop - begin)));
    reader->start = classify(reader, &line, (size_t)(stop - begin));
    line.section = reader->section;
    PUSH(&reader->conf.lines, line);
    snprintf(buffer, (size_t)size, "%.*s\n", size / 2, reader->start);
    return buffer;
}

static int on_entry(void *context, const char *section, const char *name, const char *value)
{
    (void)section, (void)value;
    Reader *reader = context;
    const char *separator = strpbrk(reader->start, "=:");
    if (!separator || !name)
        return 1;
    ConfLine *line = &reader->conf.lines.items[reader->conf.lines.len - 1];
    line->kind = LINE_ENTRY;
    line->key = strf("%s", name);
    line->problem = (Error){0};
    read_value(line, reader->text, separator + 1 + strspn(separator + 1, BLANKS));
    return 1;
}

Conf conf_parse(const Buf *content)
{
    Reader reader = {.next = buf_text(content), .end = buf_text(content) + content->len};
    reader.conf.has_bom = str_starts(reader.next, UTF8_BOM);
    reader.next += reader.conf.has_bom ? strlen(UTF8_BOM) : 0;
    ini_parse_stream(next_line, &reader, on_entry, &reader);
    return reader.conf;
}

static bool is_utf16(const Buf *content)
{
    const char *text = buf_text(content);
    return str_starts(text, "\xff\xfe") || str_starts(text, "\xfe\xff") ||
           (content->len >= 4 && ((!text[1] && !text[3]) || (!text[0] && !text[2])));
}

bool conf_read(const char *path, Conf *conf, Error *err)
{
    const char *shown = path_shown(path, place_home());
    Buf content = {0};
    if (!file_read(path, LARGEST_FILE, &content, err)) {
        if (errno == EFBIG)
            return fail(err, "%s: the file is larger than 1 MiB\ncheck that this is the settings file", shown);
        if (errno == EISDIR)
            return fail(err, "%s: this is a folder\nthe settings are a file, such as %s", shown,
                        path_join(shown, "sagent.conf"));
        if (errno != ENOENT)
            return false;
    }
    if (is_utf16(&content))
        return fail(err, "%s:1: the file is UTF-16\nsave it as UTF-8", shown);
    *conf = conf_parse(&content);
    return true;
}

const char *conf_quote(const char *value)
{
    if (!strpbrk(value, "#;'\"`$") && !str_ends(value, "\\") && str_eq(value, str_trim(value)) &&
        !strstr(value, NO_BREAK_SPACE))
        return value;
    if (!strchr(value, '\''))
        return strf("'%s'", value);
    EACH_STRING (special, STRINGS("\\", "\"", "$", "`"))
        value = str_replace(value, *special, strf("\\%s", *special));
    return strf("\"%s\"", value);
}

bool section_covers(const Section *section, const char *workspace, bool exact)
{
    if (!section->project || !workspace)
        return false;
    const ResolvedPath project = path_resolve(section->project);
    /* The agent could have planted such a link, to borrow another folder's settings. */
    EACH (link, &project.links)
        if (path_within(*link, workspace))
            return false;
    return exact ? str_eq(workspace, project.physical) : path_within(workspace, project.physical);
}
