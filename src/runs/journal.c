/* A run's journal: a line of "TIME KIND TEXT" for each note. */
#include "sagent/runs/journal.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/checkpoint/checkpoint.h"
#include "sagent/sys/places.h"

#define PART_SIZE (256 * KIB) /* less than one read gives, so that no line is cut */

enum { LONGEST_LABEL = 300, LONGEST_NOTE = 2000 };

/* These are stored. */
static const char *const sources[] = {"seen", "said"};
static const char *const kinds[NOTE_KIND_COUNT] = {
    [SEEN_SECRET] = "secret",
    [SEEN_STEP] = "step",
    [SEEN_HOST] = "host",
    [SEEN_REFUSAL] = "refusal",
    [SEEN_NOTICE] = "notice",
    [SEEN_LIMIT] = "limit",
    [SAID_PROMPT] = "prompt",
    [SAID_COMMAND] = "command",
    [SAID_QUESTION] = "question",
    [SAID_ANSWER] = "answer",
    [SAID_NOTIFICATION] = "notification",
};

static const char *one_line(const char *text, size_t longest)
{
    const bool is_cut = strnlen(text, longest + 1) > longest;
    size_t len = strnlen(text, longest);
    while (is_cut && len > 0 && (text[len] & 0xc0) == 0x80)
        len--;
    const StrVec lines = str_split(str_replace(str_copy(text, len), "\t", " "), "\r\n");
    return strf("%s%s", text_escape(str_trim(strings_join(lines.items, " ⏎ "))), is_cut ? "…" : "");
}

const char *label_of(const char *text)
{
    return one_line(text, LONGEST_LABEL);
}

static size_t source_of(NoteKind kind)
{
    return kind > SEEN_GAP;
}

static void add_note(const char *folder, NoteKind kind, const char *text)
{
    POOL_SCOPE;
    const char *line =
        strf("%lld %s %s\n", (long long)clock_now_ms(), kinds[kind], one_line(text, LONGEST_NOTE));
    if (file_is_folder(folder))
        bounded_append(path_join(folder, sources[source_of(kind)]), line, strlen(line), PART_SIZE);
}

void journal_add(const Run *run, NoteKind kind, const char *text)
{
    POOL_SCOPE;
    add_note(run_report_folder(run), kind, text);
}

static char notices_folder[PATH_MAX];

static void add_notice(const char *text)
{
    add_note(notices_folder, SEEN_NOTICE, text);
}

void journal_take_notices(const Run *run)
{
    snprintf(notices_folder, sizeof notices_folder, "%s", run_report_folder(run));
    notices_listen(add_notice);
}

static void parse_lines(const char *text, size_t source, Notes *notes)
{
    const StrVec lines = str_split(text, "\n");
    EACH (line, &lines) {
        const char *time = str_before(*line, " "), *rest = *line + strlen(time);
        Note note = {0};
        for (note.kind = 0; note.kind < NOTE_KIND_COUNT; note.kind++) {
            note.text = kinds[note.kind] ? str_after(rest, strf(" %s ", kinds[note.kind])) : NULL;
            if (note.text && source_of(note.kind) == source && str_to_number(time, INT64_MAX, &note.time_ms))
                PUSH(notes, note);
        }
    }
}

Notes journal_read(const Run *run, JournalPosition *position)
{
    Notes each[COUNT(sources)] = {{0}}, all = {0};
    for (size_t source = 0; source < COUNT(sources); source++) {
        const char *path = path_join(run_report_folder(run), sources[source]);
        Notes *notes = &each[source];
        Buf text;
        for (bool has_gap = false; bounded_read(path, &position->of_source[source], &text, &has_gap);) {
            const int64_t time_ms = notes->len > 0 ? notes->items[notes->len - 1].time_ms : 0;
            if (has_gap)
                PUSH(notes, (Note){time_ms, source ? SAID_GAP : SEEN_GAP, "… many lines are left out here"});
            parse_lines(text.data, source, notes);
        }
    }
    for (size_t seen = 0, said = 0; seen < each[0].len || said < each[1].len;) {
        const bool seen_is_next =
            said == each[1].len ||
            (seen < each[0].len && each[0].items[seen].time_ms <= each[1].items[said].time_ms);
        PUSH(&all, seen_is_next ? each[0].items[seen++] : each[1].items[said++]);
    }
    return all;
}

const char *run_report_folder(const Run *run)
{
    return place_state(path_join(REPORTS_FOLDER, path_name(run->folder)));
}
