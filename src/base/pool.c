#include "sagent/base/pool.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sagent/base/error.h"

/* Each block is its own malloc, and a scope really frees its blocks. AddressSanitizer therefore sees every
 * overrun, and poisons what a scope has released. */
typedef struct Block {
    struct Block *older, *newer;
    max_align_t data[];
} Block;

static Block *newest;

static Block *block_of(void *data)
{
    return (Block *)(void *)((char *)data - offsetof(Block, data));
}

static Block *reallocate(Block *block, size_t size)
{
    Block *moved = size < SIZE_MAX / 2 ? realloc(block, sizeof(Block) + size) : NULL;
    if (!moved) {
        fputs("sagent: out of memory\n", stderr);
        _exit(EXIT_REFUSED);
    }
    return moved;
}

static void *link_block(Block *block)
{
    if (block->older)
        block->older->newer = block;
    if (block->newer)
        block->newer->older = block;
    else
        newest = block;
    return block->data;
}

void *pool_alloc(size_t size)
{
    Block *block = reallocate(NULL, size);
    memset(block, 0, sizeof(Block) + size);
    block->older = newest;
    return link_block(block);
}

void *pool_resize(void *block, size_t size)
{
    return block ? link_block(reallocate(block_of(block), size)) : pool_alloc(size);
}

void pool_release(void *const *mark)
{
    Block *const survivor = block_of(*mark)->older;
    while (newest != survivor) {
        Block *block = newest;
        newest = block->older;
        free(block);
    }
    if (newest)
        newest->newer = NULL;
}

void *pool_make_room(void *items, size_t len, size_t *cap, size_t item_size)
{
    if (!items || len + 2 > *cap) {
        *cap = len * 2 + 8;
        items = pool_resize(items, *cap * item_size);
    }
    memset((char *)items + len * item_size, 0, 2 * item_size);
    return items;
}
