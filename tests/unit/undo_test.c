/* Planning an undo, choosing what a checkpoint leaves out, and the one function that replaces a path. */
#include <errno.h>
#include <fcntl.h>

#include "manifests.h"
#include "sagent/base/path.h"
#include "sagent/checkpoint/rewrite.h"
#include "unit.h"

typedef struct {
    const char *before, *after, *now, *only;
    const char *result, *said;
} UndoCase;

static void note(StrVec *all, const char *label, const StrVec *paths)
{
    EACH (path, paths)
        vec_push(all, strf("%s:%s", label, str_before(*path, " ,:")));
}

static void check_undo(const UndoCase *row)
{
    const Manifest before = manifest_of(row->before), after = manifest_of(row->after);
    const Manifest now = row->now ? manifest_of(row->now) : after;
    const StrVec only = str_split(row->only ? row->only : "", " ");
    const Changes by_run = manifest_compare(&before, &after);
    const UndoInput in = {&before, &after, &now, only,
                          .units = units_find(NULL, VERSIONS(&before, &after, &now), &by_run)};
    const Undo undo = undo_plan(&in, &(Undo){0});
    const Manifest result = manifest_apply(&now, &undo.changes), wanted = manifest_of(row->result);
    StrVec told = {0};
    note(&told, "overwritten", &undo.overwritten);
    note(&told, "kept", &undo.kept);
    note(&told, "moved", &undo.maybe_moved);
    note(&told, "left", &undo.left);
    note(&told, "uncovered", &undo.not_covered);
    note(&told, "blocked", &undo.blocked);
    assert_text(words_for(&result), words_for(&wanted));
    assert_text(strings_join(told.items, " "), row->said);
}

TEST(undo_takes_back_the_runs_paths_and_no_others)
{
    static const UndoCase cases[] = {
        {"a=1 b=1", "a=2 c=1", NULL, NULL, "a=1 b=1", ""},
        {"a=1 b=1", "a=2 b=1", "a=3 b=3 c=3", NULL, "a=1 b=3 c=3", "overwritten:a kept:b kept:c"},
        {"d/ d/f=1", "d->x", NULL, NULL, "d/ d/f=1", ""},
        {"", "d/ d/f=1", "d/ d/f=1 d/mine=1", NULL, "d/ d/mine=1", "kept:d/mine"},
        {"d=1", "d/", "d/ d/mine=1", NULL, "d/ d/mine=1", "kept:d/mine blocked:d"},
        {"d/ d/e/ d/e/f=1 g=1", "", NULL, "d/e/f", "d/ d/e/ d/e/f=1", ""},
        {"d/ d/f=1", "d/", "", NULL, "d/ d/f=1", ""},
        {"d/ d/f=1", "d/", "d=mine", NULL, "d=mine", "kept:d blocked:d/f"},
    };
    EACH_IN_ARRAY (row, cases)
        check_undo(row);
}

TEST(undo_never_plans_to_remove_what_the_store_lacks)
{
    static const UndoCase cases[] = {
        {"db=1", "db=2", "db!t5", NULL, "db!t", "blocked:db"},
        {"", "db=2", "db!t5", NULL, "db!t", "blocked:db"},
        {"big!t1", "big!t2", NULL, NULL, "big!t", "uncovered:big"},
        {"big!t1", "", NULL, NULL, "", "uncovered:big"},
        {"big!t1 a=1", "b=1 part=2", NULL, NULL, "a=1 part=2", "moved:part uncovered:big"},
        {"big!t1", "part=2", NULL, "part", "", "uncovered:big"},
        {"", "d/ d/f=1 d/modules!r", NULL, NULL, "d/ d/modules!r", "uncovered:d/modules"},
        {"", "old!x", "old/ old/f=1", NULL, "old/ old/f=1", "uncovered:old"},
        {"shut!u1", "shut/ shut/f=1", NULL, NULL, "shut/ shut/f=1", "uncovered:shut"},
        {"d/ d/f=1", "d!u1", NULL, NULL, "d!u", "blocked:d blocked:d/f"},
    };
    EACH_IN_ARRAY (row, cases)
        check_undo(row);
}

#define STORE "s/ s/CURRENT=1 s/LOCK=1 "

TEST(undo_takes_a_unit_back_whole_or_not_at_all)
{
    static const UndoCase cases[] = {
        {"db=1 db-wal=1*9", "db=2", NULL, "db-wal", "db=1 db-wal=1", ""},
        {"db=1 db-wal=1*9 f=1", "db=1 db-wal=2*9 f=2", "db=3 f=2", NULL, "db=3 f=1", "left:db"},
        {"db=1 db-wal=1*9", "db=1 db-wal=2*9", "", NULL, "db=1 db-wal=1", ""},
        {"db=1", "db=2", "db=2 db-shm=1*9 db-wal=0", NULL, "db=1", ""},
        {"db!t1 db-wal=1*9", "db!t1 db-wal=2*9", NULL, NULL, "db!t db-wal=2", "left:db"},
        {"big!t1", "db=1 db-wal=1*9", NULL, NULL, "db=1 db-wal=1", "moved:db uncovered:big"},
        {STORE "s/a=1", STORE "s/b=1", STORE "s/b=1 s/c=1", NULL, STORE "s/b=1 s/c=1", "left:s"},
        {STORE "s/a=1", STORE "s/b=1", NULL, "s/b", STORE "s/a=1", ""},
        {"/branch/refs/heads/m=1", "/branch/refs/heads/m=2 /branch/refs/heads/n=2", NULL, NULL,
         "/branch/refs/heads/m=1 /branch/refs/heads/n=2", ""},
        {"/branch/refs/heads/m=1", "/branch/refs/heads/m=2", "/branch/refs/heads/m=3", NULL,
         "/branch/refs/heads/m=3", "left:refs/heads/m"},
    };
    EACH_IN_ARRAY (row, cases)
        check_undo(row);
}

TEST(a_cut_leaves_out_the_largest_items_and_no_more)
{
    static const struct {
        const char *base, *tree, *result;
    } cases[] = {
        {NULL, "a=1*500000 b=1*400000", "a=1 b=1"},
        {NULL, "a=1*700000 b=1*400000 c=1*9", "a!t b=1 c=1"},
        {NULL, "d/ d/a=1*2000000 d/b=1*9", "d/ d/a!t d/b=1"},
        {NULL, "a=1*9223372036854775807 b=1*9223372036854775807 c=1", "a!t b!t c=1"},
        {NULL, "a=1*700000 d/ d/dist/ d/dist/b=1*400000", "a=1 d/ d/dist/ d/dist/b!t"},
        {"a=1*900000", "a=1*950000 b=1*900000", "a=1 b=1"},
        {"a=1*9 d/", "a=1*2000000 d/ d/b=1*2000000 d/c=1", "a!t d/ d/b!t d/c=1"},
    };
    EACH_IN_ARRAY (row, cases) {
        Manifest tree = manifest_of(row->tree);
        const Manifest base = manifest_of(row->base ? row->base : "");
        manifest_fit_limit(&tree, row->base ? &base : NULL, 1000000);
        assert_text(words_for(&tree), row->result);
    }
}

TEST(a_folder_of_many_small_files_is_cut_as_one_and_before_source_code)
{
    Buf words = buf_of("photos/ src/");
    for (int i = 0; i < 200; i++)
        buf_printf(&words, " photos/%d=1*4000 src/%d=1*1000", i, i);
    Manifest tree = manifest_of(words.data);
    manifest_fit_limit(&tree, NULL, 1000000);
    assert_true(entry_is(manifest_find(&tree, "photos"), ENTRY_TOO_LARGE));
    assert_int_equal(tree.len, 202);
}

TEST(a_path_is_replaced_only_if_its_content_is_held)
{
    const char *folder = scratch_folder(), *file = path_join(folder, "file"), *kept = path_join(folder, "kept");
    AUTO_FD fd = folder_open(folder);
    put_file(file, "saved since");
    put_file(kept, "as planned");
    put_file(path_join(folder, "full/in"), "");
    put_file(path_join(folder, "staged"), "new");
    assert_false(path_replace(fd, "file", held_in_file(kept), &(Replacement){.name = "staged"}));
    assert_int_equal(errno, EEXIST);
    assert_false(path_replace(fd, "file", (Held){0}, &(Replacement){0}));
    assert_false(path_replace(fd, "full", (Held){0}, &(Replacement){0}));
    assert_text(file_text(file), "saved since");
    assert_false(file_exists(path_join(folder, "staged")));

    put_file(kept, "saved since");
    assert_true(path_replace(fd, "file", held_in_file(kept), &(Replacement){0}));
    assert_false(file_exists(file));
}
