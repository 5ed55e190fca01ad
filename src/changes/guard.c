/* Comparing the repositories with how they stood before the run. */
#include "guard.h"

#include <string.h>

#include "sagent/path.h"
#include "sagent/text.h"

enum { MOST_NAMED = 1000 };

typedef struct {
    const Json *baseline;
    const char *workspace, *path;
    const char *before, *now;
    Buf old_content, content;
} Difference;

static void take_out(const Difference *d, const char *state, const Buf *content, const StrVec *entries)
{
    const bool kept = aside_keep(d->baseline, d->path, d->now, &d->content, entries);
    const char *what =
        text_escape(path_below(d->path, d->workspace) ? path_below(d->path, d->workspace) : d->path);
    StrVec keys = {0};
    for (size_t i = 0; entries && i < entries->len; i++)
        vec_push_once(&keys, text_excerpt(str_before(entries->items[i], "\n")));
    what = entries ? strf("%s in %s", strings_join(keys.items, ", "), what) : what;
    if (state_restore(d->path, state, content))
        guard_notice(d->workspace,
                     strf("undid a change to %s, which git on this computer could run%s", what,
                          kept ? "\nif you want it, `sagent changes accept` puts it back" : ""),
                     true);
    else
        guard_notice(d->workspace,
                     strf("COULD NOT undo a change to %s\nlook at it before you run git in this folder", what),
                     false);
}

static bool is_new_danger(const Difference *d, const char *entry, const StrVec *old)
{
    const char *key = str_before(entry, "\n"), *value = strchr(entry, '\n') ? strchr(entry, '\n') + 1 : "";
    if (str_eq(key, "core.worktree") && is_in_roots(d->baseline, resolved_from(d->path, value)))
        return false; /* every submodule has one */
    return git_setting_is_dangerous(key, value) && !strings_have(old->items, entry) &&
           !aside_is_accepted(d->workspace, d->path, entry);
}

/* Only the dangerous keys go back, so that a remote added in the same run stays. */
static void check_config(const Difference *d, GuardCheck check)
{
    StrVec old = {0}, entries = {0}, keys = {0}, taken = {0};
    Buf cleaned = {0};
    if (!config_entries(&d->content, &entries)) {
        if (check == CHECK_LAST) /* until then it may be half written */
            take_out(d, d->before, &d->old_content, NULL);
        return;
    }
    config_entries(&d->old_content, &old);
    EACH (entry, &entries)
        if (is_new_danger(d, *entry, &old))
            vec_push_once(&keys, str_before(*entry, "\n"));
    EACH (entry, &entries)
        vec_add(&taken, strings_have(keys.items, str_before(*entry, "\n")) ? *entry : NULL);
    if (keys.len == 0)
        return;
    const bool edited = config_with(&d->content, &keys, &old, saved_path(d->baseline, "scratch"), &cleaned);
    Buf latest = {0};
    /* git may have written it again meanwhile, and that must not be lost. The write prompts another check. */
    if (check != CHECK_LAST && !str_eq(state_of(d->path, &latest), d->now))
        return;
    if (edited)
        take_out(d, d->now, &cleaned, &taken);
    else
        take_out(d, d->before, &d->old_content, NULL);
}

static bool is_ordinary(const Difference *d, ItemKind kind, GuardCheck check)
{
    const char *text = buf_text(&d->content), *folder = path_parent(d->path);
    if (kind != ITEM_HOOK && str_starts(d->now, "file ") && !*text && check != CHECK_LAST)
        return true; /* git is about to write it */
    if (kind == ITEM_COMMONDIR)
        return str_starts(d->now, "file ") && str_eq(path_name(path_parent(folder)), "worktrees") &&
               str_eq(resolved_from(d->path, text), path_parent(path_parent(folder))) &&
               is_in_roots(d->baseline, path_parent(path_parent(folder)));
    if (kind == ITEM_POINTER) /* what it points at is then checked itself */
        return is_in_roots(d->baseline, pointer_target(d->path));
    return false;
}

static void check_item(const Json *baseline, const Item *item, GuardCheck check)
{
    POOL_SCOPE;
    const char *before = cJSON_GetStringValue(json_member(json_at(baseline, "states"), item->path));
    Difference d = {baseline, json_string(baseline, "workspace", ""), item->path,
                    .before = before ? before : ""};
    d.now = state_of(item->path, &d.content);
    if (str_eq(d.now, d.before) || !*d.now || str_eq(d.now, "folder") || is_ordinary(&d, item->kind, check) ||
        aside_is_accepted(d.workspace, d.path, d.now))
        return;
    if (str_starts(d.before, "file ") &&
        !file_read(saved_path(baseline, d.before), SIZE_MAX, &d.old_content, NULL))
        guard_notice(d.workspace, strf("%s has changed, and cannot be checked", text_escape(d.path)), false);
    else if (item->kind == ITEM_CONFIG && str_starts(d.now, "file "))
        check_config(&d, check);
    else
        take_out(&d, d.before, &d.old_content, NULL);
}

static void name_sensitive_changes(const Survey *survey, const Json *baseline)
{
    const char *workspace = json_string(baseline, "workspace", "");
    const Json *before = json_at(baseline, "sensitive"), *now = sensitive_states(survey, baseline);
    StrVec names = {0};
    size_t count = 0;
    EACH_JSON (state, now)
        if (!str_eq(cJSON_GetStringValue(json_member(before, state->string)), state->valuestring) &&
            count++ < MOST_NAMED)
            vec_push(&names,
                     text_escape(path_below(state->string, workspace) ? path_below(state->string, workspace)
                                                                      : state->string));
    if (count > 0)
        guard_notice(
            workspace,
            strf("this run changed files that programs on your computer act on; review them first\n%s%s",
                 strings_join(names.items, "\n"),
                 count > MOST_NAMED ? strf("\nand %zu more", count - MOST_NAMED) : ""),
            false);
    if (survey->too_deep)
        guard_notice(workspace,
                     strf("%s is nested too deeply to be checked\nremove it before you run git in this folder",
                          text_excerpt(survey->too_deep)),
                     false);
}

StrVec guard_check(const Json *baseline, GuardCheck check)
{
    const StrVec roots = json_strings(baseline, "roots");
    Survey survey = {json_strings(baseline, "git_folders"), .pointers = json_strings(baseline, "pointers")};
    if (json_number(baseline, "format", 0) != BASELINE_FORMAT)
        return roots;
    if (check != CHECK_QUICK) {
        /* The known ones stay in: a repository without its HEAD gets one back with an undo. */
        const Survey found = survey_of(&roots);
        EACH (folder, &found.git_folders)
            vec_push_once(&survey.git_folders, *folder);
        survey.pointers = found.pointers;
        survey.sensitive = found.sensitive;
        survey.too_deep = found.too_deep;
    }
    add_implied_folders(&survey, baseline);
    const Items items = items_in(&survey, baseline);
    EACH (item, &items)
        check_item(baseline, item, check);
    if (check == CHECK_LAST)
        name_sensitive_changes(&survey, baseline);
    return folders_to_watch(baseline, &survey.git_folders);
}
