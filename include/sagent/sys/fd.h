/* File descriptors, pipes and the standard streams. */
#pragma once

#include <sys/types.h>

#include "sagent/base/str.h"

/* A descriptor that is closed at the end of its block. */
#define AUTO_FD __attribute__((cleanup(fd_close))) int
void fd_close(int *fd);

/* Moves a descriptor out of an AUTO_FD. */
int fd_take(int *fd);

bool fd_write(int fd, const void *bytes, size_t len);

/* Reads to the end. More than `limit` bytes fails with EFBIG. */
bool fd_read(int fd, size_t limit, Buf *content);

/* Fills the buffer, unless the file ends first. Returns how much was read, or -1. */
ssize_t fd_read_full(int fd, void *bytes, size_t len);

/* Both ends are close-on-exec. */
bool pipe_open(int ends[2]);
void fd_set_nonblocking(int fd);
void fd_close_from(int lowest);

/* Opens /dev/null on any of the three standard streams that is closed, so that no file takes its place. */
void streams_ensure_open(void);

/* Points the three standard streams at /dev/null. */
void streams_detach(void);
