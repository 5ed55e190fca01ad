#include "unit.h"

#include <poll.h>

#include "sagent/base/path.h"
#include "sagent/sys/child.h"
#include "sagent/sys/os.h"

enum { SOON_MS = 8000 }; /* generous for a busy computer, and well short of the children's sleeps */

TEST(streams_stay_apart_and_the_error_quotes_the_last_words)
{
    Error err = {0};
    Child child = child_of("sh", "-c", "echo out; printf 'warning\\nreason\\033\\n' >&2; exit 3");
    assert_false(child_run(&child, &err));
    assert_int_equal(child.status, 3);
    assert_text(buf_text(&child.out), "out\n");
    assert_text(err.cause, "sh: reason\\x1b");
}

TEST(a_signal_becomes_128_plus_its_number)
{
    Child child = child_of("sh", "-c", "kill -9 $$");
    assert_false(child_run(&child, NULL));
    assert_int_equal(child.status, 137);
}

TEST(input_larger_than_a_pipe_comes_back_whole)
{
    Child child = child_of("cat");
    child.timeout_ms = SOON_MS;
    for (size_t i = 0; i < MIB; i++)
        buf_putc(&child.input, (char)(i % 251));
    assert_true(child_run(&child, NULL));
    assert_true(buf_equal(&child.input, &child.out));
}

TEST(the_deadline_ends_a_stubborn_child)
{
    Error err = {0};
    Child child = child_of("sh", "-c", "trap '' TERM; sleep 20");
    child.timeout_ms = 200;
    const int64_t started = clock_ms();
    assert_false(child_run(&child, &err));
    assert_int_equal(child.end, CHILD_TIMED_OUT);
    assert_has(err.cause, "did not answer within 0.2 s");
    assert_in_range(clock_ms() - started, 190, SOON_MS);
}

TEST(the_deadline_also_ends_what_the_child_started)
{
    Child child = child_of("sh", "-c", "(sleep 1; touch survived) & wait");
    child.folder = scratch_folder();
    child.timeout_ms = 100;
    assert_false(child_run(&child, NULL));
    assert_int_equal(child.end, CHILD_TIMED_OUT);
    poll(NULL, 0, 1500);
    assert_false(file_exists(path_join(child.folder, "survived")));
}

TEST(a_daemon_that_holds_the_pipes_does_not_hold_us)
{
    Child child = child_of("sh", "-c", "sleep 10 & echo done");
    const int64_t started = clock_ms();
    assert_true(child_run(&child, NULL));
    assert_text(buf_text(&child.out), "done\n");
    assert_in_range(clock_ms() - started, 0, SOON_MS);
}

TEST(a_flood_is_cut_off_on_either_stream)
{
    EACH_STRING (script, STRINGS("exec yes", "exec yes >&2")) {
        Child child = child_of("sh", "-c", *script);
        child.output_limit = 100 * KIB;
        assert_false(child_run(&child, NULL));
        assert_int_equal(child.end, CHILD_FLOODED);
        assert_in_range(child.out.len + child.err.len, 100 * KIB, 300 * KIB);
    }
}

TEST(variables_are_set_and_removed)
{
    Child child = child_of("sh", "-c", "echo \"$ADDED ${HOME-gone}\"");
    vec_add(&child.env, "ADDED=a=b", "HOME");
    assert_true(child_run(&child, NULL));
    assert_text(buf_text(&child.out), "a=b gone\n");
}

TEST(a_missing_program_is_named)
{
    Error err = {0};
    Child child = child_of("no-such-program");
    assert_false(child_run(&child, &err));
    assert_has(err.cause, "no-such-program");
}
