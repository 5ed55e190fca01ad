/* What a repository borrows from other folders: objects through its alternates, and parts that are symlinks. An
 * agent can write both, so those folders are only named. They are mounted, and read here, once the user asks
 * for them. */
#include "sagent/base/path.h"
#include "sagent/git/repository.h"

enum { MOST_BORROWED = 20, DEEPEST_ALTERNATE = 5 /* git follows no more */ };

static void borrow(Repository *repository, BorrowedFolder folder)
{
    EACH (known, &repository->borrowed)
        if (path_within(folder.path, known->path))
            return;
    if (repository->borrowed.len < MOST_BORROWED)
        PUSH(&repository->borrowed, folder);
}

static bool may_read(const Facts *facts, const char *path)
{
    EACH (extra, &facts->extra_mounts)
        if (path_within(path, extra->path.physical))
            return true;
    return path_within_any(path, STRINGS(facts->repository.root, facts->repository.git_folder.physical));
}

static void follow_alternates(Facts *facts, const char *objects, int depth)
{
    Buf content = {0};
    if (depth > DEEPEST_ALTERNATE || !may_read(facts, objects) ||
        !file_read_physical(path_join(objects, "info/alternates"), 64 * KIB, &content))
        return;
    const StrVec lines = str_split(buf_text(&content), "\n");
    EACH (line, &lines) {
        const char *other = path_resolve(**line == '/' ? *line : path_join(objects, *line)).physical;
        const size_t known = facts->repository.borrowed.len;
        /* Only a store of objects is worth suggesting, whatever the line names. */
        if (file_is_folder(path_join(other, "pack")) && file_is_folder(path_join(other, "info")))
            borrow(&facts->repository, (BorrowedFolder){other, "objects", .writable = false});
        if (facts->repository.borrowed.len > known)
            follow_alternates(facts, other, depth + 1);
    }
}

/* As `git new-workdir` and Android's `repo` make them. */
static void follow_links(Repository *repository, const char *git_folder)
{
    EACH_STRING (name, STRINGS("objects", "refs", "config")) {
        const ResolvedPath part = path_resolve(path_join(git_folder, *name));
        if (part.links.len > 0 && file_is_folder(path_join(path_parent(part.physical), "objects")))
            borrow(repository, (BorrowedFolder){path_parent(part.physical), *name, .writable = true});
    }
}

void repository_find_borrowed(Facts *facts)
{
    EACH (folder, &facts->repository.git_folders) {
        follow_links(&facts->repository, *folder);
        follow_alternates(facts, path_resolve(path_join(*folder, "objects")).physical, 0);
    }
}
