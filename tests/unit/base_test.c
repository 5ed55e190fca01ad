#include "unit.h"

#include <string.h>

#include "sagent/base/hash.h"
#include "sagent/base/json.h"
#include "sagent/base/path.h"
#include "sagent/base/pattern.h"
#include "sagent/base/text.h"

typedef const char *const Pair[2];
typedef const char *const Triple[3];

TEST(escaping_disarms_controls_and_keeps_text)
{
    static Pair rows[] = {
        {"Téléchargements 写真 😀", "Téléchargements 写真 😀"},
        {"\033[2J\r\n\x7f", "\\x1b[2J\\x0d\\x0a\\x7f"},
        {"\xc2\x9b", "\\xc2\\x9b"},                                     /* the one-character CSI */
        {"\xe2\x80\xae\xe2\x80\xac", "\\xe2\\x80\\xae\\xe2\\x80\\xac"}, /* right-to-left override */
        {"\xc0\xaf", "\\xc0\\xaf"},                                     /* overlong */
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},                            /* a surrogate */
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"},                   /* past Unicode */
        {"cut \xe5\x86", "cut \\xe5\\x86"},
    };
    EACH_IN_ARRAY (row, rows)
        assert_text(text_escape((*row)[0]), (*row)[1]);
    const char *excerpt = text_excerpt(strf("%05000d", 0));
    assert_true(strlen(excerpt) < 200 && str_ends(excerpt, "..."));
}

TEST(shell_quoting_stays_on_one_line)
{
    static Pair rows[] = {
        {"--a=b,c:/d", "--a=b,c:/d"},   {"", "''"},         {"a b", "'a b'"},
        {"it's", "'it'\\''s'"},         {"$(x)", "'$(x)'"}, {"~", "'~'"},
        {"a\n'\\", "$'a\\x0a\\'\\\\'"},
    };
    EACH_IN_ARRAY (row, rows)
        assert_text(shell_quote((*row)[0]), (*row)[1]);
}

TEST(suggestions_are_near_or_absent)
{
    Pair rows[] = {{"stauts", "status"}, {"DOCTOR", "doctor"}, {"docter", "doctor"},
                   {"run", NULL},        {"", NULL},           {strf("%0100d", 0), NULL}};
    EACH_IN_ARRAY (row, rows)
        assert_text(text_nearest((*row)[0], STRINGS("status", "doctor", "reset")), (*row)[1]);
}

TEST(amounts_read_well)
{
    assert_text(text_bytes(1023), "1023 B");
    assert_text(text_bytes(512 << 20), "512 MiB");
    assert_text(text_bytes((int64_t)3 << 29), "1.5 GiB");
    assert_text(text_count(1, "sandbox"), "1 sandbox");
    assert_text(text_count(2, "sandbox"), "2 sandboxes");
}

TEST(numbers_are_digits_within_a_bound)
{
    int64_t number = 0;
    assert_true(str_to_number("0100", 100, &number));
    assert_int_equal(number, 100);
    EACH_STRING (text, STRINGS("", "101", "-1", "+1", " 1", "1x", "0x1", "18446744073709551617"))
        assert_false(str_to_number(*text, 100, &number));
}

TEST(containment_goes_by_whole_names)
{
    static Triple rows[] = {{"/a/b/c", "/a", "b/c"}, {"/a", "/a", ""},    {"/a", "/", "a"},
                            {"/", "/", ""},          {"/ab", "/a", NULL}, {"/a", "/a/b", NULL}};
    EACH_IN_ARRAY (row, rows)
        assert_text(path_below((*row)[0], (*row)[1]), (*row)[2]);
    assert_true(path_stays_inside("a/..b/c"));
    EACH_STRING (path, STRINGS("", "/a", "..", "a/../../b"))
        assert_false(path_stays_inside(*path));
}

TEST(paths_are_tidied_and_only_home_is_expanded)
{
    static Pair rows[] = {{"//a/./b//", "/a/b"},
                          {"/a/../b", "/a/../b"},
                          {"/", "/"},
                          {"~", "/h"},
                          {"~/x/", "/h/x"},
                          {"$HOME/x", "/h/x"},
                          {"${HOME}/x", "/h/x"},
                          {"~bob/x", "~bob/x"},
                          {"$HOMES/x", "$HOMES/x"},
                          {"/a/~/$HOME", "/a/~/$HOME"}};
    EACH_IN_ARRAY (row, rows)
        assert_text(path_tidy(path_expand_home((*row)[0], "/h")), (*row)[1]);
    assert_text(path_shown("/h/a\n", "/h"), "~/a\\x0a");
    assert_text(path_shown("/h2", "/h"), "/h2");
    assert_text(path_parent("/a"), "/");
    assert_text(path_join("/", "a"), "/a");
}

TEST(json_lookups_are_exact)
{
    const Json *json = json_parse("{\"a\": {\"big\": 68719476736, \"huge\": 1e300, \"text\": \"7\"}}");
    assert_int_equal(json_number(json, "a.big", -1), (int64_t)64 << 30);
    EACH_STRING (path, STRINGS("a.huge", "a.text", "A.big", "a.big.deeper", "b"))
        assert_true(json_number(json, *path, -1) == -1);
    assert_null(json_parse("{} trailing"));
}

TEST(errors_gain_context_and_keep_their_fix)
{
    Error err = {0};
    error_set(&err, "cause %d\nfix\nmore", 1);
    error_prefix(&err, "file:%d", 7);
    assert_text(err.cause, "file:7: cause 1");
    assert_text(err.fix, "fix\nmore");
}

TEST(the_hash_is_sha256)
{
    assert_text(hash_bytes("abc", 3), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_text(hash_short("abc"), "ba7816bf8f01");
}

static bool selects(const char *glob, const char *path)
{
    const StrVec lines = str_split(glob, "\n");
    const Patterns patterns = patterns_of(&lines);
    return patterns_match(&patterns, path, false) != NULL;
}

TEST(double_stars_match_as_in_git_however_many_there_are)
{
    static Pair matching[] = {{"**/b", "b"},
                              {"a/**/b", "a/b"},
                              {"a/**/b/c", "a/b/x/b/c"},
                              {"a/**", "a/b/c"},
                              {"**/a/**/b/**/c/**/d", "a/x/b/c/x/d"}},
                others[] = {{"a/**", "a"}, {"a/**/b", "a/b/c"}, {"a/*/b", "a/x/y/b"}, {"a/**/b", "x/a/b"}};
    EACH_IN_ARRAY (row, matching)
        assert_true(selects((*row)[0], (*row)[1]));
    EACH_IN_ARRAY (row, others)
        assert_false(selects((*row)[0], (*row)[1]));
    Buf glob = {0}, path = {0};
    for (int i = 0; i < 100; i++) {
        buf_puts(&glob, "**/a/");
        buf_puts(&path, "a/a/");
    }
    assert_true(selects(strf("%sb", glob.data), strf("%sb", path.data)));
    assert_false(selects(strf("%sb", glob.data), strf("%sc", path.data)));
}
