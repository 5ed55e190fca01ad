/* Patterns as in .gitignore. git itself is not asked, because it would follow the workspace's links
 * and block on its FIFOs. */
#pragma once

#include "sagent/str.h"

typedef struct {
    const char *glob;
    const char *base; /* the folder that it applies below, relative to the top */
    bool negated, folders_only, anchored;
} Pattern;
typedef LIST_OF(Pattern) Patterns;

/* Adds each line of the text that is a pattern. */
void patterns_add(Patterns *patterns, const char *text, const char *base);

/* The pattern that selects this path itself, or NULL. The folders above it are the caller's business. */
const Pattern *patterns_match(const Patterns *patterns, const char *path, bool is_folder);
