/* Child processes. They are always exec'd directly, never through a shell. */
#pragma once

#include <sys/types.h>

#include "sagent/base/error.h"
#include "sagent/base/str.h"

typedef enum {
    STREAMS_CAPTURED, /* stdin is `input`; stdout and stderr are collected apart */
    STREAMS_MERGED,   /* the same, but both go to `out` in the order written */
    STREAMS_SHARED,   /* it inherits our streams, in a new session: Ctrl+C does not reach it */
    STREAMS_TERMINAL, /* it inherits our streams and our terminal's signals */
} ChildStreams;

typedef enum { CHILD_RUNNING, CHILD_EXITED, CHILD_TIMED_OUT, CHILD_FLOODED, CHILD_INTERRUPTED } ChildEnd;

typedef struct Child Child;
struct Child {
    /* What to run. Only `argv` is required. */
    StrVec argv;
    StrVec env; /* NAME=VALUE sets a variable and NAME removes it; never logged */
    const char *folder;
    ChildStreams streams;
    bool pipes_stderr; /* collect stderr even though the other streams are inherited */
    bool pipes_stdout; /* and stdout too */
    Buf input;
    bool keeps_input_open;           /* for child_send */
    const char *input_file;          /* gives stdin instead of `input` */
    const char *output_file;         /* takes stdout instead of `out` */
    int timeout_ms;                  /* 0 for none */
    size_t output_limit;             /* 0 for 16 MiB */
    bool keep_root;                  /* under sudo, do not drop to the invoking user */
    bool is_cleanup;                 /* it is not killed when sagent gets a stop signal */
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

/* Returns at once, so several children can run side by side. Each needs a child_finish. */
bool child_start(Child *child, Error *err);

/* Waits for the end. True only for exit status 0; otherwise `err` quotes what the child said. */
bool child_finish(Child *child, Error *err);
bool child_run(Child *child, Error *err);

/* For a caller with a poll loop of its own: the descriptor to wait on, and reading what has arrived. */
int child_output_fd(const Child *child, int stream);
void child_collect(Child *child);

/* Writes to its input, waiting until it has taken all of the bytes or has ended. */
void child_send(const Child *child, const char *bytes, size_t len);

/* Closes its input, and gives it this long from now to end; 0 for no limit. */
void child_close_input(Child *child, int timeout_ms);

/* Whether it has ended, without waiting. */
bool child_poll(Child *child);

/* Ends it and its process group with SIGTERM, and with SIGKILL if that takes too long. */
void child_kill(Child *child);

/* The status that a shell would give for one from waitpid: the exit status, or 128 + the signal. */
int exit_status_of(int wait_status);

/* Replaces this process. Returns only on failure, with errno set. */
void exec_program(const char *const *argv);

/* The program's path, or NULL. Relative PATH entries are skipped: they lead into the workspace. */
const char *program_find(const char *name);

/* For a forked process that outlives its parent. It gets a new session and name and default signal handling.
 * All descriptors are closed except `kept`, whose new number is returned. */
int process_leave_parent(const char *name, int kept);
