/* A patch between two snapshots: both sides are written out, and git compares the folders. */
#include "internal.h"
#include "sagent/path.h"
#include "sagent/text.h"

static bool has_content(const Entry *entry)
{
    return entry && (entry->kind == ENTRY_FILE || entry->kind == ENTRY_LINK);
}

static bool write_side(const Store *store, const Changes *changes, const char *folder, bool after, Error *err)
{
    Changes side = {0};
    EACH (change, changes) {
        const Entry *entry = after ? change->after : change->before;
        if (has_content(entry) && !path_in_git(change->path))
            PUSH(&side, (Change){change->path, NULL, entry});
    }
    return folder_make(folder, err) && changes_write(store, path_resolve(folder).physical, &side, err);
}

static void add_line(Buf *patch, const char *line, bool coloured)
{
    const char *colour = str_starts(line, "diff ") ? "1"
                         : *line == '+'            ? "32"
                         : *line == '-'            ? "31"
                         : *line == '@'            ? "36"
                                                   : NULL;
    /* In a pipe it stays a patch that applies. */
    const char *text = coloured ? str_replace(text_escape(line), "\\x09", "\t") : line;
    buf_printf(patch, "%s\n", coloured && colour ? strf("\033[%sm%s\033[0m", colour, text) : text);
}

bool changes_patch(const Store *store, const Changes *changes, bool coloured, Buf *patch, Error *err)
{
    const char *scratch = path_join(store->folder, "scratch");
    Child diff = plain_git(NULL, "diff", "--no-index", "--no-prefix", "--no-renames", "--no-ext-diff",
                           "--no-textconv", "a", "b");
    diff.folder = scratch;
    tree_remove(scratch);
    const bool made = write_side(store, changes, path_join(scratch, "a"), false, err) &&
                      write_side(store, changes, path_join(scratch, "b"), true, err) &&
                      (child_run(&diff, err) || diff.status == 1);
    tree_remove(scratch);
    const StrVec lines = str_split(buf_text(&diff.out), "\n");
    EACH (line, &lines)
        add_line(patch, *line, coloured);
    return made;
}
