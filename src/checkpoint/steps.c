/* Reading a run's steps. */
#include "steps.h"

#include <stdlib.h>
#include <unistd.h>

#include "sagent/base/path.h"

#define OUTSIDE_COMMAND "(in the transcripts or the drop folder, at any time in the run)"

const char *steps_path(const Store *store, int64_t run)
{
    return strf("%s/steps-1/%lld", store->folder, (long long)run);
}

const char *steps_state_path(const Store *store, int64_t run)
{
    return strf("%s.state", steps_path(store, run));
}

void steps_close(const Store *store, int64_t run)
{
    unlink(steps_state_path(store, run));
}

void steps_drop(const Store *store, int64_t run)
{
    steps_close(store, run);
    unlink(steps_path(store, run));
}

static const char *const author_names[] = {
    [STEP_BY_OTHER] = "other", [STEP_BY_AGENT] = "agent", [STEP_BY_BOTH] = "both", [STEP_BY_UNDO] = "undo"};

const char *step_author_name(StepAuthor by)
{
    return author_names[by];
}

static StepAuthor author_named(const char *name)
{
    for (size_t i = 0; i < COUNT(author_names); i++)
        if (str_eq(name, author_names[i]))
            return (StepAuthor)i;
    return STEP_BY_BOTH;
}

const char *step_line(const Step *step)
{
    Json *json = json_object();
    json_set_number(json, "number", step->number);
    json_set_number(json, "first", step->first);
    json_set_number(json, "time_ms", step->time_ms);
    json_set_string(json, "by", author_names[step->by]);
    json_set_string(json, "command", step->command);
    json_set_string(json, "name", step->name);
    json_set_string(json, "before", step->before);
    json_set_string(json, "after", step->after);
    json_set_number(json, "bytes", step->bytes);
    return strf("\n%s",
                json_print_compact(json)); /* so that it starts afresh after a line that was cut short */
}

Steps steps_list(const Store *store, int64_t run)
{
    Steps steps = {0};
    Buf text = {0};
    file_read(steps_path(store, run), SIZE_MAX, &text, NULL);
    const StrVec lines = str_split(buf_text(&text), "\n");
    EACH (line, &lines) {
        const Json *json = json_parse(*line);
        const Step step = {json_number(json, "number", 0),        json_number(json, "first", 0),
                           json_number(json, "time_ms", 0),       author_named(json_string(json, "by", "")),
                           json_string(json, "command", ""),      json_string(json, "name", NULL),
                           json_string(json, "before", NULL),     json_string(json, "after", NULL),
                           .bytes = json_number(json, "bytes", 0)};
        if (step.before && step.after)
            PUSH(&steps, step);
    }
    return steps;
}

bool steps_save(const Store *store, int64_t run, const Steps *steps, Error *err)
{
    Buf text = buf_of("");
    EACH (step, steps)
        buf_puts(&text, step_line(step));
    return file_write(steps_path(store, run), &text, 0600, err);
}

void steps_disown(const Store *store, int64_t run)
{
    const Steps steps = steps_list(store, run);
    EACH (step, &steps)
        step->by = step->by == STEP_BY_AGENT ? STEP_BY_OTHER : step->by;
    if (steps.len > 0)
        steps_save(store, run, &steps, NULL);
}

StepAuthor steps_author(const Step *steps, size_t count)
{
    bool has_others = false, has_own = false;
    for (const Step *step = steps; step < steps + count; step++) {
        has_others |= step->number && (step->by == STEP_BY_OTHER || step->by == STEP_BY_BOTH);
        has_own |= step->number && step->by != STEP_BY_OTHER;
    }
    return !has_own ? STEP_BY_OTHER : has_others ? STEP_BY_BOTH : STEP_BY_AGENT;
}

bool steps_merge_all(const Store *store, const Checkpoint *run)
{
    Steps steps = steps_list(store, run->id);
    Step whole = {
        .first = 1, .time_ms = run->ended_ms, .command = "", .before = run->before, .after = run->after};
    if (steps.len == 0 || !run->after)
        return steps.len == 0;
    EACH (step, &steps)
        whole.number = step->number ? step->number : whole.number;
    PUSH(&steps, (Step){.number = 1, .by = run->ends_between_calls ? STEP_BY_OTHER : STEP_BY_AGENT});
    whole.by = steps_author(steps.items, steps.len);
    return steps_save(store, run->id, &(Steps){.items = &whole, .len = 1}, NULL);
}

StrVec steps_ids(const Store *store, int64_t run)
{
    const Steps steps = steps_list(store, run);
    StrVec ids = {0};
    EACH (step, &steps)
        vec_add(&ids, step->before, step->after);
    return ids;
}

static bool read_entries(Reader *reader, const char *id, Manifest *entries)
{
    Buf text;
    return content_read(reader, id, &text) && manifest_parse(&text, entries);
}

bool steps_read_changes(Store *store, Steps *steps, Error *err)
{
    AUTO_READER reader = {0};
    if (steps->len > 0 && !reader_open(store, &reader, err))
        return false;
    EACH (step, steps) {
        Manifest before, after;
        if (!read_entries(&reader, step->before, &before) || !read_entries(&reader, step->after, &after))
            return reader_fail(&reader, err);
        step->changes = manifest_compare(&before, &after);
    }
    return true;
}

bool step_store_changes(Store *store, Step *step, Error *err)
{
    Snapshot before = {0}, after = {0};
    EACH (change, &step->changes) {
        if (change->before)
            PUSH(&before.manifest, *change->before);
        if (change->after)
            PUSH(&after.manifest, *change->after);
    }
    if (!snapshot_save(store, &before, err) || !snapshot_save(store, &after, err))
        return false;
    step->before = before.id;
    step->after = after.id;
    return true;
}

typedef struct {
    Change change;
    size_t step;
} StepChange;

static int by_path_and_step(const void *a, const void *b)
{
    const StepChange *x = a, *y = b;
    const int order = path_order(x->change.path, y->change.path);
    return order ? order : (x->step > y->step) - (x->step < y->step);
}

Changes steps_combined(const Step *steps, size_t count)
{
    LIST_OF(StepChange) all = {0};
    Changes combined = {0};
    for (size_t i = 0; i < count; i++)
        EACH (change, &steps[i].changes)
            PUSH(&all, (StepChange){*change, i});
    if (all.items)
        qsort(all.items, all.len, sizeof(StepChange), by_path_and_step);
    for (size_t at = 0, end = 0; at < all.len; at = end) {
        while (end < all.len && str_eq(all.items[end].change.path, all.items[at].change.path))
            end++;
        const Change change = {all.items[at].change.path, all.items[at].change.before,
                               all.items[end - 1].change.after};
        if (!entries_equal(change.before, change.after))
            PUSH(&combined, change);
    }
    return combined;
}

Manifest steps_state(const Manifest *before, const Steps *steps, size_t count)
{
    const Changes changes = steps_combined(steps->items, count);
    return manifest_apply(before, &changes);
}

bool path_is_in_steps(const char *path)
{
    return outside_kind(path) != OUTSIDE_DROP && outside_kind(path) != OUTSIDE_TRANSCRIPTS;
}

static void add_last(Store *store, const Checkpoint *run, Step step, Steps *steps)
{
    if (step.changes.len == 0)
        return;
    step.time_ms = run->ended_ms ? run->ended_ms : clock_now_ms();
    if (*changes_summary(&step.changes) || staging_differs(store, &run->tree, &step.changes)) {
        EACH (earlier, steps)
            step.number = earlier->number ? earlier->number : step.number;
        step.first = ++step.number;
    }
    PUSH(steps, step);
}

bool steps_load(Store *store, const Checkpoint *run, const Manifest *before, const Manifest *after,
                Steps *steps, Error *err)
{
    *steps = steps_list(store, run->id);
    if (!steps_read_changes(store, steps, err))
        return false;
    const Manifest state = steps_state(before, steps, steps->len);
    const Changes rest = manifest_compare(&state, after);
    Step last = {.by = run->ends_between_calls ? STEP_BY_OTHER : STEP_BY_AGENT,
                 .command = run->last_command && !run->ends_between_calls ? run->last_command : ""};
    Step outside = {.by = STEP_BY_AGENT, .command = OUTSIDE_COMMAND};
    EACH (change, &rest) {
        /* A step may have covered a new folder before it turned out to be rebuildable. */
        const bool only_coverage_differs =
            steps->len > 0 && change->before && !entry_is_left_out(change->before) &&
            manifest_leaves_out(after, change->path) && !manifest_find(before, change->path);
        Step *step = path_is_in_steps(change->path) ? &last : &outside;
        if (!only_coverage_differs)
            PUSH(&step->changes, *change);
    }
    add_last(store, run, last, steps);
    add_last(store, run, outside, steps);
    return true;
}
