/* A copy's record, and its life from use to retirement. */
#include <stdio.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/json.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

#define RECORD_FILE "copy.json"
#define RETIRED_FOLDER ".retired" /* has a folder TIME.NAME for each */

enum { RECORD_FORMAT = 2, LONGEST_NAME = 64, RETIRED_SECONDS = 7 * 24 * 60 * 60 };

bool copy_check_name(const char *name, Error *err)
{
    return (str_only(name, LETTERS DIGITS "-_") && strchr(LETTERS, name[0]) && strlen(name) <= LONGEST_NAME) ||
           fail(err, "\"%s\" cannot name a copy\nstart with a letter, and use letters, digits, - and _",
                text_excerpt(name));
}

const char *copy_folder(const char *workspace, const char *name)
{
    return path_resolve(path_join(project_store_at(workspace, STORE_COPIES), name)).physical;
}

bool copy_exists(const char *workspace, const char *name)
{
    return file_exists(path_join(copy_folder(workspace, name), RECORD_FILE));
}

const char *copy_top(const Copy *copy)
{
    return path_join(copy->folder, COPY_TREE);
}

static void add_copy(Copies *copies, const char *folder, const char *name, int64_t retired)
{
    const char *path = path_join(folder, RECORD_FILE);
    struct stat info;
    if (stat(path, &info) != 0)
        return;
    const Json *record = json_parse(file_text(path));
    const int64_t format = json_number(record, "format", 1);
    const char *base = format <= RECORD_FORMAT ? json_string(record, "base", NULL) : NULL;
    PUSH(copies,
         (Copy){name, folder, json_string(record, "id", strf("%s-%s", name, base ? base : "")), base,
                json_strings(record, format == 1 ? "commits" : "refs"), json_string(record, "own_git", NULL),
                json_number(record, "made_ms", file_modified_ns(&info) / 1000000), retired,
                json_strings(record, "hidden")});
}

bool copy_save(const Copy *copy, Error *err)
{
    Json *record = json_object();
    json_set_number(record, "format", RECORD_FORMAT);
    json_set_string(record, "id", copy->id);
    json_set_string(record, "base", copy->base);
    json_set_strings(record, "refs", copy->refs.items);
    json_set_string(record, "own_git", copy->own_git);
    json_set_number(record, "made_ms", copy->made_ms);
    json_set_strings(record, "hidden", copy->hidden.items);
    const Buf text = buf_of(json_print(record));
    return file_write_durable(path_join(copy->folder, RECORD_FILE), &text, 0600, err);
}

/* In milliseconds; 0 for a name that is not a retired copy's. */
static int64_t retirement_in(const char *folder_name)
{
    int64_t time_ms = 0;
    return strchr(folder_name, '.') && str_to_number(str_before(folder_name, "."), INT64_MAX, &time_ms)
               ? time_ms
               : 0;
}

static Copies copies_by_key(const char *key)
{
    Copies copies = {0};
    const char *all = path_resolve(path_join(project_stores_folder(STORE_COPIES), key)).physical;
    const char *retired = path_join(all, RETIRED_FOLDER);
    const StrVec names = folder_list(all), old = folder_list(retired);
    EACH (name, &names)
        add_copy(&copies, path_join(all, *name), *name, 0);
    for (size_t i = old.len; i-- > 0;)
        if (retirement_in(old.items[i]))
            add_copy(&copies, path_join(retired, old.items[i]), strchr(old.items[i], '.') + 1,
                     retirement_in(old.items[i]) / 1000);
    return copies;
}

Copies copies_of_folder(const ProjectFolder *folder)
{
    return copies_by_key(project_folder_key(folder));
}

Copies copies_of(const char *workspace)
{
    const ProjectFolder folder = project_folder(workspace);
    return copies_of_folder(&folder);
}

const Copy *copies_find(const Copies *copies, const char *name, CopyState state)
{
    EACH (copy, copies)
        if (str_eq(copy->name, name) && (copy->retired != 0) == (state == COPY_RETIRED))
            return copy;
    return NULL;
}

/* What is protected in one run may be writable in the next, so a copy records that too. */
Tree copy_tree(const Copy *copy, const Tree *workspace)
{
    const char *top = copy_top(copy), *git = copy->own_git ? path_join(copy->folder, COPY_GIT) : NULL;
    return (Tree){top,
                  git,
                  .checkout = git ? (Checkout){top, path_join(git, copy->own_git), git}
                                  : checkout_at(top, STRINGS(top)),
                  .settings_folder = workspace->settings_folder,
                  .limit = workspace->limit,
                  .rebuildable = workspace->rebuildable};
}

void copy_find(const char *name, Facts *facts)
{
    const char *folder = copy_folder(facts->workspace.physical, name), *git = path_join(folder, COPY_GIT);
    facts->copy_tree = path_join(folder, COPY_TREE);
    Copies made = {0};
    add_copy(&made, folder, name, 0);
    facts->copy_is_new = made.len == 0;
    facts->copy_lacks = made.len > 0 ? made.items[0].hidden : (StrVec){0};
    if (facts->repository.git_folder.given && (file_exists(git) || facts->copy_is_new))
        facts->copy_git = git;
}

/* A manifest records nothing within ignored or rebuildable folders. If one has changed since the copy was made,
 * its two entries get different stamps, so that it shows as a change. */
static void mark_touched(const Copy *copy, Manifest *base, Manifest *now)
{
    EACH (entry, now) {
        const Entry *old = entry->kind == ENTRY_IGNORED || entry->kind == ENTRY_REBUILDABLE
                               ? manifest_find(base, entry->path)
                               : NULL;
        const char *path = old ? path_join(copy_top(copy), entry->path) : NULL;
        AUTO_FD parent = path ? folder_open_physical(path_parent(path)) : -1;
        if (path && tree_summary_at(parent, path_name(path)).changed_ns / 1000000 > copy->made_ms) {
            base->items[old - base->items].stamp = 1;
            entry->stamp = 2;
        }
    }
}

bool copy_load(Store *store, const Copy *copy, const Tree *workspace, Snapshot *base, Snapshot *now, Error *err)
{
    const Tree tree = copy_tree(copy, workspace);
    if (!copy->base)
        return fail(err,
                    "the record of the copy \"%s\" is damaged, or from a later version\nits files are in %s",
                    copy->name, tree.top);
    if (!snapshot_load(store, copy->base, base, err) || !snapshot_take(store, &tree, &base->manifest, now, err))
        return false;
    /* Copied, because the store caches the originals and mark_touched changes them. */
    base->manifest = manifest_apply(&base->manifest, &(Changes){0});
    now->manifest = manifest_apply(&now->manifest, &(Changes){0});
    mark_touched(copy, &base->manifest, &now->manifest);
    return true;
}

bool copy_retire(Store *store, const Copy *copy, Error *err)
{
    const char *retired = copy_folder(store->workspace, RETIRED_FOLDER);
    snapshot_forget_tree(store, copy_top(copy));
    return folder_make(retired, err) &&
           (rename(copy->folder, strf("%s/%lld.%s", retired, (long long)clock_now_ms(), copy->name)) == 0 ||
            fail_errno(err, "cannot move %s", copy->folder));
}

bool copy_restore(const Store *store, Copy *copy, Error *err)
{
    const char *name = copy->name;
    for (int number = 2; copy_exists(store->workspace, name); number++)
        name = strf("%.*s-%d", LONGEST_NAME - 8, copy->name, number);
    const char *folder = copy_folder(store->workspace, name);
    tree_remove(folder); /* with no record, it is a copy that was never finished */
    if (rename(copy->folder, folder) != 0)
        return fail_errno(err, "cannot move %s", copy->folder);
    copy->name = name;
    copy->folder = folder;
    copy->retired = 0;
    return true;
}

/* Copies are made under the store's lock, so one without a record is not being made any more. */
static void remove_expired(const char *workspace)
{
    const char *all = copy_folder(workspace, ""), *retired = path_join(all, RETIRED_FOLDER);
    const StrVec names = folder_list(all), old = folder_list(retired);
    EACH (name, &names)
        if (copy_check_name(*name, NULL) && !copy_exists(workspace, *name))
            tree_remove(path_join(all, *name));
    EACH (name, &old)
        if (retirement_in(*name) && clock_now() - retirement_in(*name) / 1000 > RETIRED_SECONDS &&
            tree_remove(strf("%s/%s/" RECORD_FILE, retired, *name)))
            tree_remove(path_join(retired, *name));
}

static StrVec bases_of(const char *key)
{
    const Copies copies = copies_by_key(key);
    StrVec bases = {0};
    EACH (copy, &copies)
        vec_add(&bases, copy->base);
    return bases;
}

bool copies_trim_store(Store *store, TrimMode mode, Error *err)
{
    remove_expired(store->workspace);
    return store_trim(store, bases_of, mode, err);
}

static const Copy *copy_with_id(const Store *store, const char *id)
{
    const Copies copies = id ? copies_of(store->workspace) : (Copies){0};
    EACH (copy, &copies)
        if (str_eq(copy->id, id) && copy->base)
            return copy;
    return NULL;
}

void copy_note_undo(const Store *store, const Checkpoint *undone, Checkpoint *undo)
{
    const Copy *copy = copy_with_id(store, undone->copy_id);
    if (!copy || undo->copy_id)
        return;
    undo->copy = copy->name;
    undo->copy_id = copy->id;
    undo->copy_base = copy->base;
}

bool copy_rewind(Store *store, const Checkpoint *undone, const StrVec *only, Error *err)
{
    const Copy *found = copy_with_id(store, undone->copy_id);
    Snapshot present, earlier;
    StrVec blocked = {0};
    if (!found || !undone->copy_base)
        return true;
    if (!snapshot_load(store, found->base, &present, err) ||
        !snapshot_load(store, undone->copy_base, &earlier, err))
        return false;
    const Changes all = manifest_compare(&present.manifest, &earlier.manifest),
                  wanted = changes_selected(&all, only);
    const Changes back = changes_possible(&present.manifest, &wanted, &earlier.manifest, &blocked);
    Snapshot base = {.manifest = manifest_apply(&present.manifest, &back)};
    Copy copy = *found;
    if (!snapshot_save(store, &base, err))
        return false;
    copy.base = base.id;
    return copy_save(&copy, err);
}
