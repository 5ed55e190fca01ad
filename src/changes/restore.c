/* Writing changes into a tree that the agent has had its hands on. Every step goes through open folders
 * and follows no link, and every step can be done twice. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/os.h"
#include "sagent/path.h"
#include "sagent/text.h"

typedef struct {
    const char *path;
    mode_t mode;
} FolderMode;

typedef struct {
    const char *tree;
    LIST_OF(const Change *) contents;
    LIST_OF(FolderMode) modes; /* set last: a read-only folder must first be filled */
    size_t failures;
    Error first;
} Writer;

static void note_failure(Writer *writer, const char *path)
{
    if (writer->failures++ == 0)
        error_set_errno(&writer->first, "cannot restore %s", text_escape(path));
}

/* Opens a folder of the tree for writing. With `create`, whatever is missing on the way is made. */
static int enter(Writer *writer, const char *path, bool create)
{
    if (str_eq(path, "."))
        return folder_open(writer->tree);
    AUTO_FD outer = enter(writer, path_parent(path), create);
    if (create && mkdirat(outer, path_name(path), 0777) == 0)
        user_give(outer, path_name(path));
    struct stat info;
    if (fstatat(outer, path_name(path), &info, AT_SYMLINK_NOFOLLOW) != 0)
        return -1;
    const int folder = folder_force_open_at(outer, path_name(path));
    if (folder >= 0 && (info.st_mode & S_IRWXU) != S_IRWXU &&
        fchmod(folder, (info.st_mode & 07777) | S_IRWXU) == 0)
        PUSH(&writer->modes, (FolderMode){path, info.st_mode & 07777});
    return folder;
}

/* A folder goes only if it is empty: what is still in it is something that no checkpoint holds. */
static void clear_away(Writer *writer, const Change *change)
{
    AUTO_FD parent = enter(writer, path_parent(change->path), false);
    struct stat info;
    if (fstatat(parent, path_name(change->path), &info, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    const bool wants_folder = change->after && change->after->kind == ENTRY_FOLDER;
    if (S_ISDIR(info.st_mode) && !wants_folder)
        unlinkat(parent, path_name(change->path), AT_REMOVEDIR);
    else if (!S_ISDIR(info.st_mode) && (wants_folder || !change->after) &&
             unlinkat(parent, path_name(change->path), 0) != 0)
        note_failure(writer, change->path);
}

static void write_content(size_t index, const Buf *content, void *context)
{
    Writer *writer = context;
    const Entry *entry = writer->contents.items[index]->after;
    AUTO_FD parent = enter(writer, path_parent(entry->path), true);
    if (!(entry->kind == ENTRY_LINK
              ? link_write_at(parent, path_name(entry->path), buf_text(content))
              : file_write_at(parent, path_name(entry->path), content, (mode_t)entry->mode)))
        note_failure(writer, entry->path);
}

static int deepest_first(const void *a, const void *b)
{
    return strcmp(((const FolderMode *)b)->path, ((const FolderMode *)a)->path);
}

static void set_modes(Writer *writer, const Changes *changes)
{
    /* A mode that a change gives wins over the one that the folder was found with. */
    EACH (change, changes) {
        if (!change->after || change->after->kind != ENTRY_FOLDER)
            continue;
        EACH (found, &writer->modes)
            if (str_eq(found->path, change->path))
                found->mode = (mode_t)change->after->mode;
        PUSH(&writer->modes, (FolderMode){change->path, (mode_t)change->after->mode});
    }
    if (writer->modes.items)
        qsort(writer->modes.items, writer->modes.len, sizeof(FolderMode), deepest_first);
    EACH (folder, &writer->modes) {
        AUTO_FD parent = folder_open_physical(path_parent(path_join(writer->tree, folder->path)));
        AUTO_FD fd = folder_open_at(parent, path_name(folder->path));
        fchmod(fd, folder->mode);
    }
}

bool changes_write(const Store *store, const char *tree, const Changes *changes, Error *err)
{
    Writer writer = {.tree = tree};
    StrVec blobs = {0};
    for (size_t i = changes->len; i-- > 0;)
        clear_away(&writer, &changes->items[i]);
    EACH (change, changes) {
        if (change->after && change->after->kind == ENTRY_FOLDER) {
            AUTO_FD folder = enter(&writer, change->path, true);
            if (folder < 0)
                note_failure(&writer, change->path);
        } else if (change->after) {
            PUSH(&writer.contents, change);
            vec_push(&blobs, change->after->blob);
        }
    }
    const bool read_all = blobs_read(store, &blobs, write_content, &writer, err);
    set_modes(&writer, changes);
    return read_all && (writer.failures == 0 ||
                        fail(err, "%s%s\nmove what is in the way, and run this again", writer.first.cause,
                             writer.failures > 1 ? strf(" (and %zu more)", writer.failures - 1) : ""));
}
