/* A copy is a folder with the tree and a record of what it started as. The record is written last. */
#include <string.h>

#include "internal.h"
#include "sagent/copies.h"
#include "sagent/hash.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/report.h"
#include "sagent/text.h"

enum { LONGEST_NAME = 64 };

bool copy_check_name(const char *name, Error *err)
{
    return (str_only(name, LETTERS DIGITS "-_") && strchr(LETTERS, name[0]) && strlen(name) <= LONGEST_NAME) ||
           fail(err, "\"%s\" cannot name a copy\nstart with a letter, and use letters, digits, - and _",
                text_excerpt(name));
}

const char *copy_folder(const char *workspace, const char *name)
{
    return path_resolve(place_state(strf(COPIES_FOLDER "/%s/%s", hash_short(workspace), name))).physical;
}

const char *copy_tree(const char *workspace, const char *name)
{
    return path_join(copy_folder(workspace, name), "tree");
}

static const char *record_path(const char *workspace, const char *name)
{
    return path_join(copy_folder(workspace, name), "copy.json");
}

static Json *record_of(const char *workspace, const char *name)
{
    return json_parse(file_text(record_path(workspace, name)));
}

bool copy_exists(const char *workspace, const char *name)
{
    return file_exists(record_path(workspace, name));
}

StrVec copy_names(const char *workspace)
{
    StrVec names = {0};
    const StrVec folders = folder_list(copy_folder(workspace, ""));
    EACH (name, &folders)
        vec_add(&names, copy_exists(workspace, *name) ? *name : NULL);
    return names;
}

StrVec copy_bases(const char *workspace)
{
    StrVec bases = {0};
    const StrVec names = copy_names(workspace);
    EACH (name, &names)
        vec_add(&bases, json_string(record_of(workspace, *name), "base", NULL));
    return bases;
}

StrVec copy_known_commits(const char *workspace, const char *name)
{
    return json_strings(record_of(workspace, name), "commits");
}

bool copy_set_base(const Store *store, const char *name, const Snapshot *base, Error *err)
{
    Json *record = json_object();
    json_set_string(record, "base", base->id);
    json_set_strings(record, "commits", copy_tips(store, name, &base->manifest).items);
    const Buf text = buf_of(json_print(record));
    return file_write_durable(record_path(store->workspace, name), &text, 0600, err);
}

bool copy_make(const char *workspace, const char *name, Error *err)
{
    AUTO_STORE store = {0};
    Snapshot base;
    if (!store_open(workspace, &store, err))
        return false;
    if (copy_exists(workspace, name))
        return true;
    const char *tree = copy_tree(workspace, name);
    /* Both clone the blocks where the file system can. */
    Child cp = child_of("cp", "-RPp", os_is_macos() ? "-c" : "--reflink=auto", workspace, tree);
    report_notice("making the copy \"%s\"", name);
    tree_remove(tree);
    if (folder_make(path_parent(tree), err) && child_run(&cp, err) &&
        snapshot_take(&store, tree, NULL, &base, err) && copy_set_base(&store, name, &base, err))
        return true;
    tree_remove(path_parent(tree));
    return fail_within(err, "cannot make the copy");
}

bool copy_remove(const char *workspace, const char *name, Error *err)
{
    return (tree_remove(record_path(workspace, name)) && tree_remove(copy_folder(workspace, name))) ||
           fail_errno(err, "cannot remove all of %s", copy_folder(workspace, name));
}

bool copy_load(const Store *store, const char *name, Snapshot *base, Snapshot *now, Error *err)
{
    const char *id = json_string(record_of(store->workspace, name), "base", NULL),
               *tree = copy_tree(store->workspace, name);
    if (!id)
        return fail(err, "the record of the copy \"%s\" is damaged\nits files are in %s", name, tree);
    return snapshot_load(store, id, base, err) && snapshot_take(store, tree, &base->manifest, now, err);
}
