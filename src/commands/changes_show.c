/* Showing what a run or a copy has changed. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "changes.h"
#include "sagent/base/text.h"
#include "sagent/sys/signals.h"

/* Returns 0, or the status to exit with, having said why. */
static int load_changes(const Invocation *call, Store *store, Changes *changes)
{
    Review review;
    Error err = {0};
    Snapshot before, after;
    int status = review_open(call, &review, store);
    if (status != 0)
        return status;
    const Copies copies = copies_of(review.tree.top);
    const Copy *copy = copies_find(&copies, review.subject, COPY_IN_USE);
    const Checkpoints all = checkpoints_list(store);
    const Checkpoint *run = copy ? NULL : review_find_run(&review, store, &all);
    if (copy && review.part)
        error_set(&err, "a copy has no steps\nleave out %s", str_before(review.part, " "));
    if (copy && (review.part || !review_name_paths(&review, &review.tree, &err)))
        return exit_with(EXIT_USAGE, &err);
    status = copy ? 0 : review_check_run(&review, &all, run);
    if (status != 0)
        return run || review.subject || review.part
                   ? status
                   : 0; /* with no run at all, there is simply nothing to show */
    if (!(run ? review_load_run(&review, store, run, &before, &after, &err)
              : copy_load(store, copy, &review.tree, &before, &after, &err)))
        return exit_with(EXIT_REFUSED, &err);
    if (run && (run->after || check_no_writer(review.tree.top, "", NULL)))
        warn_of_foreign_changes(run);
    if (run && run->after && !run->ended_ms)
        report_warning("run %lld was cut short; this is what it set out to do", (long long)run->id);
    Selection part;
    if (run && review.part) {
        if (!review_select_steps(&review, store, run, &before.manifest, &after.manifest, &part, &err))
            return exit_with(EXIT_USAGE, &err);
        if (review_is_of_one_step(&review))
            after.manifest = steps_state(&before.manifest, &part.steps, part.end);
        before.manifest = steps_state(&before.manifest, &part.steps, part.first);
    }
    const Changes every = manifest_compare(&before.manifest, &after.manifest);
    *changes = changes_selected(&every, &review.paths);
    return 0;
}

int changes_show(const Invocation *call)
{
    AUTO_STORE store = {0};
    Changes changes = {0};
    Table table = {0};
    const int status = load_changes(call, &store, &changes);
    store_close(&store); /* a pager may keep us waiting */
    EACH (change, &changes) {
        const char *name = shown_name(&changes, change);
        if (name)
            table_row(&table, change_verb(change), name,
                      entry_is_left_out(shown_entry(change)) ? "(not in the checkpoint)" : "");
    }
    table_print(&table, TABLE_LABELLED);
    return status;
}

static void print_coloured(const char *line, size_t len)
{
    POOL_SCOPE;
    Buf text = buf_of("");
    for (size_t at = 0; at < len; at += strlen(line + at) + 1)
        buf_printf(&text, "%s%s", at > 0 ? "\\x00" : "", str_replace(text_escape(line + at), "\\x09", "\t"));
    const Style style = str_starts(line, "diff ") ? STYLE_BOLD
                        : *line == '+'            ? STYLE_GREEN
                        : *line == '-'            ? STYLE_RED
                        : *line == '@'            ? STYLE_CYAN
                                                  : 0;
    puts(style ? styled(stdout, style, text.data) : text.data);
}

/* In a pipe it stays a patch that applies. */
static void print_patch(FILE *patch)
{
    const bool is_terminal = isatty(STDOUT_FILENO);
    char *line = NULL;
    size_t room = 0;
    for (ssize_t len = 0; !signals_stop() && !ferror(stdout) && (len = getline(&line, &room, patch)) > 0;) {
        if (!is_terminal) {
            fwrite(line, 1, (size_t)len, stdout);
            continue;
        }
        len -= line[len - 1] == '\n';
        line[len] = '\0';
        print_coloured(line, (size_t)len);
    }
    free(line);
}

/* git gives "ADDED\tDELETED\t" and then the path on each side. */
static void print_numbers(int file, size_t unshown)
{
    Buf text = {0};
    Table table = {0};
    int64_t totals[2] = {0};
    fd_read(file, SIZE_MAX, &text);
    const StrVec fields = buf_split_nul(&text);
    for (size_t i = 0; i + 2 < fields.len; i += 3) {
        const StrVec numbers = str_split(fields.items[i], "\t");
        const char *path = fields.items[i + (str_eq(fields.items[i + 2], "/dev/null") ? 1 : 2)] + strlen("a/");
        int64_t added = 0, deleted = 0;
        const bool is_text = numbers.len == 2 && str_to_number(numbers.items[0], INT32_MAX, &added) &&
                             str_to_number(numbers.items[1], INT32_MAX, &deleted);
        table_row(&table, path, is_text ? strf("+%lld -%lld", (long long)added, (long long)deleted) : "binary");
        totals[0] += added;
        totals[1] += deleted;
    }
    table_print(&table, TABLE_LABELLED);
    if (table.len + unshown > 0)
        printf("%s changed, +%lld -%lld\n", text_count(table.len + unshown, "path"), (long long)totals[0],
               (long long)totals[1]);
}

int changes_diff(const Invocation *call)
{
    AUTO_STORE store = {0};
    AUTO_FD file = -1;
    Changes changes = {0};
    StrVec notes = {0};
    Error err = {0};
    const DiffForm form = has_flag(call, "--stat") ? DIFF_NUMBERS : DIFF_PATCH;
    const int status = load_changes(call, &store, &changes);
    if (status != 0 || changes.len == 0)
        return status;
    if (!changes_diff_into(&store, &changes, form, &file, &notes, &err))
        return exit_with(EXIT_REFUSED, &err);
    store_close(&store); /* a pager may keep us waiting */
    EACH (note, &notes)
        printf("# %s\n", text_escape(*note));
    FILE *patch = form == DIFF_PATCH ? fdopen(fd_take(&file), "r") : NULL;
    if (patch) {
        print_patch(patch);
        fclose(patch);
    } else {
        print_numbers(file, notes.len);
    }
    const bool is_printed = !ferror(stdout) || errno == EPIPE || fail_errno(&err, "cannot write the output");
    return is_printed && !signals_stop() ? 0 : exit_with(EXIT_REFUSED, &err);
}

int changes_list(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    const int status = review_open(call, &review, &store);
    if (status != 0)
        return status;
    const Checkpoints all = checkpoints_list(&store);
    const Copies copies = copies_of(review.tree.top);
    store_close(&store);
    Json *json = json_object(), *runs = json_set(json, "runs", json_array());
    StrVec in_use = {0}, restorable = {0};
    Table table = {0};
    table_row(&table, "RUN", "STARTED", "BY", "CHANGES");
    EACH (run, &all) {
        Json *entry = json_append_object(runs);
        json_set_number(entry, "id", run->id);
        json_set_number(entry, "started", run->started);
        json_set_string(entry, "by", run->what);
        json_set_string(entry, "sandbox", run->container);
        json_set_bool(entry, "ended", run->ended_ms != 0);
        json_set_bool(entry, "has_checkpoint", run->before && !run->is_damaged);
        json_set_string(entry, "summary", run->summary);
        table_row(&table, strf("%lld", (long long)run->id), time_text(run->started), run_author_text(run),
                  run_outcome_text(run));
    }
    EACH (copy, &copies) {
        vec_push(copy->retired ? &restorable : &in_use, copy->name);
        table_row(&table, copy->name, time_text(copy->made_ms / 1000), "a copy",
                  copy->retired ? strf("applied or discarded at %s", time_text(copy->retired)) : "not applied");
    }
    json_set_strings(json, "copies", in_use.items);
    json_set_strings(json, "restorable", restorable.items);
    if (has_flag(call, "--json"))
        return print_json(json);
    table_print(&table, TABLE_HEADED);
    return 0;
}
