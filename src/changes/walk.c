/* Listing a tree for a snapshot, and deciding what the snapshot covers. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "sagent/os.h"
#include "sagent/path.h"
#include "sagent/pattern.h"

enum { MOST_FILES = 200000, DEEPEST = 200, TIME_STEP_SECONDS = 2 /* of the coarsest file systems */ };
#define MOST_BYTES ((int64_t)2 << 30)
#define SMALL_FILE ((int64_t)MIB)

typedef struct {
    const char *path;
    Patterns ignores;
    StrVec tracked;
    bool has_read_index;
} Checkout;

typedef struct {
    const char *tree;
    const Manifest *base, *known;
    Manifest found;
    int64_t entries, files, bytes; /* of what the base lacks */
    int64_t started;
} Walk;

typedef struct {
    Checkout *checkout;
    bool ignored; /* entered only for the sake of something in it */
    bool in_git;
    int depth;
} Place;

static uint64_t stamp_of(const struct stat *info, int64_t started)
{
    /* A second change within the same tick would leave the same stamp. */
    if (info->st_ctime >= started - TIME_STEP_SECONDS)
        return 0;
    return ((uint64_t)file_changed_ns(info) * 31 + (uint64_t)info->st_ino) * 1000003 + (uint64_t)info->st_size;
}

static bool is_tracked(const Walk *walk, Checkout *checkout, const char *path)
{
    if (!checkout->has_read_index)
        checkout->tracked = tracked_paths(path_join(walk->tree, checkout->path));
    checkout->has_read_index = true;
    return sorted_covers(&checkout->tracked, *checkout->path ? path_below(path, checkout->path) : path);
}

static bool is_ignored(const Place *place, const char *path, const struct stat *info)
{
    const bool folder = S_ISDIR(info->st_mode);
    return !place->in_git && (place->ignored || ((folder || info->st_size > SMALL_FILE) &&
                                                 patterns_match(&place->checkout->ignores, path, folder)));
}

static bool is_over_budget(const Walk *walk, int64_t more_bytes)
{
    return walk->files > MOST_FILES || walk->entries > (int64_t)2 * MOST_FILES ||
           walk->bytes + more_bytes > MOST_BYTES;
}

static EntryKind kind_of(const Walk *walk, const Place *place, const char *path, const struct stat *info,
                         bool ignored)
{
    const Entry *in_base = manifest_find(walk->base, path);
    const bool covered =
        in_base ? in_base->kind != ENTRY_LEFT_OUT : !ignored || is_tracked(walk, place->checkout, path);
    /* With a base, size is no reason to fail: a huge file must not be a way to prevent an undo. */
    const bool too_much =
        walk->base && (in_base ? info->st_size > MOST_BYTES : is_over_budget(walk, info->st_size));
    if (!covered || too_much || place->depth > DEEPEST)
        return ENTRY_LEFT_OUT;
    return S_ISREG(info->st_mode)   ? ENTRY_FILE
           : S_ISDIR(info->st_mode) ? ENTRY_FOLDER
           : S_ISLNK(info->st_mode) ? ENTRY_LINK
                                    : ENTRY_LEFT_OUT;
}

static void add_ignores(Patterns *ignores, const Walk *walk, const char *folder, const char *file)
{
    Buf text = {0};
    if (file_read_physical(path_join(path_join(walk->tree, folder), file), MIB, &text))
        patterns_add(ignores, buf_text(&text), folder);
}

static void walk_folder(Walk *walk, int folder, const char *path, Place place);

static void visit(Walk *walk, int folder, const char *name, const char *path, Place place)
{
    struct stat info;
    if (fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    place.in_git |= str_eq(name, ".git") && !place.ignored;
    const bool ignored = is_ignored(&place, path, &info);
    Entry entry = {path, "-", .kind = kind_of(walk, &place, path, &info, ignored)};
    AUTO_FD inner = entry.kind == ENTRY_FOLDER ? folder_open_at(folder, name) : -1;
    if (entry.kind == ENTRY_FOLDER && (inner < 0 || !(info.st_mode & S_IXUSR)))
        entry.kind = ENTRY_LEFT_OUT;
    entry.mode = entry.kind == ENTRY_FILE     ? info.st_mode & 0777U
                 : entry.kind == ENTRY_FOLDER ? info.st_mode & 03777U
                                              : 0;
    if (entry.kind == ENTRY_FILE || entry.kind == ENTRY_LINK) {
        const Entry *known = manifest_find(walk->known, path);
        entry.stamp = stamp_of(&info, walk->started);
        entry.blob = known && entry.stamp && known->stamp == entry.stamp && known->kind == entry.kind
                         ? known->blob
                         : NULL;
        entry.size = info.st_size;
    }
    if (!manifest_find(walk->base, path)) {
        walk->entries++;
        walk->files += entry.kind == ENTRY_FILE || entry.kind == ENTRY_LINK;
        walk->bytes += entry.size;
    }
    PUSH(&walk->found, entry);
    if (entry.kind == ENTRY_FOLDER)
        walk_folder(walk, inner, path, (Place){place.checkout, ignored, place.in_git, place.depth + 1});
}

static bool is_too_large(const Walk *walk)
{
    return !walk->base && is_over_budget(walk, 0);
}

static void walk_folder(Walk *walk, int folder, const char *path, Place place)
{
    const StrVec names = folder_list_fd(folder);
    Checkout nested = {.path = path};
    if (!place.checkout || (!place.in_git && strings_have(names.items, ".git"))) {
        place.checkout = &nested;
        add_ignores(&nested.ignores, walk, path, ".git/info/exclude");
    }
    const size_t outer_ignores = place.checkout->ignores.len;
    if (strings_have(names.items, ".gitignore"))
        add_ignores(&place.checkout->ignores, walk, path, ".gitignore");
    EACH (name, &names)
        if (!is_too_large(walk))
            visit(walk, folder, *name, path_join(path, *name), place);
    place.checkout->ignores.len = outer_ignores;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const Entry *)a)->path, ((const Entry *)b)->path);
}

bool tree_walk(const char *tree, const Manifest *base, const Manifest *known, Manifest *found, Error *err)
{
    Walk walk = {tree, base, known, .started = clock_now()};
    AUTO_FD top = folder_open(tree);
    if (top < 0)
        return fail_errno(err, "cannot read %s", tree);
    walk_folder(&walk, top, "", (Place){0});
    if (is_too_large(&walk))
        return fail(
            err,
            "the folder has more than %s that git does not ignore\nlist large folders in .gitignore, or set SAGENT_CHECKPOINT=0",
            walk.bytes > MOST_BYTES ? "2 GiB" : "200,000 files");
    if (walk.found.items)
        qsort(walk.found.items, walk.found.len, sizeof(Entry), compare_entries);
    *found = walk.found;
    return true;
}
