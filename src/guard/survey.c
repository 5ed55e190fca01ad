/* Finding every repository in a tree, and every file that the host may act on. */
#include <strings.h>

#include "internal.h"
#include "sagent/path.h"

enum { DEEPEST = 200 };

typedef struct {
    const char *root;
    Loans *loans;
    Buf git_folders, pointers, sensitive,
        too_deep; /* paths with a NUL after each; the lists of folders are not kept */
} Search;

static void note(Buf *found, const char *path)
{
    buf_puts(found, path);
    buf_putc(found, '\0');
}

static bool has_entry(const FolderEntries *entries, const char *name)
{
    EACH (entry, entries)
        if (strcasecmp(entry->name, name) == 0)
            return true;
    return false;
}

/* `dotted` is whether a name on the way starts with a dot: nearly all files are passed over on that alone. */
static void look_through(Search *search, int folder, const char *path, bool dotted, int depth)
{
    POOL_SCOPE;
    const FolderEntries entries = folder_entries(folder);
    if (has_entry(&entries, "HEAD") && (has_entry(&entries, "objects") || has_entry(&entries, "commondir")))
        note(&search->git_folders, path);
    EACH (entry, &entries) {
        const bool is_git = strcasecmp(entry->name, ".git") == 0;
        const bool may_matter =
            !is_git && (dotted || entry->name[0] == '.' || str_starts(entry->name, "lefthook"));
        if (!entry->is_folder && !is_git && !may_matter)
            continue;
        const char *child = path_join(path, entry->name);
        AUTO_FD inner = entry->is_folder && depth < DEEPEST
                            ? folder_borrow_at(search->loans, folder, entry->name, child)
                            : -1;
        if (entry->is_folder && depth >= DEEPEST)
            note(&search->too_deep, child);
        else if (inner >= 0)
            look_through(search, inner, child, may_matter, depth + 1);
        else if (is_git)
            note(&search->pointers, child);
        else if (guard_is_sensitive(path_below(child, search->root)))
            note(&search->sensitive, child);
    }
}

Survey survey_of(const StrVec *roots, Loans *loans)
{
    Search search = {NULL, loans, buf_of(""), buf_of(""), buf_of(""), buf_of("")};
    EACH (root, roots) {
        AUTO_FD parent = folder_open_physical(path_parent(*root));
        AUTO_FD top = folder_borrow_at(loans, parent, path_name(*root), *root);
        search.root = *root;
        look_through(&search, top, *root, false, 0);
    }
    return (Survey){buf_split_nul(&search.git_folders), buf_split_nul(&search.pointers),
                    buf_split_nul(&search.sensitive), search.too_deep.len > 0 ? search.too_deep.data : NULL};
}
