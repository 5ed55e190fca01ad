/* What the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka and sagent both have a macro of this name. cmocka's own macros need its meaning. */
#undef fail
#include "sagent/sys/file.h"
#undef fail
#define fail() _fail(__FILE__, __LINE__)

/* A test lists itself, so none can be written and then left out of the run. */
#define TEST(name)                                             \
    static void name(void **state);                            \
    __attribute__((constructor)) static void list_##name(void) \
    {                                                          \
        list_test(#name, name);                                \
    }                                                          \
    static void name(void **state __attribute__((unused)))
void list_test(const char *name, CMUnitTestFunction run);

#define assert_has(text, part) check_has(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_has(text, part, false, __FILE__, __LINE__)
void check_has(const char *text, const char *part, bool wanted, const char *file, int line);

/* For table rows: a failure shows the strings, and so which row it was. NULL equals only NULL. */
#define assert_text(got, expected) assert_string_equal(or_null(got), or_null(expected))
const char *or_null(const char *text);

/* The cause and the fix together; "" when nothing failed. */
const char *said(const Error *err);

const char *joined(const StrVec *words);
StrVec words_of(const char *text);

/* A new, empty folder under HOME, which the test runner removes. */
const char *scratch_folder(void);
void put_file(const char *path, const char *text);
