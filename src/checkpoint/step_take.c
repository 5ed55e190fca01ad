/* Taking a step. A tool call waits for it, so it starts no git in the usual case. */
#include <string.h>

#include "sagent/base/path.h"
#include "steps.h"

enum { MOST_STEPS = 2000, ROOM_PER_LIMIT = 2, BYTES_PER_ENTRY = 128 };

typedef struct {
    Manifest manifest; /* without what steps do not look at */
    int64_t number, count, bytes;
} State;

static int64_t list_size(const Store *store, int64_t run)
{
    struct stat info;
    return stat(steps_path(store, run), &info) == 0 ? info.st_size : 0;
}

/* The first line has the size that the list had, which tells if a crash came between the two writes. */
static void save_state(const Store *store, int64_t run, const State *state)
{
    Buf text = buf_of(strf("%lld %lld %lld %lld\n", (long long)list_size(store, run), (long long)state->number,
                           (long long)state->count, (long long)state->bytes));
    const Buf manifest = manifest_print(&state->manifest, PRINT_WITH_STAMPS);
    buf_add(&text, manifest.data, manifest.len);
    file_write(steps_state_path(store, run), &text, 0600, NULL);
}

static bool read_state(const Store *store, int64_t run, State *state)
{
    Buf text = {0};
    int64_t size = 0;
    if (!file_read(steps_state_path(store, run), SIZE_MAX, &text, NULL) || !strchr(buf_text(&text), '\n'))
        return false;
    const char *heading = str_before(text.data, "\n");
    const StrVec words = str_split(heading, " ");
    int64_t *const numbers[] = {&size, &state->number, &state->count, &state->bytes};
    for (size_t i = 0; i < COUNT(numbers); i++)
        if (words.len != COUNT(numbers) || !str_to_number(words.items[i], INT64_MAX, numbers[i]))
            return false;
    Buf rest = {text.data + strlen(heading) + 1, .len = text.len - strlen(heading) - 1};
    return size == list_size(store, run) && manifest_parse(&rest, &state->manifest) == MANIFEST_FORMAT;
}

static void count_steps(const Steps *steps, State *state)
{
    state->number = state->bytes = 0;
    state->count = (int64_t)steps->len;
    EACH (step, steps) {
        state->number = step->number ? step->number : state->number;
        state->bytes += step->bytes;
    }
}

static bool make_state(Store *store, const Checkpoint *run, State *state, Error *err)
{
    Snapshot before;
    Steps steps = steps_list(store, run->id);
    if (!snapshot_load(store, run->before, &before, err) || !steps_read_changes(store, &steps, err))
        return false;
    const Manifest whole = steps_state(&before.manifest, &steps, steps.len);
    *state = (State){0};
    EACH (entry, &whole)
        if (path_is_in_steps(entry->path))
            PUSH(&state->manifest, *entry);
    count_steps(&steps, state);
    return true;
}

static bool can_merge(const Step *earlier, const Step *later, bool only_alike)
{
    return !earlier->name && (!only_alike || earlier->by == later->by || !earlier->number || !later->number);
}

/* About what its two lists of entries take. */
static int64_t listing_size(const Changes *changes)
{
    size_t size = 0;
    EACH (change, changes)
        size += 2 * (strlen(change->path) + BYTES_PER_ENTRY);
    return (int64_t)size;
}

static bool merge_pair(Store *store, const Step *pair, Step *merged, Error *err)
{
    const Step *earlier = &pair[0], *later = &pair[1];
    *merged = later->number ? *later : *earlier;
    merged->first = earlier->number ? earlier->first : later->first;
    merged->by = steps_author(pair, 2);
    merged->changes = steps_combined(pair, 2);
    int64_t kept = listing_size(&merged->changes);
    EACH (change, &merged->changes)
        kept += entry_has_content(change->after) ? change->after->size : 0;
    merged->bytes = kept < earlier->bytes + later->bytes ? kept : earlier->bytes + later->bytes;
    return step_store_changes(store, merged, err);
}

static bool is_crowded(const State *state, int64_t limit, int64_t quarters)
{
    return state->count > MOST_STEPS * quarters / 4 || state->bytes > limit / 4 * ROOM_PER_LIMIT * quarters;
}

/* Merges neighbours in the older half, first only those of one author, until a quarter of the room is free. */
static bool thin(Store *store, const Checkpoint *run, State *state, Error *err)
{
    Steps steps = steps_list(store, run->id);
    if (!steps_read_changes(store, &steps, err))
        return false;
    for (bool only_alike = true; is_crowded(state, run->tree.limit, 3);) {
        Steps fewer = {0};
        for (size_t i = 0; i < steps.len; i++) {
            Step step = steps.items[i];
            if (i < steps.len / 2 && i + 2 < steps.len && can_merge(&step, &steps.items[i + 1], only_alike) &&
                !merge_pair(store, &steps.items[i++], &step, err))
                return false;
            PUSH(&fewer, step);
        }
        if (fewer.len == steps.len && !only_alike)
            break;
        only_alike &= fewer.len < steps.len;
        steps = fewer;
        count_steps(&steps, state);
    }
    store->has_grown = true;
    return steps_save(store, run->id, &steps, err);
}

static bool record(Store *store, const Checkpoint *run, Step *step, State *state, Error *err)
{
    const char *path = steps_path(store, run->id);
    if (step->name || *changes_summary(&step->changes) || staging_differs(store, &run->tree, &step->changes))
        step->first = step->number = ++state->number;
    step->time_ms = clock_now_ms();
    step->bytes = store->bytes_added + listing_size(&step->changes);
    if (!step_store_changes(store, step, err) || !folder_make(path_parent(path), err))
        return false;
    const char *line = step_line(step);
    if (!file_append(path, line, strlen(line)))
        return fail_errno(err, "cannot write %s", path);
    state->count++;
    state->bytes += step->bytes;
    return !is_crowded(state, run->tree.limit, 4) || thin(store, run, state, err);
}

static bool stamps_differ(const Manifest *a, const Manifest *b)
{
    bool differ = a->len != b->len;
    for (size_t i = 0; !differ && i < a->len; i++)
        differ = a->items[i].stamp != b->items[i].stamp;
    return differ;
}

static bool take(Store *store, const Checkpoint *run, Step *step, Error *err)
{
    State state;
    Manifest found;
    Tree tree = run->tree;
    const bool is_saved = read_state(store, run->id, &state);
    if (!is_saved && !make_state(store, run, &state, err))
        return false;
    tree.outside = (StrVec){0};
    EACH (root, &run->tree.outside)
        vec_add(&tree.outside, path_is_in_steps(*root) ? *root : NULL);
    store->bytes_added = 0;
    if (!tree_scan(store, &tree, &state.manifest, &found, err))
        return false;
    step->changes = manifest_compare(&state.manifest, &found);
    const bool is_step = step->changes.len > 0 || step->name;
    const bool must_save = is_step || !is_saved || stamps_differ(&state.manifest, &found);
    state.manifest = found;
    if (is_step && !record(store, run, step, &state, err))
        return false;
    if (must_save && !run->ended_ms)
        save_state(store, run->id, &state);
    return true;
}

bool step_take(Store *store, const Checkpoint *run, Step *step, Error *err)
{
    const bool was_for_step = store->is_for_step;
    store->is_for_step = true;
    const bool taken = take(store, run, step, err);
    store->is_for_step = was_for_step;
    return taken;
}

StrVec step_folders(const Store *store, const Checkpoint *run)
{
    State state = {0};
    StrVec folders = {0};
    vec_push(&folders, run->tree.top);
    if (!read_state(store, run->id, &state))
        return folders;
    EACH (entry, &state.manifest) {
        const char *in_git = path_in_git(entry->path);
        if (entry->kind == ENTRY_FOLDER && !(in_git && str_starts(in_git, "objects")))
            vec_add(&folders, tree_path(&run->tree, entry->path));
    }
    return folders;
}
