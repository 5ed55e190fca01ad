/* Listing a tree for a snapshot, and deciding what is left out of it. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/sys/signals.h"

/* A file changed within the last tick of the file system's clock could change again and keep its stamp, so it
 * gets none. The steps are those ticks. */
enum { DEEPEST = 200, FINE_STEP_MS = 50, COARSE_STEP_MS = 2000 };

typedef struct {
    const Store *store;
    const Tree *tree;
    const Manifest *base, *known;
    SavedModes *modes;
    const char *staging_name;
    Rebuildable rebuildable;
    StrVec skipped;
    int64_t started_ms;
    const bool *unchanged;    /* for each known entry */
    LIST_OF(Entry) too_large; /* in the base */
    StrVec asked, ignored;    /* git's answers about folders that may be rebuildable */

    /* Of one pass. */
    Manifest found;
    size_t in_base, in_known;
    StrVec guessed_in, guessed_out;
} Walk;

typedef struct {
    int fd, depth;
    dev_t device;
    bool has_fine_times, in_git;
} OpenFolder;

/* What is known of one path. */
typedef struct {
    const char *path, *name;
    const Entry *in_base, *known;
    struct stat info;
    bool is_forced; /* another process of sagent's has it open, and `info` has the user's mode */
} PathInfo;

typedef struct {
    const char *path, *name;
} Member;
typedef LIST_OF(Member) Members;

static uint64_t trusted_stamp(const Walk *walk, const OpenFolder *place, const struct stat *info)
{
    const int64_t step_ms = place->has_fine_times ? FINE_STEP_MS : COARSE_STEP_MS;
    return file_changed_ns(info) / 1000000 < walk->started_ms - step_ms ? stamp_of(info) : 0;
}

static uint64_t identity_of(const struct stat *info)
{
    return (((uint64_t)file_modified_ns(info) * 31 + (uint64_t)info->st_ino) * 1000003 +
            (uint64_t)info->st_size) |
           1;
}

static void leave_out(Walk *walk, const PathInfo *item, EntryKind kind)
{
    const uint64_t stamp = kind == ENTRY_UNREADABLE ? (uint64_t)file_modified_ns(&item->info) : 0;
    PUSH(&walk->found, (Entry){item->path, NO_CONTENT, stamp, .kind = kind});
}

/* The base's entry for this path if the base left it out, or NULL. A too large item is recognised after a move,
 * or undo would take it for something that the run made. */
static const Entry *left_out_before(const Walk *walk, const PathInfo *item)
{
    const Entry *old = item->in_base;
    if (entry_is(old, ENTRY_TOO_LARGE) || entry_is(old, ENTRY_IGNORED) || entry_is(old, ENTRY_PROTECTED) ||
        (entry_is(old, ENTRY_REBUILDABLE) && S_ISDIR(item->info.st_mode)))
        return old;
    EACH (large, &walk->too_large)
        if (large->identity == identity_of(&item->info))
            return large;
    return NULL;
}

/* A run must not hide its work by removing permissions. What was unreadable before the run stays so. */
static SavedModes *saved_modes_for(const Walk *walk, const PathInfo *item)
{
    return walk->base && !entry_is(item->in_base, ENTRY_UNREADABLE) ? walk->modes : NULL;
}

static bool list_members(const Walk *walk, int folder, const char *path, Members *members)
{
    StrVec names;
    const bool is_whole = folder_read(folder, &names);
    EACH (name, &names) {
        const char *inner = path_join(path, *name);
        if (*path == '/' && str_starts(*name, KEEPER_FILE)) /* it is there only while a sandbox runs */
            continue;
        if (!str_eq(*name, walk->staging_name)) {
            PUSH(members, (Member){inner, *name});
            continue;
        }
        /* We hold the store's lock, so the undo that was writing it has been killed. */
        AUTO_SAVED_MODES(modes);
        AUTO_FD writable = folder_force_open(&modes, path_parent(tree_path(walk->tree, inner)), W_OK);
        unlinkat(writable, *name, 0);
    }
    return is_whole;
}

static Members known_members(const Walk *walk, const Entry *folder)
{
    Members members = {0};
    const Entry *end = manifest_skip(walk->known, folder);
    const size_t skipped = strlen(folder->path) + 1;
    for (const Entry *entry = folder + 1; entry < end; entry = manifest_skip(walk->known, entry))
        PUSH(&members, (Member){entry->path, entry->path + skipped});
    return members;
}

/* A rebuildable folder must be ignored by git. To call git only once, this guesses from the last snapshot, and
 * the walk is repeated if a guess was wrong. */
static bool is_rebuildable(Walk *walk, const PathInfo *item, const Members *members)
{
    if ((item->in_base && !entry_is_left_out(item->in_base)) || item->path == strrchr(item->path, '/'))
        return false;
    bool may_be = patterns_match(&walk->rebuildable.names, item->path, true);
    EACH (member, members) {
        if (str_eq(member->name, ".git"))
            return false;
        may_be = may_be || strings_have(walk->rebuildable.markers.items, member->name);
    }
    if (!may_be || vec_sorted_has(&walk->asked, item->path))
        return may_be && vec_sorted_has(&walk->ignored, item->path);
    const bool guess = !entry_is(item->known, ENTRY_FOLDER);
    vec_push(guess ? &walk->guessed_out : &walk->guessed_in, item->path);
    return guess;
}

static void visit(Walk *walk, const OpenFolder *place, const Member *member);

static void visit_folder(Walk *walk, const OpenFolder *outer, const PathInfo *item)
{
    const bool lacks_permissions = (item->info.st_mode & (S_IRUSR | S_IXUSR)) != (S_IRUSR | S_IXUSR);
    SavedModes *modes = lacks_permissions ? saved_modes_for(walk, item) : NULL;
    AUTO_FD fd = lacks_permissions && item->is_forced && !modes
                     ? -1
                     : folder_force_open_at(modes, outer->fd, item->name,
                                            modes ? tree_path(walk->tree, item->path) : NULL);
    const OpenFolder place = {fd, outer->depth + 1, item->info.st_dev,
                              item->info.st_dev == outer->device ? outer->has_fine_times
                                                                 : folder_times_are_reliable(fd),
                              outer->in_git || str_eq(item->name, ".git")};
    const uint64_t stamp =
        place.has_fine_times && !item->is_forced ? trusted_stamp(walk, &place, &item->info) : 0;
    const bool is_known = stamp && entry_is(item->known, ENTRY_FOLDER) && item->known->stamp == stamp;
    Members members = is_known ? known_members(walk, item->known) : (Members){0};
    if (fd < 0 ||
        (!is_known && (faccessat(fd, ".", X_OK, 0) != 0 || !list_members(walk, fd, item->path, &members)))) {
        leave_out(walk, item, ENTRY_UNREADABLE);
    } else if (!place.in_git && is_rebuildable(walk, item, &members)) {
        leave_out(walk, item, ENTRY_REBUILDABLE);
    } else {
        PUSH(&walk->found,
             (Entry){item->path, NO_CONTENT, stamp, .mode = item->info.st_mode & 03777U, .kind = ENTRY_FOLDER});
        EACH (member, &members)
            visit(walk, &place, member);
    }
}

static void visit_file(Walk *walk, const OpenFolder *place, const PathInfo *item)
{
    const struct stat *info = &item->info;
    const bool is_link = S_ISLNK(info->st_mode);
    Entry entry = {item->path,
                   .stamp = trusted_stamp(walk, place, info),
                   .identity = !is_link && info->st_nlink > 1 ? (uint64_t)info->st_ino : 0,
                   .size = info->st_size,
                   .modified_ns = is_link ? 0 : file_modified_ns(info),
                   .mode = is_link ? 0 : info->st_mode & 06777U,
                   .kind = is_link ? ENTRY_LINK : ENTRY_FILE};
    if (entry.stamp && entry_is(item->known, entry.kind) && item->known->stamp == entry.stamp)
        entry.content = item->known->content;
    PUSH(&walk->found, entry);
}

static void visit(Walk *walk, const OpenFolder *place, const Member *member)
{
    const Entry *in_base = manifest_seek(walk->base, &walk->in_base, member->path);
    const Entry *known = manifest_seek(walk->known, &walk->in_known, member->path);
    const bool is_protected = !in_base && vec_sorted_has(&walk->skipped, member->path);
    if (entry_has_content(known) && walk->unchanged[known - walk->known->items] && !is_protected &&
        (in_base ? !entry_is_left_out(in_base) : walk->too_large.len == 0)) {
        PUSH(&walk->found, *known);
        return;
    }
    PathInfo item = {member->path, member->name, in_base, known, .is_forced = false};
    if (signals_stop() && !walk->store->is_closing)
        return;
    if (fstatat(place->fd, item.name, &item.info, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno != ENOENT)
            leave_out(walk, &item, ENTRY_UNREADABLE);
        return;
    }
    if (S_ISDIR(item.info.st_mode) && !(known && known->stamp == stamp_of(&item.info)))
        item.is_forced =
            mode_unforce_at(walk->modes, place->fd, item.name, tree_path(walk->tree, item.path), &item.info);
    const Entry *followed = left_out_before(walk, &item);
    if (followed || is_protected)
        leave_out(walk, &item, followed ? followed->kind : ENTRY_PROTECTED);
    else if (S_ISDIR(item.info.st_mode) && place->depth < DEEPEST)
        visit_folder(walk, place, &item);
    else if (S_ISREG(item.info.st_mode) || S_ISLNK(item.info.st_mode))
        visit_file(walk, place, &item);
    else
        leave_out(walk, &item, ENTRY_SPECIAL);
}

static void visit_outside(Walk *walk, const char *root)
{
    const char *physical = tree_path(walk->tree, root);
    AUTO_FD above = folder_open_physical(path_parent(physical));
    if (above >= 0)
        visit(walk, &(OpenFolder){above, .in_git = str_eq(root, OUTSIDE_GIT)},
              &(Member){root, path_name(physical)});
}

static bool visit_top(Walk *walk)
{
    const char *physical = walk->tree->top;
    AUTO_FD above = folder_open_physical(path_parent(physical));
    AUTO_FD top = folder_force_open_at(walk->base ? walk->modes : NULL, above, path_name(physical), physical);
    struct stat info;
    Members members = {0};
    if (top < 0 || fstat(top, &info) != 0 || !list_members(walk, top, "", &members))
        return false;
    const OpenFolder place = {top, .device = info.st_dev, .has_fine_times = folder_times_are_reliable(top)};
    EACH (member, &members)
        visit(walk, &place, member);
    return true;
}

static bool walk_once(Walk *walk)
{
    const StrVec roots = tree_roots(walk->tree);
    saved_modes_return(walk->modes); /* or a second pass would record what the first one added */
    walk->found = (Manifest){0};
    walk->in_base = walk->in_known = walk->guessed_in.len = walk->guessed_out.len = 0;
    branches_add(walk->tree, walk->base, &walk->found);
    EACH (root, &roots)
        if (**root)
            visit_outside(walk, *root);
    return walk->tree->skips_top || visit_top(walk);
}

static bool guesses_were_right(Walk *walk)
{
    StrVec folders = {0};
    EACH (folder, &walk->guessed_in)
        vec_push(&folders, *folder);
    EACH (folder, &walk->guessed_out)
        vec_push(&folders, *folder);
    const StrVec ignored = tree_ignored(walk->tree, &folders);
    vec_extend(&walk->asked, folders.items);
    vec_extend(&walk->ignored, ignored.items);
    vec_sort(&walk->asked);
    vec_sort(&walk->ignored);
    bool hold = ignored.len == walk->guessed_out.len;
    EACH (folder, &walk->guessed_out)
        hold &= vec_sorted_has(&ignored, *folder);
    return hold;
}

/* Gives each too large item a stamp and an identity, so that a later snapshot can tell if it
 * changed or moved. */
static void mark_too_large(const Tree *tree, Manifest *found)
{
    EACH (entry, found) {
        if (entry->kind != ENTRY_TOO_LARGE)
            continue;
        const char *path = tree_path(tree, entry->path);
        AUTO_FD parent = folder_open_physical(path_parent(path));
        struct stat info;
        const TreeSummary summary = tree_summary_at(parent, path_name(path));
        entry->stamp = (uint64_t)summary.changed_ns;
        entry->size = summary.bytes;
        entry->identity =
            fstatat(parent, path_name(path), &info, AT_SYMLINK_NOFOLLOW) == 0 ? identity_of(&info) : 0;
    }
}

bool tree_walk(const Store *store, const Tree *tree, const Manifest *base, const Manifest *known,
               SavedModes *modes, Manifest *found, Error *err)
{
    Walk walk = {store,
                 tree,
                 base,
                 known,
                 modes,
                 store_staging_name(store),
                 rebuildable_of(tree),
                 tree_skipped(tree),
                 .started_ms = clock_now_ms()};
    for (size_t i = 0; base && i < base->len; i++)
        if (base->items[i].kind == ENTRY_TOO_LARGE)
            PUSH(&walk.too_large, base->items[i]);
    walk.unchanged = stamps_check(tree, known);
    do {
        if (!walk_once(&walk))
            return fail_errno(err, "cannot read %s", tree->top);
        if (signals_stop() && !store->is_closing)
            return fail(err, "interrupted");
    } while (!guesses_were_right(&walk));
    manifest_fit_limit(&walk.found, base, tree->limit);
    mark_too_large(tree, &walk.found);
    *found = walk.found;
    return true;
}
