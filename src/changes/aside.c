/* What the guard has taken out, what the user has accepted, and notices that wait to be shown. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "guard.h"
#include "sagent/hash.h"
#include "sagent/path.h"
#include "sagent/report.h"
#include "sagent/text.h"

enum { MOST_KEPT = 400 /* files a run, against an agent that plants in a loop */ };

static const char *in_store(const char *workspace, const char *name)
{
    return path_join(store_folder(workspace), name);
}

static void append(const char *path, const char *text)
{
    AUTO_FD file = file_open(path, O_WRONLY | O_APPEND, NULL);
    fd_write(file, text, strlen(text));
}

void guard_notice(const char *workspace, const char *text, bool routine)
{
    const char *path = in_store(workspace, "notices"), *waiting = file_text(path);
    if (strstr(waiting, text) || (routine && strlen(waiting) > 64 * KIB))
        return;
    append(path, strf("%s\f", text));
    if (!strstr(file_text(path), text)) /* a full disk must not silence it */
        report_warning("%s", text);
}

void guard_report(const char *workspace)
{
    const char *taken = in_store(workspace, strf("notices-%s", random_hex(8)));
    if (rename(in_store(workspace, "notices"), taken) != 0)
        return;
    const StrVec notices = str_split(file_text(taken), "\f");
    EACH (notice, &notices)
        report_warning("%s", *notice);
    tree_remove(taken);
}

static const char *acceptance(const char *path, const char *what)
{
    const char *text = strf("%s\n%s", path, what);
    return strf("%s\n", hash_bytes(text, strlen(text)));
}

bool aside_is_accepted(const char *workspace, const char *path, const char *what)
{
    return strstr(file_text(in_store(workspace, "accepted")), acceptance(path, what)) != NULL;
}

bool aside_keep(const Json *baseline, const char *path, const char *state, const Buf *content,
                const StrVec *entries)
{
    const char *group = in_store(json_string(baseline, "workspace", ""),
                                 path_join("aside", json_string(baseline, "group", "")));
    Json *record = json_object();
    json_set_string(record, "path", path);
    json_set_string(record, "state", state);
    if (entries)
        json_set_strings(record, "entries", entries->items);
    const Buf text = buf_of(json_print(record));
    const size_t count = folder_list(group).len;
    const char *stem = strf("%s/%04zu", group, count);
    return count < MOST_KEPT && file_write(strf("%s.content", stem), content, 0600, NULL) &&
           file_write(strf("%s.json", stem), &text, 0600, NULL);
}

static const char *latest_group(const char *workspace)
{
    const StrVec groups = folder_list(in_store(workspace, "aside"));
    return groups.len > 0 ? in_store(workspace, path_join("aside", groups.items[groups.len - 1])) : "";
}

/* Each record's path, without its ending. */
static StrVec stems_in(const char *group)
{
    StrVec stems = {0};
    const StrVec names = folder_list(group);
    EACH (name, &names)
        vec_add(&stems, str_ends(*name, ".json") ? path_join(group, str_before(*name, ".")) : NULL);
    return stems;
}

StrVec guard_set_aside(const char *workspace)
{
    StrVec lines = {0};
    const StrVec stems = stems_in(latest_group(workspace));
    EACH (stem, &stems) {
        const Json *record = json_parse(file_text(strf("%s.json", *stem)));
        const char *path = text_escape(json_string(record, "path", ""));
        const StrVec entries = json_strings(record, "entries");
        EACH (entry, &entries)
            vec_push_once(&lines, strf("%s: %s", path, text_escape(str_replace(*entry, "\n", " = "))));
        if (entries.len == 0)
            vec_push_once(&lines, str_starts(json_string(record, "state", ""), "link ")
                                      ? strf("%s: %s", path, text_escape(json_string(record, "state", "")))
                                      : strf("%s: as in %s.content", path, *stem));
    }
    return lines;
}

/* Acceptance is written first, or a guard that is still running would take it out again. */
static bool put_back(const char *workspace, const char *stem, Error *err)
{
    const Json *record = json_parse(file_text(strf("%s.json", stem)));
    const char *path = json_string(record, "path", ""), *state = json_string(record, "state", "");
    const StrVec entries = json_strings(record, "entries");
    StrVec keys = {0};
    Buf content = {0}, present = {0};
    EACH (entry, &entries) {
        vec_push_once(&keys, str_before(*entry, "\n"));
        append(in_store(workspace, "accepted"), acceptance(path, *entry));
    }
    if (entries.len == 0)
        append(in_store(workspace, "accepted"), acceptance(path, state));
    state_of(path, &present);
    const bool prepared = entries.len > 0
                              ? config_with(&present, &keys, &entries, strf("%s.scratch", stem), &content)
                              : file_read(strf("%s.content", stem), SIZE_MAX, &content, NULL);
    return (prepared && state_restore(path, state, &content)) ||
           fail_errno(err, "cannot put %s back", text_escape(path));
}

bool guard_accept(const char *workspace, Error *err)
{
    const char *group = latest_group(workspace);
    const StrVec stems = stems_in(group);
    EACH (stem, &stems)
        if (!put_back(workspace, *stem, err))
            return false;
    return tree_remove(group) || fail_errno(err, "cannot remove %s", group);
}
