/* Copying files without using more disk than they need: holes stay holes, and blocks are shared where the
 * file system can do that. */
#pragma once

#include "sagent/sys/file.h"

bool bytes_are_zero(const char *bytes, size_t len);

/* Writes at the end of a file, leaving a hole for each page of zeros. */
bool fd_append_sparse(int fd, const char *bytes, size_t len);

/* Makes the empty file `to` share a part of `from`. False where the file system cannot. */
bool fd_clone_part(int from, int64_t offset, size_t len, int to);

/* Fills the empty file `to`. `unreadable` tells whether it was the reading that failed. */
bool fd_copy(int from, int to, bool *unreadable);

/* Makes a new file with the content of `from`. */
bool file_copy_at(int from, int folder, const char *name, bool *unreadable);

/* Gives it the times and permissions in `info`, and makes the user its owner. */
bool file_copy_details_at(int folder, const char *name, const struct stat *info);
