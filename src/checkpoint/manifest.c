/* Entries, and finding them in a manifest. */
#include "sagent/checkpoint/manifest.h"

#include <stdlib.h>
#include <string.h>

#include "sagent/base/path.h"

bool entry_is(const Entry *entry, EntryKind kind)
{
    return entry && entry->kind == kind;
}

bool entry_has_content(const Entry *entry)
{
    return entry_is(entry, ENTRY_FILE) || entry_is(entry, ENTRY_LINK);
}

const char *entry_why_left_out(const Entry *entry)
{
    switch (entry->kind) {
    case ENTRY_SPECIAL:
        return "not an ordinary file";
    case ENTRY_UNREADABLE:
        return "unreadable";
    case ENTRY_TOO_LARGE:
        return "past SAGENT_CHECKPOINT_LIMIT";
    case ENTRY_REBUILDABLE:
        return "in SAGENT_REBUILDABLE";
    case ENTRY_PROTECTED:
        return "protected";
    case ENTRY_IGNORED:
        return "left out by an earlier version";
    default:
        return NULL;
    }
}

bool entry_is_left_out(const Entry *entry)
{
    return entry && entry_why_left_out(entry);
}

/* A file's set-id bits are noted, but are never written, and so do not count. */
static unsigned permissions(const Entry *entry)
{
    return entry->mode & (entry->kind == ENTRY_FOLDER ? 03777U : 0777U);
}

bool entries_equal(const Entry *a, const Entry *b)
{
    if (!a || !b)
        return a == b;
    if (entry_is_left_out(a) && entry_is_left_out(b))
        return a->stamp == b->stamp || !a->stamp || !b->stamp;
    return a->kind == b->kind && permissions(a) == permissions(b) &&
           (a->content == b->content || str_eq(a->content, b->content));
}

const Entry *entry_copy(Entry entry)
{
    return memcpy(pool_alloc(sizeof entry), &entry, sizeof entry);
}

static int compare_with_path(const void *path, const void *entry)
{
    return path_order(path, ((const Entry *)entry)->path);
}

const Entry *manifest_find(const Manifest *manifest, const char *path)
{
    return manifest && manifest->items
               ? bsearch(path, manifest->items, manifest->len, sizeof(Entry), compare_with_path)
               : NULL;
}

const Entry *manifest_seek(const Manifest *manifest, size_t *at, const char *path)
{
    for (; manifest && *at < manifest->len; ++*at) {
        const int order = path_order(manifest->items[*at].path, path);
        if (order >= 0)
            return order == 0 ? &manifest->items[(*at)++] : NULL;
    }
    return NULL;
}

const Entry *manifest_skip(const Manifest *manifest, const Entry *entry)
{
    const Entry *low = entry + 1, *high = entry->kind == ENTRY_FOLDER ? manifest->items + manifest->len : low;
    while (low < high) {
        const Entry *middle = low + (high - low) / 2;
        if (path_within(middle->path, entry->path))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Manifest manifest_within(const Manifest *manifest, const char *path)
{
    const Entry *first = manifest_find(manifest, path);
    if (!first)
        return (Manifest){0};
    return (Manifest){manifest->items + (first - manifest->items),
                      .len = (size_t)(manifest_skip(manifest, first) - first)};
}

const Entry *manifest_leaves_out(const Manifest *manifest, const char *path)
{
    const Entry *entry = manifest_find(manifest, path);
    if (entry || strrchr(path, '/') == NULL || strrchr(path, '/') == path)
        return entry_is_left_out(entry) ? entry : NULL;
    return manifest_leaves_out(manifest, path_parent(path));
}

bool path_is_selected(const char *path, const StrVec *only)
{
    EACH (wanted, only)
        if (!**wanted || path_within(path, *wanted))
            return true;
    return only->len == 0;
}
