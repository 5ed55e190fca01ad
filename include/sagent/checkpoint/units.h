/* A unit is a set of paths that mean something only together, such as a database and its log. Undo and apply
 * change all of one or none of it. src/checkpoint/units.c has the table of what forms one. */
#pragma once

#include "sagent/checkpoint/checkpoint.h"

typedef struct {
    const char *path, *what;
    StrVec members;         /* paths, each with all that lies below it; sorted */
    const char *scratch;    /* a path in it that mere readers rewrite, or NULL */
    const char *tied_to;    /* a repository that must stay as it is when this does, or NULL */
    const char *stays_with; /* such a unit, when it stays; or NULL */
    bool is_repository;     /* git's, which has a finer rule */
    bool is_new_repository; /* one that the oldest version lacks, so that only the plain rule applies */
    bool is_open;           /* see units_note_open */
} Unit;

/* Sorted by path. Only a repository can have others within it. */
typedef LIST_OF(Unit) Units;

/* Versions of a tree, the oldest first. */
#define VERSIONS(...) ((const Manifest *const[]){__VA_ARGS__, NULL})

/* The units that the changes fall in, by what any of the versions holds. Without a tree, no file is read. */
Units units_find(const Tree *tree, const Manifest *const *versions, const Changes *changes);

/* Finds out which of them a process has open. */
void units_note_open(const Tree *tree, const Manifest *now, Units *units);

/* The innermost one that has the path, or NULL. */
const Unit *units_around(const Units *units, const char *path);

/* Naming any part of a unit selects all of it. */
bool unit_is_selected(const Unit *unit, const StrVec *only);

Manifest unit_entries(const Unit *unit, const Manifest *manifest);
Changes unit_changes(const Unit *unit, const Manifest *before, const Manifest *after);

/* Whether its data differs: what a reader leaves behind does not count. */
bool unit_differs(const Unit *unit, const Manifest *a, const Manifest *b);

/* Whether the store has all of this version of it. */
bool unit_is_held(const Unit *unit, const Manifest *manifest);

/* "app.db, an SQLite database: REASON" */
const char *unit_text(const Unit *unit, const char *reason);
