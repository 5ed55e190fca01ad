/* What forms a unit. */
#include "sagent/checkpoint/units.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "sagent/base/path.h"

enum { MOST_NAMES = 4, START_SIZE = 16 };

typedef struct {
    const char *what;
    /* A folder, known by its name or by all of the names in it. */
    const char *name, *holds[MOST_NAMES];
    /* Or a file, known by its first bytes or by a companion: a file with its name and one of the endings. */
    const char *magic, *endings[MOST_NAMES];
    size_t magic_at;
    const char *scratch; /* what follows the unit's path in that of its scratch file */
    const char *tied_to; /* beside it */
    bool is_repository;
} Form;

static const Form forms[] = {
    {"a git repository", .holds = {"HEAD", "objects", "refs"}, .is_repository = true},
    {"a worktree's git folder", .holds = {"HEAD", "commondir"}, .scratch = "/index"},
    {"a jj repository", .name = ".jj", .tied_to = ".git"},
    {"a Mercurial repository", .name = ".hg"},
    {"a Sapling repository", .name = ".sl"},
    {"a Subversion checkout", .name = ".svn"},
    {"a Bazaar branch", .name = ".bzr"},
    {"a Pijul repository", .name = ".pijul"},
    {"a Darcs repository", .name = "_darcs"},
    {"a Dolt database", .name = ".dolt"},
    {"an SQLite database", .magic = "SQLite format 3", .endings = {"-journal", "-shm", "-wal"},
     .scratch = "-shm"},
    {"a DuckDB database", .magic = "DUCK", .magic_at = 8, .endings = {".wal"}},
    {"a PostgreSQL database", .holds = {"PG_VERSION", "global"}},
    {"a MySQL database", .holds = {"ibdata1"}},
    {"a MongoDB database", .holds = {"WiredTiger"}},
    {"a LevelDB or RocksDB database", .holds = {"CURRENT", "LOCK"}},
    {"a Badger database", .holds = {"KEYREGISTRY", "MANIFEST"}},
    {"an LMDB database", .holds = {"data.mdb", "lock.mdb"}, .scratch = "/lock.mdb"},
    {"a Redis database", .holds = {"appendonly.aof.manifest"}},
    {"a Chroma database", .holds = {"chroma.sqlite3"}},
    {"a Derby database", .holds = {"service.properties", "seg0"}},
    {"a Lucene index", .holds = {"write.lock"}},
    {"a Delta table", .holds = {"_delta_log"}},
};

typedef struct {
    const Tree *tree;
    const Manifest *const *versions;
    Units units;
} Search;

static bool holds_all(const Manifest *version, const char *folder, const char *const *names)
{
    EACH_STRING (name, names)
        if (!manifest_find(version, path_join(folder, *name)))
            return false;
    return *names != NULL;
}

static const Form *form_of_folder(const Search *search, const char *folder)
{
    POOL_SCOPE;
    for (const Manifest *const *version = search->versions; *version; version++) {
        const Manifest inside = manifest_within(*version, folder);
        EACH_IN_ARRAY (form, forms)
            if (entry_is(inside.items, ENTRY_FOLDER) &&
                (str_eq(form->name, path_name(folder)) || holds_all(&inside, folder, form->holds)))
                return form;
    }
    return NULL;
}

static bool is_ever_a_file(const Search *search, const char *path)
{
    for (const Manifest *const *version = search->versions; *version; version++) {
        const Entry *entry = manifest_find(*version, path);
        if (entry && entry->kind != ENTRY_FOLDER && entry->kind != ENTRY_LINK)
            return true;
    }
    return false;
}

static const Form *form_of_file(const Search *search, const char *path)
{
    POOL_SCOPE;
    const char *physical = search->tree ? tree_path(search->tree, path) : NULL;
    char start[START_SIZE] = "";
    struct stat info;
    AUTO_FD folder = physical ? folder_open_physical(path_parent(physical)) : -1;
    AUTO_FD file = folder >= 0 ? file_open_regular_at(folder, path_name(physical), O_RDONLY, &info) : -1;
    const bool has_start = file >= 0 && fd_read_full(file, start, sizeof start) == START_SIZE;
    EACH_IN_ARRAY (form, forms) {
        if (has_start && form->magic && memcmp(start + form->magic_at, form->magic, strlen(form->magic)) == 0)
            return form;
        EACH_STRING (ending, form->endings)
            if (is_ever_a_file(search, strf("%s%s", path, *ending)))
                return form;
    }
    return NULL;
}

/* The file whose companion this is, or else itself. */
static const char *main_file(const Search *search, const char *path)
{
    EACH_IN_ARRAY (form, forms) {
        EACH_STRING (ending, form->endings) {
            const char *stem = str_ends(path, *ending) ? str_copy(path, strlen(path) - strlen(*ending)) : NULL;
            if (stem && is_ever_a_file(search, stem))
                return stem;
        }
    }
    return path;
}

static Unit unit_at(const Form *form, const char *path)
{
    Unit unit = {path, form->what, .scratch = form->scratch ? strf("%s%s", path, form->scratch) : NULL,
                 .is_repository = form->is_repository};
    if (form->tied_to)
        unit.tied_to = strf("%s%s", str_copy(path, (size_t)(path_name(path) - path)), form->tied_to);
    vec_push(&unit.members, path);
    EACH_STRING (ending, form->endings)
        vec_push(&unit.members, strf("%s%s", path, *ending));
    return unit;
}

/* The nearest unit found so far whose folder holds the path. */
static const Unit *enclosing(const Search *search, const char *path)
{
    for (size_t i = search->units.len; i-- > 0;)
        if (path_within_any(path, search->units.items[i].members.items))
            return &search->units.items[i];
    return NULL;
}

/* A repository that the oldest version lacks has nothing to compare by, so it is a unit like any other. */
static void look_at_folder(Search *search, const char *folder)
{
    const Unit *outer = enclosing(search, folder);
    const Form *form = !outer || outer->is_repository ? form_of_folder(search, folder) : NULL;
    if (!form || (outer && !form->is_repository))
        return;
    Unit unit = unit_at(form, folder);
    unit.is_new_repository = unit.is_repository && !manifest_find(search->versions[0], folder);
    unit.is_repository &= !unit.is_new_repository;
    PUSH(&search->units, unit);
}

/* The workspace itself may be a bare repository or a database's folder. One name alone is no proof of that. */
static void look_at_top(Search *search)
{
    Unit unit = {.path = "."};
    for (const Manifest *const *version = search->versions; *version; version++)
        EACH_IN_ARRAY (form, forms)
            if (!unit.what && form->holds[1] && holds_all(*version, "", form->holds))
                unit.what = form->what;
    for (const Manifest *const *version = search->versions; unit.what && *version; version++)
        EACH (entry, *version)
            if (!strchr(entry->path, '/'))
                vec_push_once(&unit.members, entry->path);
    vec_sort(&unit.members);
    if (unit.what)
        PUSH(&search->units, unit);
}

static int by_path(const void *a, const void *b)
{
    return path_order(((const Unit *)a)->path, ((const Unit *)b)->path);
}

Units units_find(const Tree *tree, const Manifest *const *versions, const Changes *changes)
{
    Search search = {tree, versions, {0}};
    StrVec files = {0};
    const char *previous = NULL;
    if (changes->len > 0 && *changes->items[changes->len - 1].path != '/')
        look_at_top(&search);
    EACH (change, changes) {
        const bool is_folder = entry_is(change->before, ENTRY_FOLDER) || entry_is(change->after, ENTRY_FOLDER);
        for (const char *end = change->path; *end;) {
            end += 1 + strcspn(end + 1, "/");
            const size_t len = (size_t)(end - change->path);
            const bool is_known = previous && strncmp(previous, change->path, len) == 0 &&
                                  (previous[len] == '/' || !previous[len]);
            if (!is_known && (*end || is_folder))
                look_at_folder(&search, str_copy(change->path, len));
        }
        previous = change->path;
        const Unit *outer = enclosing(&search, change->path);
        if ((!outer || (outer->is_repository && !strstr(change->path, "/objects/"))) &&
            is_ever_a_file(&search, change->path))
            vec_push(&files, main_file(&search, change->path));
    }
    vec_sort(&files);
    EACH (file, &files) {
        const Form *form = file > files.items && str_eq(file[-1], *file) ? NULL : form_of_file(&search, *file);
        if (form)
            PUSH(&search.units, unit_at(form, *file));
    }
    if (search.units.items)
        qsort(search.units.items, search.units.len, sizeof(Unit), by_path);
    return search.units;
}

void units_note_open(const Tree *tree, const Manifest *now, Units *units)
{
    EACH (unit, units) {
        const Manifest entries =
            !unit->is_repository && !unit->is_new_repository ? unit_entries(unit, now) : (Manifest){0};
        EACH (entry, &entries) {
            POOL_SCOPE;
            unit->is_open =
                unit->is_open || (entry->kind != ENTRY_FOLDER && file_is_in_use(tree_path(tree, entry->path)));
        }
    }
}

const Unit *units_around(const Units *units, const char *path)
{
    for (size_t i = units->len; i-- > 0;)
        if (path_within_any(path, units->items[i].members.items))
            return &units->items[i];
    return NULL;
}

bool unit_is_selected(const Unit *unit, const StrVec *only)
{
    EACH (path, only)
        if (path_within_any(*path, unit->members.items))
            return true;
    return path_is_selected(unit->path, only);
}

Manifest unit_entries(const Unit *unit, const Manifest *manifest)
{
    Manifest entries = {0};
    EACH (member, &unit->members) {
        const Manifest part = manifest_within(manifest, *member);
        EACH (entry, &part)
            if (entry->kind != ENTRY_SPECIAL) /* such as a server's socket */
                PUSH(&entries, *entry);
    }
    return entries;
}

Changes unit_changes(const Unit *unit, const Manifest *before, const Manifest *after)
{
    const Manifest was = unit_entries(unit, before), is = unit_entries(unit, after);
    return manifest_compare(&was, &is);
}

static bool is_empty_companion(const Unit *unit, const Change *change)
{
    return !path_within(change->path, unit->path) && str_starts(change->path, unit->path) &&
           !str_eq(unit->path, ".") && (!change->before || change->before->size == 0) &&
           (!change->after || change->after->size == 0);
}

bool unit_differs(const Unit *unit, const Manifest *a, const Manifest *b)
{
    const Changes changes = unit_changes(unit, a, b);
    EACH (change, &changes)
        if (!str_eq(change->path, unit->scratch) && !is_empty_companion(unit, change))
            return true;
    return false;
}

bool unit_is_held(const Unit *unit, const Manifest *manifest)
{
    const Manifest entries = unit_entries(unit, manifest);
    EACH (entry, &entries)
        if (entry_is_left_out(entry))
            return false;
    return !manifest_leaves_out(manifest, unit->path);
}

const char *unit_text(const Unit *unit, const char *reason)
{
    return strf("%s, %s: %s", path_spelled_out(unit->path), unit->what, reason);
}
