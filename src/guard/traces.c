/* Finding set-id files and edited hard links, whose effects reach beyond the folder that they are in. */
#include <fcntl.h>
#include <stdlib.h>

#include "internal.h"
#include "sagent/base/path.h"

enum { DEEPEST = 400, MOST_NOTED = 10000 };

typedef struct {
    const char *path;
    uint64_t inode;
    int64_t names;
} LinkedFile;

typedef struct {
    const char *top;
    int64_t since_ns;
    SavedModes *modes;
    StrVec set_id;
    LIST_OF(LinkedFile) edited;
} Search;

static bool runs_as_another(const struct stat *info)
{
    const User user = user_current();
    return (info->st_mode & S_ISUID && (info->st_uid != user.uid || info->st_uid == 0)) ||
           (info->st_mode & S_ISGID && (info->st_gid != user.gid || info->st_gid == 0));
}

static void look_at(Search *search, int folder, const char *name, const char *above, int depth)
{
    struct stat info;
    if (fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    const bool is_new = file_changed_ns(&info) >= search->since_ns;
    if (S_ISREG(info.st_mode) && is_new && runs_as_another(&info))
        vec_push(&search->set_id, path_join(above, name));
    if (S_ISREG(info.st_mode) && is_new && info.st_nlink > 1 && file_modified_ns(&info) >= search->since_ns &&
        search->edited.len < MOST_NOTED)
        PUSH(&search->edited,
             (LinkedFile){path_join(above, name), (uint64_t)info.st_ino, (int64_t)info.st_nlink});
    if (!S_ISDIR(info.st_mode))
        return;
    const char *path = path_join(above, name);
    AUTO_FD inner =
        depth < DEEPEST ? folder_force_open_at(search->modes, folder, name, path_join(search->top, path)) : -1;
    /* A folder that cannot be listed can still be entered by one who knows a name in it. */
    if (inner < 0 && (depth >= DEEPEST || (is_new && info.st_mode & (S_IXGRP | S_IXOTH))))
        vec_push(&search->set_id, path);
    const FolderEntries entries = inner >= 0 ? folder_entries(inner) : (FolderEntries){0};
    EACH (entry, &entries)
        look_at(search, inner, entry->name, path, depth + 1);
}

static void look_from(Search *search, const char *path)
{
    const char *physical = path_join(search->top, path);
    AUTO_FD parent = folder_force_open(search->modes, path_parent(physical), 0);
    look_at(search, parent, path_name(physical), str_eq(path_parent(path), ".") ? "" : path_parent(path), 0);
}

static int by_inode(const void *a, const void *b)
{
    const LinkedFile *x = a, *y = b;
    return (x->inode > y->inode) - (x->inode < y->inode);
}

/* Leaves out files that the checkpoint covers under another name, since undo restores those. */
static StrVec linked_outside(Search *search, const Manifest *recorded)
{
    StrVec paths = {0};
    if (!recorded || !search->edited.items || search->edited.len == MOST_NOTED)
        return paths;
    const LinkedFile *const end = search->edited.items + search->edited.len;
    qsort(search->edited.items, search->edited.len, sizeof(LinkedFile), by_inode);
    for (const LinkedFile *file = search->edited.items, *next = file; file < end; file = next) {
        while (next < end && next->inode == file->inode)
            next++;
        bool is_elsewhere = next - file < file->names;
        for (size_t i = 0; is_elsewhere && i < recorded->len; i++)
            is_elsewhere = recorded->items[i].identity != file->inode;
        vec_add(&paths, is_elsewhere ? file->path : NULL);
    }
    return paths;
}

Traces traces_find(const char *top, const Manifest *recorded, int64_t since_ms)
{
    AUTO_SAVED_MODES(modes);
    Search search = {top, since_ms * 1000000, .modes = &modes};
    AUTO_FD folder = !recorded ? folder_force_open(&modes, top, 0) : -1;
    const StrVec names = !recorded ? folder_list(top) : (StrVec){0};
    EACH (name, &names)
        look_at(&search, folder, *name, "", 0);
    for (size_t i = 0; recorded && i < recorded->len; i++) {
        const Entry *entry = &recorded->items[i];
        if (*entry->path != '/' &&
            (entry->kind == ENTRY_FILE ? entry->mode & (S_ISUID | S_ISGID)
                                       : entry_is_left_out(entry) && entry->kind != ENTRY_PROTECTED))
            look_from(&search, entry->path);
    }
    return (Traces){search.set_id, linked_outside(&search, recorded)};
}
