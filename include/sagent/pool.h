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

/* Frees all that is allocated from here to the end of the enclosing block. */
#define POOL_SCOPE void *const pool_scope __attribute__((cleanup(pool_release), unused)) = pool_alloc(0)
void pool_release(void *const *mark);

/* A growable array, valid when zeroed. Growing moves the items: copy a list only when it is complete. */
#define LIST_OF(type)    \
    struct {             \
        type *items;     \
        size_t len, cap; \
    }

/* Appends an item. One zeroed slot always follows the last, so a list of strings is also an argv. */
#define PUSH(list, ...)                                                                                   \
    do {                                                                                                  \
        (list)->items =                                                                                   \
            pool_make_room((list)->items, (list)->len, &(list)->cap, sizeof(__typeof__(*(list)->items))); \
        (list)->items[(list)->len] = (__VA_ARGS__);                                                       \
        (list)->len++;                                                                                    \
    } while (0)
void *pool_make_room(void *items, size_t len, size_t *cap, size_t item_size) __attribute__((returns_nonnull));

/* Loops with `it` pointing at each item. */
// NOLINTBEGIN(bugprone-macro-parentheses): `it` is a name being declared
#define EACH(it, list) \
    for (__typeof__((list)->items[0]) *it = (list)->items; it && it < (list)->items + (list)->len; it++)
#define EACH_IN_ARRAY(it, array) for (__typeof__(&(array)[0]) it = (array); it < (array) + COUNT(array); it++)
#define EACH_STRING(it, strings) for (const char *const *it = (strings); it && *it; it++)
// NOLINTEND(bugprone-macro-parentheses)
