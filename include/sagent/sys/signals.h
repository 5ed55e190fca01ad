/* Signals become flags, and a descriptor that wakes poll. A waiter checks the flags before every
 * poll, because another waiter may have emptied the descriptor. */
#pragma once

#include <stdbool.h>

/* From here on SIGINT, SIGTERM and SIGHUP interrupt waits instead of ending the process. */
void signals_catch_stop(void);

/* Adds SIGQUIT, which Ctrl+\ sends, to those. */
void signals_catch_quit(void);

/* The latest of those, or 0, and how many have arrived. */
int signals_stop(void);
int signals_stop_count(void);

/* Whether the latest was this one. If so it is forgotten, and no longer interrupts anything. */
bool signals_take(int number);

/* Readable after one of those, or after a child has changed state. */
int signals_fd(void);
void signals_drain(void);

/* Sleeps, but no longer than until the next signal. */
void signals_sleep(int milliseconds);

/* For a new process: default handling, and none of the parent's wake-ups. */
void signals_reset(void);
