/* Waking up when a folder or a file changes. */
#pragma once

#include "sagent/base/str.h"

/* A descriptor that is readable when there are events; -1 when the system has none to spare. */
int watch_open(void);

/* These give the number by which events name it, which is the same for the same thing; or -1. A folder is
 * watched for new entries, and a file for all that may change it. */
int watch_add_folder(int watch, const char *path);
int watch_add_file(int watch, const char *path);

/* Watches a folder for any change to what is in it. False where the system cannot tell of that. */
bool watch_add_contents(int watch, const char *path);
void watch_remove(int watch, int id);

/* How many folders one run may watch, and still leave enough for the user's editor. */
size_t watch_share(void);

typedef struct {
    int id;
    enum {
        WATCH_NEW_FILE,   /* in a folder */
        WATCH_NEW_FOLDER, /* the same */
        WATCH_CHANGED,    /* in a way that the system does not tell */
        WATCH_WRITTEN,    /* a file, in place */
        WATCH_OPENED,
        WATCH_ENDED,
        WATCH_EVENTS_LOST /* it has no id */
    } what;
    const char *name; /* of the new entry */
} WatchEvent;
typedef LIST_OF(WatchEvent) WatchEvents;

/* Some of the waiting events, so that a flood cannot hold the caller here. */
WatchEvents watch_read(int watch);

/* A write through a memory mapping causes no event, but whoever makes it has the file open for writing. The
 * first opens a file so that the second can ask about that, which causes no event either. The asker must ignore
 * SIGIO. */
typedef enum { WRITERS_NONE, WRITERS_SOME, WRITERS_UNKNOWN } Writers;
int writers_open(const char *path);
Writers writers_of(int file);
