/* Taking back some of a run's steps and keeping the rest. Each unbroken series of them is undone in turn, the
 * latest first, on the tree as the plan has left it so far. */
#include <stddef.h>
#include <string.h>

#include "steps.h"

static const size_t lists[] = {
    offsetof(Undo, maybe_moved), offsetof(Undo, refs),        offsetof(Undo, of_others), offsetof(Undo, left),
    offsetof(Undo, conflicts),   offsetof(Undo, not_covered), offsetof(Undo, blocked)};

static StrVec *list_in(Undo *undo, size_t i)
{
    return (StrVec *)(void *)((char *)undo + lists[i]);
}

/* There may be a thousand series, so what lasts from one to the next is kept as text. */
typedef struct {
    Buf tree;
    Buf said[COUNT(lists)];
} Progress;

static Manifest tree_so_far(const Progress *progress)
{
    Buf text = buf_of("");
    Manifest manifest;
    buf_add(&text, progress->tree.data, progress->tree.len);
    manifest_parse(&text, &manifest);
    return manifest;
}

static bool undo_series(Store *store, const Tree *tree, UndoInput in, const Steps *steps, size_t first,
                        size_t end, Progress *progress)
{
    POOL_SCOPE;
    const Manifest before = steps_state(in.before, steps, first), after = steps_state(in.before, steps, end),
                   now = tree_so_far(progress);
    TextTools tools;
    if (!text_tools_open(store, &tools, NULL))
        return false;
    Undo undo =
        undo_prepare(store, tree,
                     (UndoInput){&before, &after, &now, in.only, first == 0 ? in.unsettled : (StrVec){0},
                                 .text = &tools, .on_disk = in.now});
    const Manifest result = manifest_apply(&now, &undo.changes);
    const Buf text = manifest_print(&result, PRINT_WITH_STAMPS);
    progress->tree.len = 0;
    buf_add(&progress->tree, text.data, text.len);
    for (size_t i = 0; i < COUNT(lists); i++)
        EACH (line, list_in(&undo, i))
            buf_add(&progress->said[i], *line, strlen(*line) + 1);
    return text_tools_close(&tools, NULL);
}

bool undo_prepare_steps(Store *store, const Tree *tree, UndoInput in, const Steps *steps, size_t first,
                        size_t end, bool of_anyone, Undo *undo, Error *err)
{
    Progress progress = {manifest_print(in.now, PRINT_WITH_STAMPS), {{0}}};
    EACH_IN_ARRAY (said, progress.said)
        *said = buf_of("");
    while (end > first) {
        size_t start = end;
        bool has_step = false;
        for (; start > first &&
               (of_anyone || steps->items[start - 1].by != STEP_BY_OTHER || !steps->items[start - 1].number);
             start--)
            has_step |= steps->items[start - 1].number != 0;
        if (has_step && !undo_series(store, tree, in, steps, start, end, &progress))
            return fail(err, "the steps cannot be merged in %s\nfree some disk space", store->folder);
        end = start > first ? start - 1 : first;
    }
    const Manifest result = tree_so_far(&progress);
    *undo = (Undo){.changes = manifest_compare(in.now, &result)};
    for (size_t i = 0; i < COUNT(lists); i++) {
        const StrVec lines = buf_split_nul(&progress.said[i]);
        EACH (line, &lines)
            vec_push_once(list_in(undo, i), *line);
    }
    return true;
}
