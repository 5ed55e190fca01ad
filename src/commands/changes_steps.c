/* Listing a run's steps, choosing among them, and making one by hand. */
#include <string.h>

#include "changes.h"
#include "sagent/base/text.h"

enum { LONGEST_NAME = 64, PATHS_IN_A_ROW = 3 };

const char *step_number_text(const Step *step)
{
    return step->first < step->number ? strf("%lld-%lld", (long long)step->first, (long long)step->number)
                                      : strf("%lld", (long long)step->number);
}

/* A live run's record does not say yet whose the latest changes are. */
static Checkpoint as_of_now(const Checkpoint *run)
{
    Checkpoint now = *run;
    const Runs alive = !run->after ? runs_alive() : (Runs){0};
    now.ends_between_calls |= str_eq(run->what, BY_SAVE);
    EACH (live, &alive) {
        if (!str_eq(live->record.container, run->container))
            continue;
        const Activity activity = run_activity(live);
        now.ends_between_calls = activity.is_between_calls;
        now.last_command = activity.kind == ACTIVITY_WORKING ? activity.doing : NULL;
    }
    return now;
}

static bool find_step(const Review *review, const Checkpoint *run, Selection *selection, Error *err)
{
    const char *name = review_saved_name(review);
    const Step *found = NULL;
    int64_t number = 0, last = 0;
    str_to_number(review_part_value(review), INT64_MAX, &number);
    EACH (step, &selection->steps) {
        last = step->number ? step->number : last;
        if (name ? str_eq(step->name, name) : step->number && step->first <= number && number <= step->number)
            found = step;
    }
    if (!found && !name && !review_is_of_one_step(review) && number == last + 1) { /* nothing has come since */
        selection->first = selection->end;
        return true;
    }
    if (!found)
        return fail(err, "run %lld has no step \"%s\"\n`%s changes steps %lld` lists them", (long long)run->id,
                    text_excerpt(review_part_value(review)), report_name(), (long long)run->id);
    const size_t at = (size_t)(found - selection->steps.items);
    if (!name && found->first < number)
        return fail(err, "steps %s were merged into one, to save room\nname it as step %lld",
                    step_number_text(found), (long long)found->first);
    selection->first = name && !review_is_of_one_step(review) ? at + 1 : at;
    selection->end = review_is_of_one_step(review) ? at + 1 : selection->steps.len;
    return true;
}

bool review_select_steps(const Review *review, Store *store, const Checkpoint *run, const Manifest *before,
                         const Manifest *after, Selection *selection, Error *err)
{
    const Checkpoint now = as_of_now(run);
    *selection = (Selection){0};
    if (str_eq(review->part, "--since 1")) /* it needs no step, so it works even if they are damaged */
        return true;
    if (!steps_load(store, &now, before, after, &selection->steps, err))
        return fail(err, "the steps of run %lld cannot be read: %s\n--since 1 takes the run as a whole",
                    (long long)run->id, err ? err->cause : "");
    selection->end = selection->steps.len;
    return !review->part || find_step(review, run, selection, err);
}

int64_t live_run_number(const Store *store, const Run *live)
{
    const Checkpoints all = checkpoints_list(store);
    EACH (run, &all)
        if (!run->after && str_eq(run->container, live->record.container) && !run->tree.skips_top)
            return run->id;
    return 0;
}

bool take_step(Store *store, const Run *live, Step *step, Error *err)
{
    Checkpoint run;
    const int64_t number = live_run_number(store, live);
    if (!number || !checkpoint_read(store, number, &run))
        return true;
    run = as_of_now(&run);
    if (!step->command) {
        step->by = run.ends_between_calls ? STEP_BY_OTHER : STEP_BY_AGENT;
        step->command = !run.ends_between_calls && run.last_command ? run.last_command : "";
    }
    return step_take(store, &run, step, err);
}

StrVec changed_paths(const Changes *changes)
{
    StrVec paths = {0};
    EACH (change, changes)
        vec_add(&paths, shown_name(changes, change));
    return paths;
}

static const char *changes_in_brief(const Step *step)
{
    const StrVec paths = changed_paths(&step->changes);
    const char *summary = changes_summary(&step->changes);
    if (paths.len > 0 && paths.len <= PATHS_IN_A_ROW)
        return strings_join(paths.items, " ");
    return *summary ? summary : step->changes.len > 0 ? "git's index changed" : "none";
}

static void list_step(const Step *step, Json *list, Table *table)
{
    const char *by = step_author_name(step->by);
    const char *command = step->name && *step->name ? strf("(saved as %s)", step->name) : step->command;
    Json *entry = json_append_object(list);
    json_set_number(entry, "number", step->number);
    json_set_number(entry, "first", step->first);
    json_set_number(entry, "time", step->time_ms / 1000);
    json_set_string(entry, "by", by);
    json_set_string(entry, "command", *step->command ? step->command : NULL);
    json_set_string(entry, "name", step->name && *step->name ? step->name : NULL);
    json_set_strings(entry, "changed", changed_paths(&step->changes).items);
    table_row(table, step_number_text(step), strchr(time_text(step->time_ms / 1000), ' ') + 1, by,
              changes_in_brief(step), command);
}

int changes_steps(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    Snapshot before, after;
    Selection selection = {0};
    int status = review_open(call, &review, &store);
    if (status != 0)
        return status;
    review.wants_steps = true;
    const Checkpoints all = checkpoints_list(&store);
    const Checkpoint *run = review_find_run(&review, &store, &all);
    if ((status = review_check_run(&review, &all, run)) != 0 && (run || review.subject))
        return status;
    if (run &&
        !(review_load_run(&review, &store, run, &before, &after, &err) &&
          review_select_steps(&review, &store, run, &before.manifest, &after.manifest, &selection, &err)))
        return exit_with(EXIT_REFUSED, &err);
    store_close(&store);
    Json *json = json_object(), *list = json_set(json, "steps", json_array());
    Table table = {0};
    table_row(&table, "STEP", "TIME", "BY", "CHANGED", "COMMAND");
    EACH (step, &selection.steps)
        if (step->number)
            list_step(step, list, &table);
    if (has_flag(call, "--json"))
        return print_json(json);
    if (run)
        table_print(&table, TABLE_HEADED);
    return 0;
}

/* With no run to be a step of, it gets a record of its own. */
static bool save_alone(const Review *review, Store *store, Step *step, Checkpoint *record, Error *err)
{
    Snapshot now;
    *record = (Checkpoint){.what = BY_SAVE,
                           .tree = review->tree,
                           .summary = *step->name ? strf("saved as %s", step->name) : "saved"};
    if (!snapshot_take(store, &review->tree, NULL, &now, err))
        return false;
    record->before = record->after = now.id;
    record->unsettled = now.unsettled;
    record->ended_ms = clock_now_ms();
    report_too_large(&now.manifest, "undo cannot bring these back");
    return checkpoint_save(store, record, err) && step_take(store, record, step, err);
}

int changes_save(const Invocation *call)
{
    const Invocation bare = {call->agent, .overrides = call->overrides};
    const char *name = call->args.len > 1 ? call->args.items[1] : "";
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    Checkpoint record = {0};
    if (*name &&
        !(str_only(name, LETTERS DIGITS "-_.") && strchr(LETTERS, *name) && strlen(name) <= LONGEST_NAME)) {
        error_set(&err, "\"%s\" cannot name a step\nstart with a letter, and use letters, digits, ., - and _",
                  text_excerpt(name));
        return exit_with(EXIT_USAGE, &err);
    }
    const int status = review_open(&bare, &review, &store);
    if (status != 0)
        return status;
    const Runs writers = runs_writing(review.tree.top);
    Step step = {.name = name};
    for (size_t i = 0; !step.number && i < writers.len; i++) {
        record.id = live_run_number(&store, &writers.items[i]);
        if (!take_step(&store, &writers.items[i], &step, &err))
            return exit_with(EXIT_REFUSED, &err);
    }
    const char *since = step.number ? strf("--since %lld ", (long long)step.number + 1) : "";
    step.command = "";
    if (!step.number && !save_alone(&review, &store, &step, &record, &err))
        return exit_with(EXIT_REFUSED, &err);
    printf("saved; `%s changes undo %s` goes back to this point\n", report_name(),
           *name ? strf("--since %s", name) : strf("%s%lld", since, (long long)record.id));
    review_tidy(&store);
    return 0;
}
