/* Choosing what a checkpoint leaves out when a tree is too large. No I/O.
 *
 * An item is a large file, or a folder with much in it besides its large files. Items are kept in the order of
 * their rank, and then of their files' average size, so that source code comes before data. */
#include <stdlib.h>

#include "sagent/base/path.h"
#include "sagent/checkpoint/manifest.h"

enum {
    ENTRY_WEIGHT = 256 /* counted for each entry, so that many tiny files reach the limit too */,
    LARGE_SHARE = 64
};

/* Folders that can usually be built again, though their names do not prove it. */
static const char *const build_folders[] = {
    "build", "_build",      "dist",   "target",        "Pods",       ".gradle",    ".next",
    ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".dart_tool", ".zig-cache", NULL};

typedef enum { RANK_WORKSPACE, RANK_OUTSIDE, RANK_BUILT } Rank;

typedef struct {
    int64_t weight, count;
    size_t at;
    Rank rank;
} Item;

typedef struct {
    const Manifest *manifest;
    int64_t large;
    int64_t *weights;
    bool *is_old; /* the base covers it */
    bool *is_item, *is_dropped;
    LIST_OF(Item) items;
} Cut;

static size_t index_after(const Cut *cut, size_t at)
{
    return (size_t)(manifest_skip(cut->manifest, &cut->manifest->items[at]) - cut->manifest->items);
}

static void add_item(Cut *cut, Item item)
{
    cut->is_item[item.at] = true;
    PUSH(&cut->items, item);
}

static Rank rank_of(const Entry *entry, Rank outer)
{
    if (entry->kind == ENTRY_FOLDER && strings_have(build_folders, path_name(entry->path)) &&
        !path_in_git(entry->path))
        return RANK_BUILT;
    return outer == RANK_WORKSPACE && outside_kind(entry->path) != OUTSIDE_NONE ? RANK_OUTSIDE : outer;
}

/* Makes items of the large parts within an entry, and returns the weight of the remainder. */
static Item find_items(Cut *cut, size_t at, Rank outer, bool is_top)
{
    Item rest = {cut->weights[at], 1, at, rank_of(&cut->manifest->items[at], outer)};
    const bool stands_alone = is_top || rest.rank != outer;
    const size_t end = index_after(cut, at);
    for (size_t inner = at + 1; inner < end; inner = index_after(cut, inner)) {
        const Item part = find_items(cut, inner, rest.rank, false);
        rest.weight += part.weight;
        rest.count += part.count;
    }
    if (rest.weight < cut->large && !(stands_alone && rest.weight > 0))
        return rest;
    add_item(cut, rest);
    return (Item){0};
}

static int by_worth(const void *a, const void *b)
{
    const Item *x = a, *y = b;
    if (x->rank != y->rank)
        return x->rank > y->rank ? 1 : -1;
    const int64_t difference = x->weight / x->count - y->weight / y->count;
    return difference ? (difference > 0) - (difference < 0) : (x->at > y->at) - (x->at < y->at);
}

/* Marks what lies within a dropped item. A folder is dropped as a whole only if nothing in it stays. */
static bool mark_dropped(Cut *cut, size_t at, bool outer_is_dropped)
{
    const bool is_dropped = cut->is_item[at] ? cut->is_dropped[at] : outer_is_dropped;
    const bool is_folder = cut->manifest->items[at].kind == ENTRY_FOLDER;
    bool whole = is_dropped && (!cut->is_old[at] || (!is_folder && cut->weights[at] > 0));
    const size_t end = index_after(cut, at);
    for (size_t inner = at + 1; inner < end; inner = index_after(cut, inner))
        whole &= mark_dropped(cut, inner, is_dropped);
    return cut->is_dropped[at] = whole;
}

/* Against a base only growth counts: what a checkpoint covered is never dropped for the sake
 * of something new. */
static int64_t weigh(Cut *cut, const Manifest *base, int64_t limit)
{
    int64_t total = 0;
    for (size_t i = 0, in_base = 0; i < cut->manifest->len; i++) {
        const Entry *entry = &cut->manifest->items[i], *old = manifest_seek(base, &in_base, entry->path);
        cut->is_old[i] = old && !entry_is_left_out(old);
        const int64_t size = entry_has_content(entry) ? entry->size : 0;
        const int64_t growth = size - (cut->is_old[i] ? old->size : 0);
        /* Capped, so that no sum overflows. */
        cut->weights[i] = growth < 0 || entry_is_left_out(entry) ? 0
                          : growth > limit                       ? limit + 1
                                                                 : growth + (cut->is_old[i] ? 0 : ENTRY_WEIGHT);
        total += total > limit ? 0 : cut->weights[i];
    }
    return total;
}

static Manifest without_dropped(const Cut *cut)
{
    Manifest kept = {0};
    for (size_t at = 0, end = 0; at < cut->manifest->len; at = end) {
        Entry entry = cut->manifest->items[at];
        end = cut->is_dropped[at] ? index_after(cut, at) : at + 1;
        if (cut->is_dropped[at] && !entry_is_left_out(&entry))
            entry = (Entry){entry.path, NO_CONTENT, .kind = ENTRY_TOO_LARGE};
        PUSH(&kept, entry);
    }
    return kept;
}

void manifest_fit_limit(Manifest *manifest, const Manifest *base, int64_t limit)
{
    const size_t len = manifest->len;
    Cut cut = {manifest,
               limit / LARGE_SHARE,
               pool_alloc(len * sizeof(int64_t)),
               pool_alloc(len),
               pool_alloc(len),
               pool_alloc(len),
               {0}};
    if (weigh(&cut, base, limit) <= limit)
        return;
    for (size_t at = 0; at < len; at = index_after(&cut, at))
        find_items(&cut, at, RANK_WORKSPACE, true);
    if (cut.items.items)
        qsort(cut.items.items, cut.items.len, sizeof(Item), by_worth);
    int64_t room = limit;
    EACH (item, &cut.items) {
        cut.is_dropped[item->at] = item->weight > room;
        room -= item->weight > room ? 0 : item->weight;
    }
    for (size_t at = 0; at < len; at = index_after(&cut, at))
        mark_dropped(&cut, at, false);
    *manifest = without_dropped(&cut);
}
