/* Files, and the spool, in folders where the agent may have planted anything. */
#include "unit.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/sys/spool.h"

static void put_link(const char *target, const char *folder, const char *name)
{
    assert_int_equal(symlink(target, path_join(folder, name)), 0);
}

static const char *secret_file(void)
{
    const char *path = path_join(scratch_folder(), "secret");
    put_file(path, "secret");
    return path;
}

TEST(removing_a_tree_follows_no_symlink)
{
    const char *tree = scratch_folder(), *secret = secret_file();
    put_file(path_join(tree, "locked/inner/file"), "");
    put_link(path_parent(secret), tree, "folder-link");
    put_link(secret, tree, "locked/file-link");
    assert_int_equal(chmod(path_join(tree, "locked/inner"), 0500), 0);
    assert_int_equal(chmod(path_join(tree, "locked"), 0), 0);
    assert_true(tree_remove(tree));
    assert_false(file_exists(tree));
    assert_text(file_text(secret), "secret");
    assert_true(tree_remove(tree));
}

TEST(resolving_reports_each_link_and_survives_a_loop)
{
    const char *top = scratch_folder();
    assert_true(folder_make(path_join(top, "real/deep"), NULL));
    put_link("real/deep", top, "near");
    put_link(path_join(top, "near"), top, "far");
    put_link("loop", top, "loop");

    const ResolvedPath path = path_resolve(path_join(top, "far/.."));
    assert_text(path.physical, path_join(top, "real"));
    assert_text(joined(&path.links), strf("%s/far %s/near", top, top));
    assert_true(path.is_folder);

    const ResolvedPath missing = path_resolve(path_join(top, "near/new"));
    assert_text(missing.physical, path_join(top, "real/deep/new"));
    assert_false(missing.exists);
    assert_false(path_resolve(path_join(top, "loop")).exists);
}

TEST(a_lock_lasts_as_long_as_its_descriptor)
{
    const char *path = path_join(scratch_folder(), "lock");
    int fd = file_open(path, O_RDWR, NULL);
    assert_true(lock_try(fd));
    assert_true(lock_is_held(path));
    fd_close(&fd);
    assert_false(lock_is_held(path));
}

TEST(a_request_is_taken_once_and_whole)
{
    const char *folder = scratch_folder();
    AUTO_FD spool = folder_open(folder);
    Buf body = {0};
    buf_add(&body, "a\0b", 3);
    assert_true(spool_tell(folder, "ready", &body));
    const StrVec names = folder_list(folder);
    assert_int_equal(names.len, 1);

    SpoolRequest request = {0};
    assert_true(spool_take(spool, names.items[0], &request));
    assert_text(request.verb, "ready");
    assert_true(buf_equal(&request.body, &body));
    assert_false(spool_take(spool, names.items[0], &request));
}

TEST(hostile_requests_are_neither_read_nor_waited_for)
{
    const char *folder = scratch_folder(), *secret = secret_file();
    AUTO_FD spool = folder_open(folder);
    put_link(secret, folder, "link.1.ask");
    assert_int_equal(mkfifo(path_join(folder, "fifo.1.ask"), 0600), 0);
    assert_true(folder_make(path_join(folder, "folder.1.ask"), NULL));
    EACH_STRING (name, STRINGS("huge.1.ask", "noid.ask", "a.b.c.ask", "\033.1.ask", strf("%070d.1.ask", 0)))
        put_file(path_join(folder, *name), "x");
    assert_int_equal(truncate(path_join(folder, "huge.1.ask"), (off_t)SPOOL_LIMIT + 1), 0);

    const StrVec names = folder_list(folder);
    assert_int_equal(names.len, 8);
    alarm(20); /* a blocked read would otherwise hang the suite */
    EACH (name, &names) {
        SpoolRequest request = {0};
        assert_false(spool_take(spool, *name, &request));
        assert_int_equal(request.body.len, 0);
    }
    alarm(0);
    assert_has(file_text(path_join(folder, "huge.1.no")), "64 MiB");
    assert_text(file_text(secret), "secret");
}

TEST(an_answer_replaces_a_planted_link_instead_of_following_it)
{
    const char *folder = scratch_folder(), *secret = secret_file();
    AUTO_FD spool = folder_open(folder);
    const Buf answer = buf_of("answer");
    put_link(secret, folder, "verb.1.ok");
    spool_answer(spool, &(SpoolRequest){.stem = "verb.1"}, &answer);
    assert_text(file_text(secret), "secret");
    assert_text(file_text(path_join(folder, "verb.1.ok")), "answer");
}

TEST(an_unanswered_request_times_out_and_is_withdrawn)
{
    const char *folder = scratch_folder();
    Buf answer = {0};
    Error err = {0};
    assert_false(spool_ask(folder, "verb", &(Buf){0}, 30, &answer, &err));
    assert_has(err.cause, "did not answer");
    assert_false(folder_has_entries(folder));
}
