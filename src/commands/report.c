/* One page about a run. What sagent observed is kept apart from what the sandbox said. */
#include <string.h>

#include "changes.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/places.h"

enum { SHOWN_AT_EACH_END = 20, SHOWN_OF_SAID = 50 };

/* A long list keeps its start and its end. `fallback` stands for an empty one, which NULL leaves out. */
static void add_rows(Table *table, const char *label, const StrVec *lines, size_t at_each_end,
                     const char *fallback)
{
    const size_t skipped = lines->len > 2 * at_each_end + 1 ? lines->len - 2 * at_each_end : 0;
    if (lines->len == 0 && fallback)
        table_row(table, label, fallback);
    for (size_t i = 0; i < lines->len; i++) {
        if (skipped && i == at_each_end) {
            table_row(table, "", strf("… %zu more", skipped));
            i += skipped;
        }
        table_row(table, i == 0 ? label : "", lines->items[i]);
    }
}

static StrVec notes_of(const Notes *notes, NoteKind kind)
{
    StrVec texts = {0};
    EACH (note, notes)
        if (note->kind == kind)
            vec_push_once(&texts, note->text);
    return texts;
}

static void add_identity(Table *table, const Run *run)
{
    const RunRecord *record = &run->record;
    const int64_t until_ms = record->ended_ms ? record->ended_ms : clock_now_ms();
    table_row(table, "Run",
              record->checkpoint ? strf("%lld, %s", (long long)record->checkpoint, record->container)
                                 : record->container);
    table_row(table, "Agent",
              strf("%s%s %s", record->agent, record->is_shell ? " shell" : "", record->command));
    table_row(table, "Folder",
              strf("%s%s", path_shown(record->workspace, place_home()),
                   record->copy ? strf(", in the copy %s", record->copy) : ""));
    table_row(
        table, "When",
        strf("%s, for %s", time_text(record->started), duration_text((until_ms - record->started_ms) / 1000)));
    table_row(table, "End", record->ended_ms ? record->ending : "it is still running");
}

/* False if the store no longer has them. */
static bool load_work(const Invocation *call, const Run *run, Store *store, Tree *tree, Snapshot *before,
                      Snapshot *after)
{
    Invocation asked = {call->agent, .overrides = call->overrides};
    Review review;
    vec_add(&asked.args, "show", run->record.container);
    if (review_open(&asked, &review, store) != 0 ||
        !str_eq(review.launch.facts.folder.origin, run->record.origin))
        return false;
    const Copies copies = copies_of(review.tree.top);
    const Checkpoints all = checkpoints_list(store);
    EACH (copy, &copies) {
        if (str_eq(copy->name, run->record.copy) && !copy->retired && copy->made_ms <= run->record.started_ms) {
            *tree = copy_tree(copy, &review.tree);
            return copy_load(store, copy, &review.tree, before, after, NULL);
        }
    }
    EACH (checkpoint, &all) {
        if (!run->record.copy && str_eq(checkpoint->container, run->record.container)) {
            *tree = review_tree(&review, checkpoint);
            return review_load_run(&review, store, checkpoint, before, after, NULL);
        }
    }
    return false;
}

static void add_work(Table *table, const Invocation *call, const Run *run)
{
    const RunRecord *record = &run->record;
    AUTO_STORE store = {0};
    Tree tree;
    Snapshot before, after;
    StrVec files = {0}, commits = {0}, pushes = {0};
    if (!load_work(call, run, &store, &tree, &before, &after)) {
        table_row(table, "Files",
                  record->copy ? "its copy has been applied or discarded"
                  : !record->checkpoint
                      ? "it had no checkpoint of this folder"
                      : strf("%s; its checkpoint is gone", *record->summary ? record->summary : "none"));
        return;
    }
    const Changes changes = manifest_compare(&before.manifest, &after.manifest);
    EACH (change, &changes)
        if (!path_in_git(change->path) && shown_name(&changes, change))
            vec_push(&files, strf("%s %s", change_verb(change), shown_name(&changes, change)));
    repository_story(&store, &tree, &before.manifest, &after.manifest, &commits, &pushes);
    if (record->copy)
        table_row(table, "Work", "all that is in the copy and not applied, from any run");
    add_rows(table, "Files", &files, SHOWN_AT_EACH_END, "none changed");
    add_rows(table, "Commits", &commits, SHOWN_AT_EACH_END, "none");
    add_rows(table, "Pushes", &pushes, SHOWN_AT_EACH_END, "none in the repository's reflogs");
}

static void print_observed(const Invocation *call, const Run *run, const Notes *notes)
{
    const RunRecord *record = &run->record;
    StrVec secrets = notes_of(notes, SEEN_SECRET);
    const StrVec hosts = notes_of(notes, SEEN_HOST), refused = notes_of(notes, SEEN_REFUSAL),
                 notices = notes_of(notes, SEEN_NOTICE), limits = notes_of(notes, SEEN_LIMIT),
                 gaps = notes_of(notes, SEEN_GAP);
    Table table = {0};
    vec_extend(&secrets, record->secrets.items);
    add_identity(&table, run);
    add_rows(&table, "Confined", &record->confined, SHOWN_AT_EACH_END, NULL);
    table_row(&table, "Secrets", secrets.len > 0 ? strings_join(secrets.items, ", ") : "none");
    add_work(&table, call, run);
    add_rows(&table, "Hosts", &hosts, SHOWN_AT_EACH_END,
             record->unrouted ? "none"
             : record->gate   ? "none through the gate; the network was open too"
                              : "not known: no gate saw them");
    add_rows(&table, "Refused", &refused, SHOWN_AT_EACH_END, NULL);
    add_rows(&table, "Notices", &notices, SHOWN_AT_EACH_END, "none, from the guard or otherwise");
    add_rows(&table, "Limits", &limits, SHOWN_AT_EACH_END, "none was seen to be hit");
    add_rows(&table, "Journal", &gaps, 1, NULL);
    puts(styled(stdout, STYLE_BOLD, "What sagent observed"));
    table_print(&table, TABLE_LABELLED);
}

static void print_said(const Run *run, const Notes *notes)
{
    static const char *const marks[NOTE_KIND_COUNT] = {
        [SAID_PROMPT] = "prompt: ",         [SAID_COMMAND] = "$ ",
        [SAID_QUESTION] = "asks: ",         [SAID_ANSWER] = "answer: ",
        [SAID_NOTIFICATION] = "notifies: ", [SAID_GAP] = ""};
    StrVec lines = {0};
    Table table = {0};
    EACH (note, notes)
        if (marks[note->kind])
            vec_push(&lines, strf("%s %s%s", strchr(time_text(note->time_ms / 1000), ' ') + 1,
                                  marks[note->kind], note->text));
    if (run->record.conversation)
        table_row(&table, "Session", run->record.conversation);
    add_rows(&table, "Actions", &lines, SHOWN_OF_SAID, "none were told");
    printf("\n%s\n", styled(stdout, STYLE_BOLD, "What the sandbox said of itself, which may be untrue"));
    table_print(&table, TABLE_LABELLED);
    if (lines.len > 2 * SHOWN_OF_SAID + 1)
        printf("All that was kept is in %s\n", path_shown(run_report_folder(run), place_home()));
}

int command_report(const Invocation *call)
{
    const char *id = call->args.len > 0 ? call->args.items[0] : NULL;
    Error err = {0};
    Run run = {0};
    runs_sweep();
    if (call->args.len > 1)
        error_set(&err, "`report` takes one run\nusage: %s report [RUN]", report_name());
    else if (!find_reported_run(id, call->copy, &run))
        error_set(
            &err,
            "there is no report %s\nreports are kept for 30 days; `%s ps` and `%s changes list` show runs",
            id ? strf("of \"%s\"", text_excerpt(id)) : "for this folder", report_name(), report_name());
    if (err.cause)
        return exit_with(EXIT_USAGE, &err);
    const Notes notes = journal_read(&run, &(JournalPosition){0});
    print_observed(call, &run, &notes);
    print_said(&run, &notes);
    return 0;
}
