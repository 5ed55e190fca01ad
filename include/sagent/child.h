/* Child processes. They are always exec'd directly, never through a shell. */
#pragma once

#include <sys/types.h>

#include "sagent/error.h"
#include "sagent/str.h"

typedef enum {
    STREAMS_CAPTURED, /* stdin is `input`; stdout and stderr are collected apart */
    STREAMS_MERGED,   /* the same, but both go to `out` in the order written */
    STREAMS_SHARED,   /* our own streams, out of reach of the terminal's signals */
    STREAMS_TERMINAL, /* our own streams, in our own job */
} ChildStreams;

typedef enum { CHILD_RUNNING, CHILD_EXITED, CHILD_TIMED_OUT, CHILD_FLOODED, CHILD_INTERRUPTED } ChildEnd;

typedef struct Child Child;
struct Child {
    /* What to run. Only `argv` is required. */
    StrVec argv;
    StrVec env; /* NAME=VALUE sets a variable and NAME removes it; never logged */
    const char *folder;
    ChildStreams streams;
    bool pipes_stderr; /* though the streams are ours, stderr is collected */
    Buf input;
    bool keeps_input_open;           /* for child_send */
    const char *input_file;          /* gives stdin instead of `input` */
    const char *output_file;         /* takes stdout instead of `out` */
    int timeout_ms;                  /* 0 for none */
    size_t output_limit;             /* 0 for 16 MiB */
    bool keep_root;                  /* under sudo, do not drop to the invoking user */
    bool is_cleanup;                 /* runs to its end even after a stop signal */
    void (*on_output)(Child *child); /* called when `out` or `err` has grown; may empty it */
    void *context;

    /* What happened. */
    pid_t pid;
    ChildEnd end;
    int status; /* the exit status, or 128 + signal */
    Buf out, err;

    /* Private. */
    int pipes[3];
    size_t input_sent;
    int64_t started_ms, timed_from_ms;
};

/* A Child for this command line. */
#define child_of(...) child_from(STRINGS(__VA_ARGS__))
Child child_from(const char *const *argv);

/* Start several and then finish each, and they run side by side. */
bool child_start(Child *child, Error *err);

/* Waits for the end. True only for exit status 0; otherwise `err` quotes what the child said. */
bool child_finish(Child *child, Error *err);
bool child_run(Child *child, Error *err);

/* For a caller with a poll loop of its own: the descriptor to wait on, and reading what has arrived. */
int child_output_fd(const Child *child, int stream);
void child_collect(Child *child);

/* Writes to its input, waiting until it has taken all of the bytes or has ended. */
void child_send(const Child *child, const char *bytes, size_t len);

/* Closes its input, and gives it this long from now to end. */
void child_dismiss(Child *child, int timeout_ms);

/* Whether it has ended, without waiting. */
bool child_poll(Child *child);

/* Ends it and its process group: politely for a moment, then by force. */
void child_kill(Child *child);

/* Replaces this process. Returns only on failure, with errno set. */
void exec_program(const char *const *argv);

/* The program's path, or NULL. Relative PATH entries are skipped: they lead into the workspace. */
const char *program_find(const char *name);

/* For a forked process that lives on by itself: a session and a name of its own, default signals, and none of
 * the parent's descriptors but `kept`, whose new number it returns. */
int process_leave_parent(const char *name, int kept);
