/* Merging three versions of a text file, with git. */
#include <fcntl.h>
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/checkpoint/rewrite.h"

#define LARGEST_MERGED ((int64_t)64 << 20) /* git holds all three versions in memory */

enum { MOST_CONFLICTS = 127 /* git's status is their number, or 255 for a binary file */ };

static bool write_version(TextTools *tools, const char *path, const Entry *entry)
{
    AUTO_FD file = file_open(path, O_WRONLY, NULL);
    return file >= 0 && (!entry || content_write(&tools->reader, entry->content, file));
}

TextOutcome text_merge(void *context, const Entry *base, const Entry *ours, const Entry *theirs, Entry *result)
{
    TextTools *tools = context;
    if (ours->size > LARGEST_MERGED || theirs->size > LARGEST_MERGED || (base && base->size > LARGEST_MERGED))
        return TEXT_UNMERGEABLE;
    char *id = pool_alloc(CONTENT_ID_SIZE);
    POOL_SCOPE;
    Error err = {0};
    Child git = git_plain(NULL, "merge-file", "--stdout", "yours", "base", "copy");
    git.folder = store_scratch(tools->reader.store);
    if (!write_version(tools, path_join(git.folder, "yours"), ours) ||
        !write_version(tools, path_join(git.folder, "base"), base) ||
        !write_version(tools, path_join(git.folder, "copy"), theirs)) {
        if (tools->reader.state == READER_OK)
            error_set_errno(&err, "cannot write to %s", git.folder);
        else
            reader_fail(&tools->reader, &err);
        if (tools->problem.len == 0)
            buf_puts(&tools->problem, error_text(&err));
        return TEXT_UNMERGEABLE;
    }
    child_run(&git, NULL);
    if (git.status > MOST_CONFLICTS || git.err.len > 0)
        return TEXT_UNMERGEABLE;
    const char *marker = git.status > 0 ? strstr(buf_text(&git.out), "<<<<<<< yours") : NULL;
    tools->conflict_line = 1;
    for (const char *c = buf_text(&git.out); marker && c < marker; c++)
        tools->conflict_line += *c == '\n';
    intake_bytes(&tools->intake, &git.out, NULL, id);
    result->content = id;
    result->size = (int64_t)git.out.len;
    return git.status > 0 ? TEXT_CONFLICT : TEXT_MERGED;
}

bool text_tools_open(Store *store, TextTools *tools, Error *err)
{
    *tools = (TextTools){.intake = intake_open(store), .problem = buf_of("")};
    return reader_open(store, &tools->reader, err);
}

bool text_tools_close(TextTools *tools, Error *err)
{
    reader_close(&tools->reader);
    return intake_close(&tools->intake, err) &&
           (tools->problem.len == 0 || fail(err, "%s", tools->problem.data));
}
