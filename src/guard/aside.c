/* What the guard has taken out, and what the user has accepted. */
#include <string.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/report.h"

enum {
    MOST_KEPT = 400 /* files for each run, in case an agent plants them in a loop */,
    LARGEST_SHOWN = 64 * 1024
};

static const char *in_store(const char *workspace, const char *name)
{
    return path_join(store_folder(workspace), name);
}

/* The path in a record, or where that is since the project has moved. */
static const char *path_in(const Json *record, const char *workspace)
{
    const ProjectFolder folder = project_folder(workspace);
    return project_path_now(&folder, json_string(record, "path", ""));
}

static const char *accepted_line(const char *path, const char *what)
{
    const char *text = strf("%s\n%s", path, what);
    return strf("%s\n", hash_bytes(text, strlen(text)));
}

bool aside_is_accepted(const char *workspace, const char *path, const char *what)
{
    return strstr(file_text(in_store(workspace, "accepted")), accepted_line(path, what)) != NULL;
}

Held aside_keep(const Baseline *baseline, const char *path, const char *state, const Buf *content,
                const StrVec *entries)
{
    const char *group = in_store(baseline->workspace, path_join("aside", baseline->group));
    Json *record = json_object();
    json_set_string(record, "path", path);
    json_set_string(record, "state", state);
    if (entries)
        json_set_strings(record, "entries", entries->items);
    const Buf text = buf_of(json_print(record));
    const size_t count = folder_list(group).len;
    const char *kept = strf("%s/%04zu.content", group, count);
    return count < MOST_KEPT && !str_eq(state, "other") && file_write(kept, content, 0600, NULL) &&
                   file_write(strf("%s/%04zu.json", group, count), &text, 0600, NULL)
               ? held_in_file(kept)
               : (Held){0};
}

static const char *latest_group(const char *workspace)
{
    const StrVec groups = folder_list(in_store(workspace, "aside"));
    return groups.len > 0 ? in_store(workspace, path_join("aside", groups.items[groups.len - 1])) : "";
}

/* Each record's path, without its ending. */
static StrVec records_in(const char *group)
{
    StrVec stems = {0};
    const StrVec names = folder_list(group);
    EACH (name, &names)
        vec_add(&stems, str_ends(*name, ".json") ? path_join(group, str_before(*name, ".")) : NULL);
    return stems;
}

bool aside_holds(const char *workspace, const char *path, const char *state)
{
    const StrVec groups = *state ? folder_list(in_store(workspace, "aside")) : (StrVec){0};
    EACH (group, &groups) {
        const StrVec stems = records_in(in_store(workspace, path_join("aside", *group)));
        EACH (stem, &stems) {
            const Json *record = json_parse(file_text(strf("%s.json", *stem)));
            if (str_eq(json_string(record, "path", ""), path) &&
                str_eq(json_string(record, "state", ""), state))
                return !aside_is_accepted(workspace, path, state);
        }
    }
    return false;
}

static int64_t written_ns(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? file_modified_ns(&info) : 0;
}

/* A later record replaces an earlier one's values for a key, since each has all of them. */
static void add_settings(Json *settings, const Json *record)
{
    const StrVec entries = json_strings(record, "entries");
    EACH (entry, &entries) {
        const char *key = str_before(*entry, "\n");
        StrVec values = {0};
        EACH (other, &entries)
            vec_add(&values, str_eq(str_before(*other, "\n"), key) ? *other : NULL);
        json_set_strings(json_child(settings, json_string(record, "path", "")), key, values.items);
    }
}

Json *aside_settings_since(const Baseline *baseline)
{
    Json *settings = json_object();
    const char *all = in_store(baseline->workspace, "aside");
    const int64_t started = written_ns(path_join(baseline->folder, BASELINE_FILE));
    const StrVec groups = folder_list(all);
    EACH (group, &groups) {
        const char *folder = path_join(all, *group);
        const StrVec stems = written_ns(folder) >= started ? records_in(folder) : (StrVec){0};
        EACH (stem, &stems)
            if (written_ns(strf("%s.json", *stem)) >= started)
                add_settings(settings, json_parse(file_text(strf("%s.json", *stem))));
    }
    return settings;
}

/* All of it, since whatever is left out could be the command. */
static const char *content_shown(const char *stem)
{
    Buf content = {0}, shown = {0};
    const char *kept = strf("%s.content", stem);
    if (!file_read(kept, LARGEST_SHOWN, &content, NULL) || strlen(buf_text(&content)) != content.len)
        return strf(" not text, or too large to show; it is in %s", kept);
    const StrVec lines = str_split(buf_text(&content), "\n");
    EACH (line, &lines)
        buf_printf(&shown, "\n  | %s", text_escape(str_replace(*line, "\t", "    ")));
    return buf_text(&shown);
}

StrVec guard_set_aside(const char *workspace)
{
    StrVec items = {0};
    const StrVec stems = records_in(latest_group(workspace));
    EACH (stem, &stems) {
        const Json *record = json_parse(file_text(strf("%s.json", *stem)));
        const char *path = text_escape(path_in(record, workspace)), *state = json_string(record, "state", "");
        const StrVec entries = json_strings(record, "entries");
        EACH (entry, &entries)
            vec_push_once(&items, strf("%s: %s", path, text_escape(str_replace(*entry, "\n", " = "))));
        if (entries.len == 0)
            vec_push_once(&items, str_starts(state, "link ") ? strf("%s: %s", path, text_escape(state))
                                                             : strf("%s:%s", path, content_shown(*stem)));
    }
    return items;
}

/* Call it before restoring the file, or a running guard would take the change out again. */
static void note_accepted(const char *workspace, const char *path, const char *what)
{
    const char *line = accepted_line(path, what);
    file_append(in_store(workspace, "accepted"), line, strlen(line));
}

/* Saves what is about to be overwritten, which may be the user's later work. */
static Held keep_replaced(const char *workspace, const Buf *present)
{
    const char *kept = in_store(workspace, path_join("replaced", hash_bytes(present->data, present->len)));
    return file_write(kept, present, 0600, NULL) ? held_in_file(kept) : (Held){0};
}

/* The sandbox had a copy of the hooks folder, so a hook's own folder may never have been on the host. */
static void make_folders_for_hook(const char *path)
{
    for (const char *above = path_parent(path); !str_eq(above, path_parent(above)); above = path_parent(above))
        if (str_eq(path_name(above), "hooks") && file_exists(path_join(path_parent(above), "HEAD")) &&
            path_resolve(path_parent(path)).links.len == 0)
            folder_make(path_parent(path), NULL);
}

static bool put_back(const char *workspace, const char *stem, Error *err)
{
    const Json *record = json_parse(file_text(strf("%s.json", stem)));
    const char *path = path_in(record, workspace), *state = json_string(record, "state", "");
    const StrVec entries = json_strings(record, "entries");
    StrVec keys = {0};
    Buf content = {0}, present = {0};
    if (!str_starts(state, "file ") && !str_starts(state, "link "))
        return true; /* nothing of it was kept */
    make_folders_for_hook(path);
    if (!file_is_folder(path_parent(path))) {
        report_warning("%s is not put back, since its folder is gone", text_escape(path));
        return true;
    }
    EACH (entry, &entries) {
        vec_push_once(&keys, str_before(*entry, "\n"));
        note_accepted(workspace, path, *entry);
    }
    if (entries.len == 0)
        note_accepted(workspace, path, state);
    const Held held = *state_of(path, &present) ? keep_replaced(workspace, &present) : (Held){0};
    const bool prepared = entries.len > 0
                              ? git_config_with(&present, &keys, &entries, strf("%s.scratch", stem), &content)
                              : file_read(strf("%s.content", stem), SIZE_MAX, &content, NULL);
    return (prepared && state_restore(path, held, state, &content, NULL)) ||
           fail_errno(err, "cannot put %s back", text_escape(path));
}

bool guard_accept(const char *workspace, Error *err)
{
    const char *group = latest_group(workspace);
    const StrVec stems = records_in(group);
    EACH (stem, &stems)
        if (!put_back(workspace, *stem, err))
            return false;
    return tree_remove(group) || fail_errno(err, "cannot remove %s", group);
}
