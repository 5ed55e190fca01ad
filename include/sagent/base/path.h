/* Paths as strings. Nothing here looks at the disk. */
#pragma once

#include "sagent/base/str.h"

const char *path_join(const char *folder, const char *name);
const char *path_parent(const char *path);
const char *path_name(const char *path);

/* Drops repeated and trailing slashes and "." parts. ".." stays: only the disk knows where it leads. */
const char *path_tidy(const char *path);

/* Whether `path` is `folder` or lies under it. */
bool path_within(const char *path, const char *folder);
bool path_within_any(const char *path, const char *const *folders);

/* Like strcmp, but a folder's contents come straight after it. */
int path_order(const char *a, const char *b);

/* The part of `path` below `folder` ("" for the folder itself), or NULL. */
const char *path_below(const char *path, const char *folder);

/* The same place below `to` that `path` has below `from`. A path that lies elsewhere stays as it is. */
const char *path_rebase(const char *path, const char *from, const char *to);

/* Whether a relative path stays below the folder that it is applied to, symlinks aside. */
bool path_stays_inside(const char *relative);

/* Expands a leading ~, $HOME or ${HOME}, and nothing else. */
const char *path_expand_home(const char *path, const char *home);

/* For messages: escaped, with ~ for the home folder. */
const char *path_shown(const char *path, const char *home);
