/* Memory. Everything that sagent allocates belongs to one pool and lives until the process
 * exits, so strings and lists are passed around as plain values and nobody frees them. Code that
 * repeats (a server loop, a walk over many files) opens a POOL_SCOPE to give memory back. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Zeroed memory. Running out ends the process. */
void *pool_alloc(size_t size) __attribute__((returns_nonnull));

/* Like realloc. The block stays in the scope that first allocated it. */
void *pool_resize(void *block, size_t size) __attribute__((returns_nonnull));

/* Frees all that is allocated from here to the end of the enclosing block, also by the functions that it calls.
 * There are two ways to be left with a dangling pointer:
 *
 * - Keeping a string, a list, JSON or an Error that was made inside. Copy it into a Buf from outside instead.
 * - Adding to a list or a Buf from outside that has no memory yet, because a zeroed one gets its memory from
 * the scope that first adds to it. Start it with LIST_RESERVE or buf_of("") first; after that it may grow
 * anywhere.
 *
 * Under AddressSanitizer, as in the unit tests, the next use of such a pointer stops the program. */
#define POOL_SCOPE void *const pool_scope __attribute__((cleanup(pool_release), unused)) = pool_alloc(0)
void pool_release(void *const *mark);

/* A growable array, valid when zeroed. Growing moves the items: copy a list only when it is complete.
 * Before growing one inside a POOL_SCOPE, read the rule there. */
#define LIST_OF(type)    \
    struct {             \
        type *items;     \
        size_t len, cap; \
    }

/* Makes room for one more item. A list that has no memory yet gets it from the current scope. */
#define LIST_RESERVE(list) \
    ((list)->items =       \
         pool_make_room((list)->items, (list)->len, &(list)->cap, sizeof(__typeof__(*(list)->items))))
void *pool_make_room(void *items, size_t len, size_t *cap, size_t item_size) __attribute__((returns_nonnull));

/* Appends an item. One zeroed slot always follows the last, so a list of strings is also an argv. */
#define PUSH(list, ...)                             \
    do {                                            \
        LIST_RESERVE(list);                         \
        (list)->items[(list)->len] = (__VA_ARGS__); \
        (list)->len++;                              \
    } while (0)

/* Loops with `it` pointing at each item. */
// NOLINTBEGIN(bugprone-macro-parentheses): `it` is a name being declared
#define EACH(it, list) \
    for (__typeof__((list)->items[0]) *it = (list)->items; it && it < (list)->items + (list)->len; it++)
#define EACH_IN_ARRAY(it, array) for (__typeof__(&(array)[0]) it = (array); it < (array) + COUNT(array); it++)
#define EACH_STRING(it, strings) for (const char *const *it = (strings); it && *it; it++)
// NOLINTEND(bugprone-macro-parentheses)
