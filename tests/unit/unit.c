#include "unit.h"

#include <string.h>

#include "sagent/agents/agents.h"
#include "sagent/base/path.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

static LIST_OF(struct CMUnitTest) tests;

void list_test(const char *name, CMUnitTestFunction run)
{
    PUSH(&tests, (struct CMUnitTest){.name = name, .test_func = run});
}

int main(void)
{
    agents_start();
    return _cmocka_run_group_tests("unit", tests.items, tests.len, NULL, NULL) != 0;
}

void check_has(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(or_null(text), part) != NULL) != wanted)
        _assert_true(false, strf("\"%s\" should %s \"%s\"", or_null(text), wanted ? "hold" : "not hold", part),
                     file, line);
}

const char *or_null(const char *text)
{
    return text ? text : "(NULL)";
}

const char *said(const Error *err)
{
    return err->cause ? strf("%s\n%s", err->cause, err->fix ? err->fix : "") : "";
}

const char *joined(const StrVec *words)
{
    return strings_join(words->items, " ");
}

StrVec words_of(const char *text)
{
    return str_split(text, " ");
}

const char *scratch_folder(void)
{
    const char *folder = path_resolve(place_cache(strf("test-%s", random_hex(8)))).physical;
    assert_true(folder_make(folder, NULL));
    return folder;
}

void put_file(const char *path, const char *text)
{
    const Buf content = buf_of(text);
    assert_true(file_write(path, &content, 0600, NULL));
}
