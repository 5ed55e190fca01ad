/* What does not count as a run's change, in the folders that are there to be added to. */
#include <fcntl.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/checkpoint/units.h"

static bool has_only_grown(const Tree *tree, const Change *change)
{
    if (!entry_is(change->before, ENTRY_FILE) || !entry_is(change->after, ENTRY_FILE) ||
        change->after->size < change->before->size)
        return false;
    POOL_SCOPE;
    const char *physical = tree_path(tree, change->path);
    char id[CONTENT_ID_SIZE];
    struct stat info;
    AUTO_FD folder = folder_open_physical(path_parent(physical));
    AUTO_FD file = file_open_regular_at(folder, path_name(physical), O_RDONLY, &info);
    Intake only_ids = intake_open(NULL);
    int64_t size = change->before->size;
    return file >= 0 && intake_file(&only_ids, file, &size, NULL, id) && str_eq(id, change->before->content);
}

/* An agent's memory lies among its transcripts, and is read as instructions in later conversations. */
static bool is_memory(const Manifest *now, const char *path)
{
    const StrVec parts = str_split(path, "/");
    return parts.len > 1 && str_eq(parts.items[1], "memory") &&
           (parts.len > 2 || manifest_within(now, path).len > 1); /* the agent makes the folder at its start */
}

static bool is_growth(const Tree *tree, const Manifest *now, const Change *change)
{
    const OutsideKind kind = outside_kind(change->path);
    if (kind == OUTSIDE_DROP)
        return !change->before;
    if (kind != OUTSIDE_TRANSCRIPTS)
        return false;
    if (entry_is(change->before, ENTRY_FOLDER) && entry_is(change->after, ENTRY_FOLDER))
        return true; /* only its mode differs */
    if (is_memory(now, change->path))
        return false;
    return !change->before || has_only_grown(tree, change) ||
           (entry_is_left_out(change->before) && change->after && change->after->size >= change->before->size);
}

/* A unit that has lost or changed a part counts with all that it has gained. */
static bool is_in_changed_unit(const Units *units, const bool *is_changed, const char *path)
{
    const Unit *unit = units_around(units, path);
    return unit && is_changed[unit - units->items];
}

static const bool *find_changed(const Units *units, const Changes *changes)
{
    bool *is_changed = pool_alloc(units->len + 1);
    EACH (change, changes) {
        const Unit *unit = change->before ? units_around(units, change->path) : NULL;
        if (unit && !str_eq(change->path, unit->scratch))
            is_changed[unit - units->items] = true;
    }
    return is_changed;
}

Manifest manifest_without_growth(const Tree *tree, const Manifest *before, const Manifest *now,
                                 const Manifest *planned)
{
    Changes back = {0};
    const char *counted = NULL; /* a folder that counts as new, and so all that is in it does */
    EACH (root, &tree->outside) {
        const Manifest was = manifest_within(before, *root), is = manifest_within(now, *root);
        const Changes changes = manifest_compare(&was, &is);
        const Units units = outside_kind(*root) == OUTSIDE_DROP
                                ? units_find(NULL, VERSIONS(before, now), &changes)
                                : (Units){0};
        const bool *is_changed = find_changed(&units, &changes);
        EACH (change, &changes) {
            if ((counted && path_within(change->path, counted)) ||
                is_in_changed_unit(&units, is_changed, change->path))
                continue;
            if (is_growth(tree, now, change) &&
                (!planned || entries_equal(manifest_find(planned, change->path), change->before)))
                PUSH(&back, (Change){change->path, change->after, change->before});
            else if (!entry_is(change->before, ENTRY_FOLDER))
                counted = change->path;
        }
    }
    return back.len > 0 ? manifest_apply(now, &back) : *now;
}
