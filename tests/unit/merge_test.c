/* Planning the merge of a copy's files. */
#include "manifests.h"
#include "sagent/copies/copies.h"
#include "unit.h"

/* Contents that start with "bin" cannot be merged, and those that start with "x" conflict. */
static TextOutcome join_texts(void *context, const Entry *base, const Entry *ours, const Entry *theirs,
                              Entry *result)
{
    (void)context, (void)base;
    result->content = strf("%s+%s", ours->content, theirs->content);
    return str_starts(ours->content, "bin") ? TEXT_UNMERGEABLE
           : *ours->content == 'x'          ? TEXT_CONFLICT
                                            : TEXT_MERGED;
}

typedef struct {
    const char *base, *theirs, *ours, *result;
    size_t conflicts, withheld, not_covered;
} MergeCase;

static void check_merge(const MergeCase *row)
{
    const Manifest base = manifest_of(row->base), theirs = manifest_of(row->theirs),
                   ours = manifest_of(row->ours);
    const Merge merge =
        merge_plan(&(MergeInput){"c", "/copy", &base, &theirs, &ours, .git_reads = words_of("tools/hooks"),
                                 .outward_links = words_of("out"), .merge_text = join_texts});
    const Manifest result = manifest_apply(&ours, &merge.changes);
    assert_text(strf("%s (%zu %zu %zu)", words_for(&result), merge.conflicts.len, merge.withheld.len,
                     merge.not_covered.len),
                strf("%s (%zu %zu %zu)", row->result, row->conflicts, row->withheld, row->not_covered));
}

TEST(a_merge_takes_the_copys_changes_and_loses_none_of_ours)
{
    static const MergeCase cases[] = {
        {"a=1 b=1", "a=2 c=1", "a=1 b=1 d=1", "a=2 c=1 d=1", 0, 0, 0},
        {"a=1", "a=2", "a=3", "a=3+2", 0, 0, 0},
        {"a=1", "a=2", "a=x", "a=x+2", 1, 0, 0},
        {"a=1", "a=2", "a=2", "a=2", 0, 0, 0},
        {"a=1", "a=2", "a=bin", "a=bin a.sagent-c=2", 1, 0, 0},
        {"a=1", "a=2", "a=bin a.sagent-c=old", "a=bin a.sagent-c=old a.sagent-c-2=2", 1, 0, 0},
        {"a=1", "", "a=3", "a=3", 1, 0, 0},
        {"a=1", "a=2", "", "a.sagent-c=2", 1, 0, 0},
        {"d/ d/f=1", "", "d/ d/f=1 d/mine=1", "d/ d/mine=1", 0, 0, 0},
        {"d/ d/f=1", "d=2", "d/ d/f=1 d/mine=1", "d/ d/mine=1 d.sagent-c=2", 1, 0, 0},
        {"d/", "d/ d/e/ d/e/f=1", "", "d/ d/e/ d/e/f=1", 0, 0, 0},
        {"d/", "d/ d/e/ d/e/f=1", "d->x", "d->x d.sagent-c/ d.sagent-c/e/ d.sagent-c/e/f=1", 1, 0, 0},
        {"d=1", "d/ d/f=1", "d=1", "d/ d/f=1", 0, 0, 0},
    };
    EACH_IN_ARRAY (row, cases)
        check_merge(row);
}

TEST(a_merge_leaves_alone_what_is_not_held_or_not_safe)
{
    static const MergeCase cases[] = {
        {"a=1", "a=2", "a!t1", "a!t a.sagent-c=2", 1, 0, 0},
        {"a=1", "a!t1", "a=1", "a=1", 0, 0, 1},
        {"d/ d/f=1", "d!u1", "d/ d/f=1", "d/ d/f=1", 0, 0, 1},
        {"", "modules!r", "", "", 0, 0, 0},
        {"", "tools/ tools/hooks/ tools/hooks/h=1 out->x in->x", "", "in->x tools/", 0, 2, 0},
        {"", "tools->x", "", "", 0, 1, 0},
        {"", "b/ b/config=1 b/HEAD=1", "b/ b/objects/", "b/ b/objects/", 0, 2, 0},
        {".git/", ".git/ .git/config=1", ".git/", ".git/", 0, 0, 0},
    };
    EACH_IN_ARRAY (row, cases)
        check_merge(row);
}
