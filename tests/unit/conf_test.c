/* The settings file's syntax. */
#include "unit.h"

#include "../../src/settings/conf.h"

/* Each entry as <KEY|VALUE>, and each bad line as its number and cause. */
static const char *read_back(const char *text)
{
    const Buf content = buf_of(text);
    const Conf conf = conf_parse(&content);
    Buf seen = {0};
    EACH (line, &conf.lines) {
        if (line->problem.cause)
            buf_printf(&seen, "%td: %s", line - conf.lines.items + 1, said(&line->problem));
        else if (line->kind == LINE_ENTRY)
            buf_printf(&seen, "<%s|%s>", line->key, line->value);
    }
    return buf_text(&seen);
}

TEST(lines_are_read_as_people_write_them)
{
    static const char *const rows[][2] = {
        {"A=1", "<A|1>"},
        {"A: 1\n", "<A|1>"},
        {"\tA\t=\t1\t\n    B = 2\n", "<A|1><B|2>"},
        {UTF8_BOM "A = 1\r\nB = 2\rC = 3", "<A|1><B|2><C|3>"},
        {"# A=1\n ; B=2\n\n", ""},
        {"A = 1 # note\nB = 2 ; note\nC = x#y;z", "<A|1><B|2><C|x#y;z>"},
        {"A =\nB = # note", "<A|><B|>"},
        {"\u00a0A\u00a0=\u00a0x\u00a0à\u00a0 \u00a0", "<A|x\u00a0à>"},
        {"A = x=y:z", "<A|x=y:z>"},
        {"export A=\"a \\\"b\\\" ; c\" # note", "<A|a \"b\" ; c>"},
        {"A='$(b) `c` # d'", "<A|$(b) `c` # d>"},
    };
    EACH_IN_ARRAY (row, rows)
        assert_text(read_back((*row)[0]), (*row)[1]);
}

TEST(bad_lines_have_a_number_and_a_cause)
{
    static const char *const rows[][2] = {
        {"A=1\n\nwords", "3: this is not a KEY = VALUE line"},
        {"A=1,\n  2", "2: this is not a KEY = VALUE line"},
        {"A=1, \\\n", "1: A: a value cannot continue"},
        {"A='open", "1: A: the quote is not closed"},
        {"A='a' b", "1: A: there is text after"},
        {"A=$(nproc)", "1: shell code is not run"},
        {"A=\"`nproc`\"", "1: shell code is not run"},
        {"source other", "1: shell code is not run"},
        {"[ \"$NAME\" = scodex ] && A=0", "1: shell code is not run"},
        {"[sclaude", "1: the section's name does not end"},
        {"[sclaude] A=1", "1: the section's name does not end"},
        {"[codex]", "did you mean [scodex]"},
        {"[project src]", "not an absolute path"},
        {"[project \"$HOME\"/src]", "not around the whole path"},
        {"[project]", "not an absolute path"},
    };
    EACH_IN_ARRAY (row, rows)
        assert_has(read_back((*row)[0]), (*row)[1]);
}

/* inih would cut each of these, and read the rest as a line of its own. */
TEST(long_lines_are_never_cut)
{
    for (int width = 40; width < 420; width++) {
        const char *filler = strf("%0*d", width, 0);
        assert_text(read_back(strf("#%sA=0\nB=%s\n", filler, filler)), strf("<B|%s>", filler));
        const Buf section = buf_of(strf("[project /%s]", filler));
        assert_text(conf_parse(&section).lines.items[0].section.project, strf("/%s", filler));
    }
}

TEST(a_nul_byte_hides_nothing)
{
    Buf content = {0};
    buf_add(&content, "A=1\0B=2\n", 8);
    assert_has(conf_parse(&content).lines.items[0].problem.cause, "NUL");
}

TEST(quoted_values_read_back_the_same)
{
    EACH_STRING (value, STRINGS("plain", "a # b", "a ; b", "it's", "\"a\"", "'$(a)' \"`b`\" \\", "a\\", "a\\,b",
                                "\u00a0a"))
        assert_text(read_back(strf("A = %s", conf_quote(*value))), strf("<A|%s>", *value));
}
