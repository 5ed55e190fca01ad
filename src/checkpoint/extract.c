/* Writing stored files into a new folder, where nothing of the user's can be in their way. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/checkpoint/rewrite.h"

static const char *place_of(const char *folder, const Entry *entry, size_t skipped)
{
    return path_tidy(strf("%s/%s", folder, skipped ? entry->path + skipped : path_spelled_out(entry->path)));
}

static bool write_entry(Reader *reader, const char *path, const Entry *entry)
{
    Buf target;
    AUTO_FD folder = folder_open_physical(path_parent(path));
    if (entry->kind == ENTRY_LINK)
        return content_read(reader, entry->content, &target) &&
               symlinkat(target.data, folder, path_name(path)) == 0;
    AUTO_FD file =
        openat(folder, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600 | (entry->mode & 0100));
    user_chown(folder, path_name(path));
    return file >= 0 && content_write(reader, entry->content, file);
}

/* Every folder is made before any link, so that none is made through one. */
bool entries_write_out(Reader *reader, const char *folder, const Manifest *entries, size_t skipped, Error *err)
{
    if (!folder_make(folder, err))
        return false;
    EACH (entry, entries) {
        const char *path = place_of(folder, entry, skipped);
        if (!folder_make(entry->kind == ENTRY_FOLDER ? path : path_parent(path), err))
            return false;
    }
    bool written = true;
    EACH (entry, entries) {
        POOL_SCOPE;
        written = written &&
                  (!entry_has_content(entry) || write_entry(reader, place_of(folder, entry, skipped), entry));
    }
    return written || (reader->state == READER_OK ? fail_errno(err, "cannot write to %s", folder)
                                                  : reader_fail(reader, err));
}

bool manifest_extract(Store *store, const Tree *tree, const Manifest *manifest, const StrVec *only,
                      const char *folder, Error *err)
{
    const Changes all = manifest_compare(&(Manifest){0}, manifest), named = changes_selected(&all, only);
    const Units units = units_find(tree, VERSIONS(manifest), &named);
    Manifest entries = {0};
    StrVec left_out = {0};
    EACH (entry, manifest) {
        const Unit *unit = units_around(&units, entry->path);
        if (!unit && !path_is_selected(entry->path, only))
            continue;
        if (!entry_is_left_out(entry))
            PUSH(&entries, *entry);
        else if (entry->kind != ENTRY_SPECIAL)
            vec_push(&left_out, strf("%s (%s)", path_spelled_out(entry->path), entry_why_left_out(entry)));
    }
    if (left_out.len > 0)
        return fail(err, "the checkpoint does not hold these:%s\nname other paths", text_list(&left_out));
    if (entries.len == 0)
        return fail(err, "there was nothing at those paths before that run\nname other paths");
    AUTO_READER reader = {0};
    const char *unfinished = strf("%s.unfinished-%s", folder, random_hex(6));
    if (reader_open(store, &reader, err) && entries_write_out(&reader, unfinished, &entries, 0, err) &&
        (rename(unfinished, folder) == 0 || fail_errno(err, "cannot create %s", folder)))
        return true;
    tree_remove(unfinished);
    return false;
}
