/* `git status` alone rewrites the index. Only git can tell whether more than that has happened to one. */
#include <fcntl.h>

#include "internal.h"
#include "sagent/base/path.h"

static bool list_staged(Reader *reader, const GitView *view, const Entry *index, Buf *listing)
{
    const char *path = path_join(store_scratch(reader->store), "index");
    Child git = view_git(view, "ls-files", "--stage", "-z");
    vec_push(&git.env, strf("GIT_INDEX_FILE=%s", path));
    AUTO_FD file = entry_is(index, ENTRY_FILE) ? file_open(path, O_WRONLY, NULL) : -1;
    const bool listed = file >= 0 && content_write(reader, index->content, file) && child_run(&git, NULL);
    *listing = git.out;
    return listed;
}

bool staging_differs(Store *store, const Tree *tree, const Changes *changes)
{
    AUTO_VIEW view = {0};
    AUTO_READER reader = {0};
    if (changes->len > 0 &&
        !(view_open(&tree->checkout, VIEW_FILES, &view, NULL) && reader_open(store, &reader, NULL)))
        return true;
    EACH (change, changes) {
        Buf before, after;
        if (path_is_git_index(change->path) &&
            !(list_staged(&reader, &view, change->before, &before) &&
              list_staged(&reader, &view, change->after, &after) && buf_equal(&before, &after)))
            return true;
    }
    return false;
}
