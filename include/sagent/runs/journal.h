/* What is kept of a run on the host, for `ps`, `logs` and `report`. */
#pragma once

#include "sagent/runs/runs.h"

/* A file that keeps its start and its end. It is written in parts of about `part_size` bytes, PATH and then
 * PATH.1 and so on, of which the first and the last two stay. */
bool bounded_append(const char *path, const void *bytes, size_t len, size_t part_size);

typedef struct {
    int64_t part, offset;
} ReadPosition;

/* The next bytes, if there are any. `has_gap` tells that some before them were dropped. */
bool bounded_read(const char *path, ReadPosition *position, Buf *bytes, bool *has_gap);
ReadPosition bounded_end(const char *path);

/* The sandbox's text, made fit to keep and show: one short line. */
const char *label_of(const char *text);

/* The journal keeps what sagent observed apart from what the sandbox said, so that neither can push the other
 * out. */
typedef enum {
    SEEN_SECRET,
    SEEN_STEP,
    SEEN_HOST,
    SEEN_REFUSAL,
    SEEN_NOTICE,
    SEEN_LIMIT,
    SEEN_GAP,
    SAID_PROMPT,
    SAID_COMMAND,
    SAID_QUESTION,
    SAID_ANSWER,
    SAID_NOTIFICATION,
    SAID_GAP,
    NOTE_KIND_COUNT
} NoteKind;

typedef struct {
    int64_t time_ms;
    NoteKind kind;
    const char *text;
} Note;
typedef LIST_OF(Note) Notes;

void journal_add(const Run *run, NoteKind kind, const char *text);

/* From now on, this process and its forks also put their notices into this run's journal. */
void journal_take_notices(const Run *run);

/* The notes since `position`, in order of time. A zeroed position is the start. */
typedef struct {
    ReadPosition of_source[2];
} JournalPosition;
Notes journal_read(const Run *run, JournalPosition *position);

/* A report is a folder with a run's record and its journal. It outlasts the run by some weeks. */
#define REPORTS_FOLDER "reports-1"
const char *run_report_folder(const Run *run);
void run_report_begin(const Run *run);
void run_report_save(const Run *run);
void run_report_end(Run *run);
void run_report_remove(const Run *run);

/* The runs that have a report, the newest first. */
Runs runs_reported(void);

typedef enum { ACTIVITY_UNKNOWN, ACTIVITY_WORKING, ACTIVITY_WAITING, ACTIVITY_IDLE } ActivityKind;

/* What a run is doing, by its own account. */
typedef struct {
    ActivityKind kind;
    const char *doing; /* a command or a question; "" for none */
    int64_t since_ms;
    bool is_between_calls; /* its hooks work, and no tool call is running */
} Activity;
Activity run_activity(const Run *run);
void run_save_activity(const Run *run, const Activity *activity);

/* "working"; NULL when it is not known. */
const char *activity_name(ActivityKind kind);
