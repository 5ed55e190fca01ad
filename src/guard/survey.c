/* Finding every repository in a tree, and every file that the host may act on. */
#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

typedef struct {
    const char *root;
    SavedModes *modes;
    Buf git_folders, pointers, sensitive, unlisted; /* paths, with a NUL after each */
} Search;

static void note(Buf *found, const char *path)
{
    buf_puts(found, path);
    buf_putc(found, '\0');
}

/* The file system is asked, since it alone knows which other spellings it takes for a name. */
static bool has(int folder, const char *name)
{
    struct stat info;
    return fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0;
}

bool looks_like_git_folder(int folder)
{
    return has(folder, "HEAD") && (has(folder, "objects") || has(folder, "commondir"));
}

bool has_git_pointer(int folder)
{
    struct stat info;
    return fstatat(folder, ".git", &info, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISDIR(info.st_mode);
}

bool may_hide_something(const char *path)
{
    return errno == EACCES ? access(path, X_OK) == 0 : !errno_is_absence();
}

/* Saves asking in nearly every folder. */
static bool may_have(const FolderEntries *entries, const char *name)
{
    EACH (entry, entries)
        if (strcasecmp(entry->name, name) == 0 || !text_is_ascii(entry->name))
            return true;
    return false;
}

static void look_through(Search *search, int folder, const char *path, bool matters, int depth);

static void enter(Search *search, int parent, const char *path, bool matters, int depth)
{
    AUTO_FD folder = folder_force_open_at(search->modes, parent, path_name(path), path);
    if (folder >= 0 && depth < DEEPEST_FOLDER)
        look_through(search, folder, path, matters, depth);
    else if (folder >= 0 || may_hide_something(path))
        note(&search->unlisted, path);
}

/* `matters` is whether a name on the way may be a sensitive one: nearly all files are passed over on that
 * alone. */
static void look_through(Search *search, int folder, const char *path, bool matters, int depth)
{
    POOL_SCOPE;
    const FolderEntries entries = folder_entries(folder);
    if (errno != 0 && may_hide_something(path))
        note(&search->unlisted, path);
    if (may_have(&entries, "HEAD") && looks_like_git_folder(folder))
        note(&search->git_folders, path);
    if (may_have(&entries, ".git") && has_git_pointer(folder))
        note(&search->pointers, path_join(path, ".git"));
    EACH (entry, &entries) {
        const char *name = name_as_tools_spell_it(folder, entry->name);
        const bool may_matter = !str_eq(name, ".git") && (matters || name_may_be_sensitive(name));
        const char *child = entry->is_folder || may_matter ? path_join(path, name) : NULL;
        if (entry->is_folder)
            enter(search, folder, child, may_matter, depth + 1);
        else if (child && guard_is_sensitive(path_below(child, search->root)))
            note(&search->sensitive, child);
    }
}

Survey survey_of(const StrVec *roots, SavedModes *modes)
{
    Search search = {NULL, modes, buf_of(""), buf_of(""), buf_of(""), buf_of("")};
    EACH (root, roots) {
        AUTO_FD parent = folder_open_physical(path_parent(*root));
        search.root = *root;
        if (parent >= 0)
            enter(&search, parent, *root, false, 0);
        else if (may_hide_something(*root))
            note(&search.unlisted, *root);
    }
    return (Survey){buf_split_nul(&search.git_folders), buf_split_nul(&search.pointers),
                    buf_split_nul(&search.sensitive), buf_split_nul(&search.unlisted)};
}
