/* What SAGENT_HIDE and SAGENT_PROTECT match, on both kinds of file system. */
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/guard/guard.h"
#include "world.h"

static bool disk_ignores_case;

/* Replaces libc's, so that the answer does not depend on the disk that the tests run on. */
int faccessat(int folder, const char *name, int mode, int flags)
{
    (void)mode, (void)flags;
    const FolderEntries entries = folder_entries(folder);
    EACH (entry, &entries)
        if ((disk_ignores_case ? strcasecmp : strcmp)(entry->name, name) == 0)
            return 0;
    return -1;
}

static World world_with(const char *files, const char *hide, const char *protect)
{
    World world = world_new();
    const char *top = path_resolve(scratch_folder()).physical;
    const StrVec names = words_of(files);
    EACH (name, &names)
        put_file(path_join(top, *name), "");
    world.facts.workspace = a_folder(top);
    world_set(&world, SET_HIDE, hide);
    world_set(&world, SET_PROTECT, protect);
    guard_find_matches(&world.settings, &world.facts);
    return world;
}

static const char *paths_of(const Matches *matches)
{
    StrVec paths = {0};
    EACH (match, matches)
        vec_push(&paths, match->path);
    vec_sort(&paths);
    return joined(&paths);
}

TEST(patterns_ignore_case_where_the_file_system_does)
{
    static const char *const rows[][4] = {
        /* files, patterns, and the matches where case counts and where it does not */
        {".ENV .Env.Example a/.env", ".env*, !.env.example", "a/.env", ".ENV a/.env"},
        {"Config/1 Data/x", "config/1, data/", "", "Config/1 Data"},
        {"1/2/KEY", "**/key", "", "1/2/KEY"},
    };
    EACH_IN_ARRAY (row, rows) {
        for (int ignores = 0; ignores <= 1; ignores++) {
            disk_ignores_case = ignores;
            const World world = world_with((*row)[0], (*row)[1], (*row)[1]);
            assert_text(paths_of(&world.facts.hidden), (*row)[2 + ignores]);
            assert_text(paths_of(&world.facts.protected_paths), (*row)[2 + ignores]);
        }
    }
}

TEST(two_spellings_side_by_side_show_that_case_counts)
{
    disk_ignores_case = false;
    const World world = world_with("key KEY", "key", "");
    assert_false(world.facts.ignores_case);
}

TEST(the_user_is_told_that_another_spelling_may_get_past_a_mount)
{
    for (int ignores = 0; ignores <= 1; ignores++) {
        World world = world_new();
        world.facts.ignores_case = ignores;
        assert_text(world_plan(&world), "");
        assert_text(joined(&world.plan.warnings), "");
        PUSH(&world.facts.protected_paths, (Match){.path = "data"});
        assert_text(world_plan(&world), "");
        assert_int_equal(strstr(joined(&world.plan.warnings), "another spelling") != NULL, ignores);
    }
}

TEST(a_new_copy_needs_no_mask_and_no_warning)
{
    World world = world_new();
    world.facts.ignores_case = true;
    PUSH(&world.facts.hidden, (Match){.path = ".env"});
    assert_text(world_plan(&world), "");
    assert_has(joined(&world.plan.warnings), "use --copy");
    world.facts.copy_is_new = true;
    assert_text(world_plan(&world), "");
    assert_text(joined(&world.plan.warnings), "");
    assert_null(mount_at(&world, "/home/me/project/.env"));
}

TEST(a_folder_is_hidden_even_when_a_link_leads_to_something_in_it)
{
    World world = world_new();
    PUSH(&world.facts.hidden, (Match){.path = "secrets/key"});
    PUSH(&world.facts.hidden, (Match){.path = "secrets", .is_folder = true});
    assert_text(world_plan(&world), "");
    assert_text(mount_at(&world, "/home/me/project/secrets")->purpose, "hidden");
    assert_null(mount_at(&world, "/home/me/project/secrets/key"));
}
