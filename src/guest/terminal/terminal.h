/* What is done to the agent's output on its way to the user's terminal. */
#pragma once

#include "sagent/base/handover.h"
#include "sagent/base/sandbox.h"
#include "sagent/sys/fd.h"

/* On exit an agent prints the command that resumes it. On the host that command has no sandbox, so it is taken
 * out, and sagent prints its own. The advice has one of two forms. */
typedef struct {
    Buf held; /* what may turn out to be part of the advice */

    /* A heading on a line of its own, and the lines after it that name the agent. These are dropped. */
    const char *heading, *name;
    bool after_heading;

    /* One of the leads and the conversation's id, in any frame and colours. These become spaces. */
    StrVec leads;
    Buf lead, id; /* as far as they have come */
    Buf blanked;  /* `held`, with spaces for those */
    enum { ESCAPE_NONE, ESCAPE_BEGUN, ESCAPE_CONTROL } escape;
    Buf conversation; /* the last whole id, for the caller to take */
} AdviceFilter;

AdviceFilter advice_filter_for(const Handover *handover);

/* These return what can be shown now. */
Buf advice_filter(AdviceFilter *filter, const char *bytes, size_t len);
Buf advice_release(AdviceFilter *filter);

/* For a detached run: its terminal; the sequences that set the agent's modes on a terminal that attaches; and a
 * file by which such a terminal asks for a redraw. */
#define KEPT_TERMINAL SANDBOX_PRIVATE "/terminal"
#define MODES_FILE SANDBOX_PRIVATE "/terminal-modes"
#define REDRAW_FILE SANDBOX_PRIVATE "/terminal-redraw"

bool dtach_has_client(void);

/* Detaches the attached terminal. With a token, only if that terminal attached with the same one. */
void dtach_detach_client(const char *token);

enum { MODE_COUNT = 14 };

typedef struct {
    enum { WITHIN_TEXT, WITHIN_ESCAPE, WITHIN_CONTROL, WITHIN_STRING } within;
    Buf sequence;
    char modes[MODE_COUNT]; /* h, l, or 0 for the default */
    int kitty_keys, other_keys;
} Screen;

/* Returns the answers to what the output asks of a terminal. */
Buf screen_read(Screen *screen, const Buf *output);

/* A process that draws a detached agent's output on a screen of its own, prints the lines that stay there, and
 * tells the host when the screen rests. It ends when the descriptor is closed. */
int viewer_start(pid_t *viewer);
void viewer_show(int to_viewer, int terminal, const Buf *output);

/* Whether what has just been typed, at `from`, is the key that detaches. If so, it is taken out. */
bool keys_take_detach(Buf *typed, size_t from);

/* Whether it is the first piece of that key, which dtach passes on eight bytes at a time. */
bool keys_begin_detach(const char *typed);

/* Runs the command as a child, continues it whenever it stops itself, and returns its exit status. */
int job_run(const char *const *command);
