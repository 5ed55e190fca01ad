/* Hooks and git settings that the agent adds keep working inside the sandbox, though not on the host. The
 * sandbox has its own copy of each hooks folder, and gets the settings that the guard takes out in a separate
 * file. */
#include <string.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/plan/run_folder.h"

#define COPIES_FILE "hooks.json"

enum { COPIES_FORMAT = 1 };

bool guard_note_hook_copies(const Plan *plan, Error *err)
{
    Json *json = json_object(), *folders = json_child(json, "folders"), *initial = json_child(json, "states");
    json_set_number(json, "format", COPIES_FORMAT);
    EACH (mount, &plan->mounts) {
        PathStates states = {0};
        if (mount->watch != WATCH_HOOK_COPY)
            continue;
        json_set_string(folders, mount->source, mount->target);
        add_states(&states, mount->source, 0);
        EACH (file, &states)
            json_set_string(initial, file->path, file->state);
    }
    return !json_first(folders) ||
           file_ensure(path_join(plan->request.run_folder, COPIES_FILE), json_print_compact(json), err);
}

static bool set_hook_aside(const Baseline *baseline, const char *copy, const char *path)
{
    POOL_SCOPE;
    Buf content = {0};
    const char *state = state_of(copy, &content);
    return aside_keep(baseline, path, state, &content, NULL).id != NULL;
}

void set_hook_copies_aside(const Baseline *baseline)
{
    const char *record = path_join(baseline->folder, COPIES_FILE);
    const Json *json = json_parse(file_text(record)), *initial = json_at(json, "states");
    StrVec kept = {0}, dropped = {0};
    EACH_JSON (folder, json_at(json, "folders")) {
        PathStates states = {0};
        add_states(&states, folder->string, 0);
        EACH (file, &states) {
            const char *path = path_join(folder->valuestring, path_below(file->path, folder->string));
            if (!str_eq(cJSON_GetStringValue(json_member(initial, file->path)), file->state) &&
                !guard_is_lfs_hook(file->path))
                vec_push(set_hook_aside(baseline, file->path, path) ? &kept : &dropped,
                         shown_path(baseline, path));
        }
    }
    if (kept.len > 0)
        notice_add(baseline->workspace, NOTICE_VITAL,
                   strf("this run installed git hooks, which worked in the sandbox alone:%s\n"
                        "if you want them on this computer, `sagent changes accept` puts them in place",
                        text_list(&kept)));
    if (dropped.len > 0)
        notice_add(
            baseline->workspace, NOTICE_VITAL,
            strf(
                "these hooks of the sandbox could not be kept:%s\ninstall them on this computer if you want them",
                text_list(&dropped)));
    tree_remove(record);
}

/* The entries as a file of their own. In there, a relative path to include would lead elsewhere. */
static Buf settings_file(const char *config, const StrVec *entries)
{
    Buf text = buf_of("");
    EACH (entry, entries) {
        const char *key = str_before(*entry, "\n"), *value = str_after(*entry, strf("%s\n", key));
        if (value && str_starts(key, "include") && !strchr("/~", *value))
            value = path_join(path_parent(config), value);
        if (strchr(key, '.'))
            git_entry_write(&text, key, value);
    }
    return text;
}

/* The agent can write that folder, so nothing in it is followed. */
static void write_if_changed(int shared, const char *name, const Buf *text)
{
    Buf present = {0};
    if (file_read_at(shared, name, MIB, &present) ? !buf_equal(&present, text) : text->len > 0)
        file_write_at(shared, name, text, 0600);
}

void share_removed_settings(const Baseline *baseline)
{
    POOL_SCOPE;
    AUTO_FD shared = folder_open_physical(path_join(baseline->folder, RUN_SHARED));
    Buf index = buf_of("");
    EACH_JSON (config, aside_settings_since(baseline)) {
        const char *folder = path_parent(config->string),
                   *name = strf(GIT_ASIDE_FILE "-%s", hash_short(config->string));
        const bool is_common = str_eq(path_name(config->string), "config");
        if (!is_common && !str_eq(path_name(config->string), "config.worktree"))
            continue;
        StrVec entries = {0};
        EACH_JSON (key, config)
            EACH_JSON (entry, key)
                vec_push(&entries, entry->valuestring);
        const Buf text = settings_file(config->string, &entries);
        write_if_changed(shared, name, &text);
        git_include_write(&index, folder, is_common ? GIT_WITH_WORKTREES : GIT_THAT_ALONE, name);
    }
    write_if_changed(shared, GIT_ASIDE_FILE, &index);
}
