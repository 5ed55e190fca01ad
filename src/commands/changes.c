/* Reviewing what runs and copies have changed. */
#include "changes.h"

#include <string.h>
#include <unistd.h>

#include "sagent/copies.h"
#include "sagent/guard.h"
#include "sagent/path.h"
#include "sagent/runs.h"
#include "sagent/text.h"

enum { MOST_LISTED = 20 };

static bool read_arguments(const Invocation *call, Review *review, Error *err)
{
    size_t at = 1;
    if (at < call->args.len && !str_eq(call->args.items[at], "--"))
        review->subject = call->args.items[at++];
    if (at < call->args.len && !str_eq(call->args.items[at++], "--"))
        return fail(err, "there is one argument too many\nput -- before paths");
    for (; at < call->args.len; at++) {
        const char *given = path_tidy(call->args.items[at]);
        const char *full = *given == '/' ? given : path_join(review->launch.facts.working_folder, given);
        const char *inside =
            path_below(strstr(full, "..") ? path_resolve(full).physical : full, review->workspace);
        if (!inside)
            return fail(err, "%s is outside the workspace\nname a path within it", text_escape(given));
        vec_push(&review->paths, inside);
    }
    return true;
}

int review_open(const Invocation *call, Review *review, Store *store)
{
    Error err = {0};
    *review = (Review){0};
    if (!load(call, &review->launch, &err) || !launch_gather_facts(&review->launch, &err))
        return exit_with(EXIT_USAGE, &err);
    review->workspace = review->launch.facts.workspace.physical;
    if (!read_arguments(call, review, &err))
        return exit_with(EXIT_USAGE, &err);
    runs_sweep(); /* finishes the record of a run that was killed */
    guard_report(review->workspace);
    return store_open(review->workspace, store, &err) ? 0 : exit_with(EXIT_REFUSED, &err);
}

static const Checkpoint *find_run(const Checkpoints *all, int64_t id)
{
    const Checkpoint *found = NULL;
    EACH (run, all)
        if (id ? run->id == id : !run->after || *run->summary)
            found = run;
    /* An undo that was cut short is carried on, not taken back. */
    return found && !id && !found->after && found->undoes ? find_run(all, found->undoes) : found;
}

bool review_load_run(const Review *review, const Store *store, Checkpoint *run, Snapshot *before,
                     Snapshot *after, Error *err)
{
    const Checkpoints all = checkpoints_list(store);
    int64_t id = 0;
    const Checkpoint *found =
        !review->subject || (str_to_number(review->subject, INT64_MAX, &id) && id) ? find_run(&all, id) : NULL;
    if (!found && review->subject)
        return fail(err, "there is no run or copy \"%s\" in this folder\n`%s changes list` shows them",
                    text_excerpt(review->subject), report_name());
    if (!found)
        return fail(err, "no run has changed this folder");
    *run = *found;
    return snapshot_load(store, run->before, before, err) &&
           (run->after ? snapshot_load(store, run->after, after, err)
                       : snapshot_take(store, review->workspace, &before->manifest, after, err));
}

bool check_no_writer(const char *workspace, const char *copy, Error *err)
{
    const Runs runs = runs_alive();
    const char *tree = copy ? copy_tree(workspace, copy) : workspace;
    EACH (run, &runs) {
        const StrVec folders = json_strings(run->record, "writable");
        EACH (folder, &folders)
            if (path_within(*folder, tree) || path_within(tree, *folder))
                return fail(err, "a sandbox is writing to %s\nend it first: `%s stop %s`",
                            copy ? "that copy" : "this folder", report_name(),
                            json_string(run->record, "container", ""));
    }
    return true;
}

void list_paths(const char *heading, const StrVec *paths)
{
    Buf list = {0};
    for (size_t i = 0; i < paths->len && i < MOST_LISTED; i++)
        buf_printf(&list, "\n%s", text_escape(paths->items[i]));
    if (paths->len > 0)
        report_notice("%s:%s%s", heading, buf_text(&list),
                      paths->len > MOST_LISTED ? strf("\nand %zu more", paths->len - MOST_LISTED) : "");
}

static void print_changes(const Changes *changes)
{
    Table table = {0};
    EACH (change, changes) {
        const Entry *entry = change->after ? change->after : change->before;
        const char *inside = path_in_git(change->path);
        const bool holds_next =
            change + 1 < changes->items + changes->len && path_within(change[1].path, change->path);
        if (inside
                ? entry->kind == ENTRY_FILE && (str_starts(inside, "refs/") ||
                                                strings_have(STRINGS("HEAD", "config", "packed-refs"), inside))
                : entry->kind != ENTRY_FOLDER || !holds_next)
            table_row(&table,
                      !change->before ? "added"
                      : change->after ? "changed"
                                      : "deleted",
                      strf("%s%s", change->path, entry->kind == ENTRY_FOLDER ? "/" : ""),
                      entry->kind == ENTRY_LEFT_OUT ? "(not in the checkpoint)" : "");
    }
    table_print(&table, TABLE_LABELLED);
}

static int show(const Invocation *call, bool as_patch)
{
    Review review;
    AUTO_STORE store = {0};
    Error err = {0};
    Checkpoint run;
    Snapshot before, after;
    const int status = review_open(call, &review, &store);
    if (status != 0)
        return status;
    const bool is_copy = review.subject && copy_check_name(review.subject, NULL) &&
                         copy_exists(review.workspace, review.subject);
    if (!(is_copy ? copy_load(&store, review.subject, &before, &after, &err)
                  : review_load_run(&review, &store, &run, &before, &after, &err)))
        return exit_with(review.subject                                ? EXIT_USAGE
                         : checkpoints_list(&store).len > 0 && err.fix ? EXIT_REFUSED
                                                                       : 0,
                         &err);
    const Changes all = manifest_compare(&before.manifest, &after.manifest);
    Changes changes = {0};
    Buf patch = {0};
    EACH (change, &all)
        if (path_is_selected(change->path, &review.paths))
            PUSH(&changes, *change);
    if (!as_patch)
        print_changes(&changes);
    else if (!changes_patch(&store, &changes, isatty(STDOUT_FILENO), &patch, &err))
        return exit_with(EXIT_REFUSED, &err);
    store_close(&store); /* a pager may keep us waiting */
    fputs(buf_text(&patch), stdout);
    return 0;
}

static int changes_show(const Invocation *call)
{
    return show(call, false);
}

static int changes_diff(const Invocation *call)
{
    return show(call, true);
}

static int changes_list(const Invocation *call)
{
    Review review;
    AUTO_STORE store = {0};
    const int status = review_open(call, &review, &store);
    if (status != 0)
        return status;
    const Checkpoints all = checkpoints_list(&store);
    const StrVec copies = copy_names(review.workspace);
    Json *json = json_object(), *runs = json_set(json, "runs", json_array());
    Table table = {0};
    table_row(&table, "RUN", "STARTED", "BY", "CHANGES");
    EACH (run, &all) {
        Json *entry = json_append_object(runs);
        json_set_number(entry, "id", run->id);
        json_set_number(entry, "started", run->started);
        json_set_string(entry, "by", run->what);
        json_set_bool(entry, "ended", run->after != NULL);
        json_set_string(entry, "summary", run->summary);
        table_row(&table, strf("%lld", (long long)run->id), time_text(run->started),
                  run->undoes ? strf("undo of %lld", (long long)run->undoes) : run->what,
                  !run->after     ? "has not ended"
                  : *run->summary ? run->summary
                                  : "none");
    }
    json_set_strings(json, "copies", copies.items);
    EACH (copy, &copies)
        table_row(&table, *copy, time_text(file_modified(copy_folder(review.workspace, *copy))), "a copy",
                  "not applied");
    if (has_flag(call, "--json"))
        return print_json(json);
    table_print(&table, TABLE_HEADED);
    return 0;
}

int command_changes(const Invocation *call)
{
    const Subcommand subcommands[] = {
        {"show", changes_show, 0, SIZE_MAX, "[RUN | COPY] [-- PATH...]"},
        {"diff", changes_diff, 0, SIZE_MAX, "[RUN | COPY] [-- PATH...]"},
        {"list", changes_list, 0, 0, "[--json]"},
        {"undo", changes_undo, 0, SIZE_MAX, "[RUN] [-- PATH...]"},
        {"accept", changes_accept, 0, 0, ""},
        {"apply", changes_apply, 0, 1, "[COPY]"},
        {"discard", changes_discard, 0, 1, "[COPY]"},
        {0},
    };
    return run_subcommand(call, "changes", subcommands);
}
