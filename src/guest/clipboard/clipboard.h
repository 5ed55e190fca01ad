/* The host's clipboard, as the sandbox sees it. */
#pragma once

#include "../guest.h"

/* Asks the host one of the clipboard's questions: VERB_TYPES, VERB_PASTE_TEXT or VERB_PASTE_PNG. */
bool clipboard_ask(const char *verb, Buf *answer, Error *err);

/* Text that the host does not take goes to the terminal instead. */
bool clipboard_send(const Buf *content, Error *err);

/* The verb that fetches a MIME type or an X11 target; NULL for one that is not carried. */
const char *clipboard_verb_for(const char *type);

/* What the host holds, under every name that programs look for. */
bool clipboard_targets(StrVec *targets, Error *err);

typedef enum { DO_GUESS, DO_COPY, DO_APPEND, DO_CLEAR, DO_PASTE, DO_LIST, DO_HELP } ClipboardAction;

/* What a command line of one of the clipboard tools asks for. */
typedef struct {
    ClipboardAction action;
    const char *type;    /* NULL when none was named */
    StrVec files, words; /* what to copy in place of stdin */
    bool any_type;       /* without a type, an image will do for a paste */
    bool trim_newline, add_newline;
    bool echo; /* also prints what it copies */
} ClipboardJob;

/* `args` starts with the tool's name, and is reordered. */
bool clipboard_parse(const StrVec *args, ClipboardJob *job, Error *err);
const char *clipboard_usage(const char *name);
