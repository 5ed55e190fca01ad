/* The patterns of settings, which are written as in .gitignore. */
#pragma once

#include "sagent/base/str.h"

typedef struct {
    const char *glob;
    bool negated, folders_only, anchored, ignores_case;
} Pattern;
typedef LIST_OF(Pattern) Patterns;

Patterns patterns_of(const StrVec *lines);

/* The pattern that selects this path itself, or NULL. The folders above it are the caller's business. */
const Pattern *patterns_match(const Patterns *patterns, const char *path, bool is_folder);
