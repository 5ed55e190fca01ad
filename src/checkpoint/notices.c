/* Warnings about a store, and those that wait in it to be shown. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/report.h"

static const char *notices_path(const char *workspace)
{
    return path_join(store_folder(workspace), "notices");
}

static NoticeListener *listener;

void notices_listen(NoticeListener *wanted)
{
    listener = wanted;
}

void notice_add(const char *workspace, NoticeRank rank, const char *text)
{
    const char *path = notices_path(workspace), *waiting = file_text(path);
    if (strstr(waiting, text) || (rank == NOTICE_ROUTINE && strlen(waiting) > 64 * KIB))
        return;
    if (listener)
        listener(text);
    if (!file_append(path, strf("%s\f", text), strlen(text) + 1)) /* a full disk must not silence it */
        report_warning("%s", text);
}

void notices_report(const char *workspace)
{
    const char *taken = strf("%s-%s", notices_path(workspace), random_hex(8));
    if (rename(notices_path(workspace), taken) != 0)
        return;
    const StrVec notices = str_split(file_text(taken), "\f");
    EACH (notice, &notices)
        report_warning("%s", *notice);
    tree_remove(taken);
}

void report_too_large(const Manifest *manifest, const char *consequence)
{
    StrVec items = {0};
    EACH (entry, manifest)
        if (entry->kind == ENTRY_TOO_LARGE)
            vec_push(&items, strf("%s (%s)", path_spelled_out(entry->path), text_bytes(entry->size)));
    if (items.len > 0)
        report_warning("the checkpoint leaves out the largest items, so %s:%s\n"
                       "make them read-only with SAGENT_PROTECT, or raise SAGENT_CHECKPOINT_LIMIT",
                       consequence, text_list(&items));
}
