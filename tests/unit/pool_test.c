#include "unit.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sagent/base/path.h"

/* AddressSanitizer fails this if the scope frees a block that an outer list has moved to. */
TEST(a_list_that_grows_inside_a_scope_outlives_it)
{
    StrVec outer = {0};
    vec_push(&outer, "first");
    for (int i = 0; i < 1000; i++) {
        POOL_SCOPE;
        assert_int_equal(strlen(strf("%0100d", i)), 100);
        vec_push(&outer, "more");
    }
    assert_int_equal(outer.len, 1001);
    assert_text(outer.items[0], "first");
    assert_null(outer.items[outer.len]);
}

static size_t keep_a_string(bool safely)
{
    Buf copy = buf_of("");
    const char *kept = NULL;
    {
        POOL_SCOPE;
        kept = strf("%d", 1234);
        buf_puts(&copy, kept);
    }
    return strlen(safely ? copy.data : kept);
}

static size_t grow_a_list(bool safely)
{
    LIST_OF(size_t) list = {0};
    if (safely)
        LIST_RESERVE(&list);
    {
        POOL_SCOPE;
        PUSH(&list, 4);
    }
    return list.items[0];
}

static size_t grow_a_buffer(bool safely)
{
    Buf buf = safely ? buf_of("") : (Buf){0};
    {
        POOL_SCOPE;
        buf_puts(&buf, "1234");
    }
    return strlen(buf.data);
}

typedef size_t Use(bool safely);
static Use *const uses[] = {keep_a_string, grow_a_list, grow_a_buffer};

TEST(what_follows_the_scope_rule_outlives_the_scope)
{
    EACH_IN_ARRAY (use, uses)
        assert_int_equal((*use)(true), 4);
}

/* gcc and clang each have their own way to tell. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
TEST(the_sanitizer_stops_each_breach_of_the_scope_rule)
{
    EACH_IN_ARRAY (use, uses) {
        const char *report = path_join(scratch_folder(), "report");
        const pid_t pid = fork();
        if (pid == 0) {
            dup2(file_open(report, O_WRONLY, NULL), STDERR_FILENO);
            _exit((*use)(false) != 4);
        }
        int status = 0;
        assert_int_equal(waitpid(pid, &status, 0), pid);
        assert_has(file_text(report), "heap-use-after-free");
        assert_int_not_equal(status, 0);
    }
}
#endif
