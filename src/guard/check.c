/* Comparing the repositories with how they stood before the run. */
#include <errno.h>
#include <string.h>

#include "internal.h"
#include "sagent/path.h"
#include "sagent/text.h"

typedef struct {
    const Baseline *baseline;
    GuardCheck check;
    const char *path, *before, *now;
    Buf old_content, content;
} Difference;

static const char *describe(const Difference *d, const StrVec *entries)
{
    StrVec keys = {0};
    for (size_t i = 0; entries && i < entries->len; i++)
        vec_push_once(&keys, text_excerpt(str_before(entries->items[i], "\n")));
    const char *path = shown_path(d->baseline, d->path);
    return entries ? strf("%s in %s", strings_join(keys.items, ", "), path) : path;
}

static void take_out(const Difference *d, const char *state, const Buf *content, const StrVec *entries)
{
    const char *workspace = d->baseline->workspace, *what = describe(d, entries), *aside = NULL;
    const Held held = aside_keep(d->baseline, d->path, d->now, &d->content, entries);
    if (entries && d->check != CHECK_LAST) /* before the removal, so that git inside keeps them */
        share_removed_settings(d->baseline);
    /* git may have written a configuration again meanwhile. That write prompts another check. */
    const bool can_wait = entries && held.id && d->check != CHECK_LAST;
    if (state_restore(d->path, held, state, content, can_wait ? NULL : &aside))
        notice_add(workspace, NOTICE_ROUTINE,
                   strf("undid a change to %s, which git on this computer would obey\n%s", what,
                        aside ? strf("what was there is beside it, as %s", text_escape(aside))
                              : "if you want it, `sagent changes accept` puts it back"));
    else if (!can_wait || errno != EEXIST)
        notice_add(workspace, NOTICE_VITAL,
                   strf("COULD NOT undo a change to %s\nlook at it before you run git in this folder", what));
}

static void take_out_all(const Difference *d)
{
    take_out(d, d->before, &d->old_content, NULL);
}

/* What the user had set before the run. A new worktree starts with a copy of the main one's own settings. */
static StrVec known_entries(const Difference *d)
{
    StrVec entries = {0}, inherited = {0};
    Buf content = {0};
    git_config_entries(&d->old_content, &entries);
    const char *common = path_parent(path_parent(path_parent(d->path)));
    const char *state = state_in(&d->baseline->states, path_join(common, "config.worktree"));
    if (*state && str_eq(path_name(d->path), "config.worktree") &&
        file_read(saved_path(d->baseline, state), SIZE_MAX, &content, NULL) &&
        git_config_entries(&content, &inherited))
        EACH (entry, &inherited) /* an included path would now lead to another file */
            vec_add(&entries, str_starts(*entry, "include") ? NULL : *entry);
    return entries;
}

static bool is_allowed(const Difference *d, const char *entry, const StrVec *known)
{
    const char *key = str_before(entry, "\n"), *value = strchr(entry, '\n') ? strchr(entry, '\n') + 1 : "true";
    if (str_eq(key, "core.worktree") && is_in_roots(d->baseline, resolved_from(d->path, value)))
        return true; /* every submodule has one */
    if (str_eq(key, "core.hookspath") && str_eq(path_tidy(value), d->baseline->hooks_in_use))
        return true; /* Claude Code spells out the folder that was in use anyway */
    return git_setting_is_harmless(key, value) || strings_have(known->items, entry) ||
           aside_is_accepted(d->baseline->workspace, d->path, entry);
}

/* Only the keys concerned go back, so that a remote added in the same run stays. */
static void check_config(const Difference *d)
{
    StrVec old = {0}, entries = {0}, keys = {0}, taken = {0};
    Buf cleaned = {0};
    if (!git_config_entries(&d->content, &entries)) {
        if (d->check == CHECK_LAST) /* until then it may be half written */
            take_out_all(d);
        return;
    }
    const StrVec known = known_entries(d);
    EACH (entry, &entries)
        if (!is_allowed(d, *entry, &known))
            vec_push_once(&keys, str_before(*entry, "\n"));
    EACH (entry, &entries)
        vec_add(&taken, strings_have(keys.items, str_before(*entry, "\n")) ? *entry : NULL);
    if (keys.len == 0)
        return;
    if (git_config_entries(&d->old_content, &old) &&
        git_config_with(&d->content, &keys, &old, saved_path(d->baseline, "scratch"), &cleaned))
        take_out(d, d->now, &cleaned, &taken);
    else
        take_out_all(d);
}

static bool is_harmless_line(const Difference *d, ItemKind kind, const char *line)
{
    if (kind == ITEM_TODO)
        return git_todo_is_harmless(line);
    if (kind == ITEM_STRATEGY)
        return git_setting_is_harmless("options.strategy", line);
    /* git would read the objects of any repository that an alternate names. A quoted one is
     * not decoded here. */
    return *line != '"' && is_in_roots(d->baseline, resolved_from(path_parent(d->path), line));
}

static void check_lines(const Difference *d, ItemKind kind)
{
    const StrVec old = str_split(buf_text(&d->old_content), "\n"),
                 lines = str_split(buf_text(&d->content), "\n");
    Buf cleaned = buf_of("");
    bool is_clean = strlen(buf_text(&d->content)) == d->content.len;
    EACH (line, &lines) {
        if (is_harmless_line(d, kind, *line) || strings_have(old.items, *line))
            buf_printf(&cleaned, "%s\n", *line);
        else
            is_clean = false;
    }
    if (!is_clean && kind == ITEM_TODO)
        take_out(d, d->now, &cleaned, NULL);
    else if (!is_clean)
        take_out_all(d);
}

/* A relative path in the MOUNT_BESIDE folder can lead to an empty mount point. That counts as what was mounted
 * there. */
static bool leads_to_checked_folder(const Baseline *baseline, const char *target)
{
    return is_in_roots(baseline,
                       file_exists(path_join(target, "HEAD")) ? target : place_in_sandbox(baseline, target));
}

static bool is_routine_change(const Difference *d, ItemKind kind)
{
    const char *text = buf_text(&d->content), *folder = path_parent(d->path);
    if (kind != ITEM_HOOK && str_starts(d->now, "file ") && !*text && d->check != CHECK_LAST)
        return true; /* git is about to write it */
    if (kind == ITEM_COMMONDIR)
        return str_starts(d->now, "file ") && str_eq(path_name(path_parent(folder)), "worktrees") &&
               str_eq(resolved_from(d->path, text), path_parent(path_parent(folder))) &&
               is_in_roots(d->baseline, path_parent(path_parent(folder)));
    if (kind == ITEM_POINTER && str_starts(d->now, "file ") && d->content.len == 0)
        return true; /* it leads nowhere; masking another worktree leaves such a file */

    if (kind == ITEM_POINTER) /* what it points at is then checked itself */
        return leads_to_checked_folder(d->baseline, pointer_target(d->path));
    /* These are allowed until the run ends, so that `git rebase --exec` works inside. */
    return (kind == ITEM_TODO || kind == ITEM_STRATEGY) && d->check != CHECK_LAST;
}

static void check_item(const Baseline *baseline, const Item *item, GuardCheck check)
{
    POOL_SCOPE;
    Difference d = {baseline, check, item->path, .before = state_in(&baseline->states, item->path)};
    d.now = state_of(item->path, &d.content);
    if (str_eq(d.now, d.before) || !*d.now || str_eq(d.now, "folder") || is_routine_change(&d, item->kind) ||
        aside_is_accepted(baseline->workspace, d.path, d.now))
        return;
    const bool is_file = str_starts(d.now, "file ");
    if (str_starts(d.before, "file ") &&
        !file_read(saved_path(baseline, d.before), SIZE_MAX, &d.old_content, NULL))
        notice_add(baseline->workspace, NOTICE_VITAL,
                   strf("%s has changed, and cannot be checked", text_escape(d.path)));
    else if (is_file && item->kind == ITEM_CONFIG)
        check_config(&d);
    else if (is_file &&
             (item->kind == ITEM_TODO || item->kind == ITEM_STRATEGY || item->kind == ITEM_ALTERNATES))
        check_lines(&d, item->kind);
    else
        take_out_all(&d);
}

StrVec guard_check(const Baseline *baseline, GuardCheck check)
{
    AUTO_LOANS(loans);
    loans.journal = loans_journal(baseline);
    loans_recover(loans.journal);
    Survey survey =
        check != CHECK_QUICK ? survey_of(&baseline->roots, &loans) : (Survey){.pointers = baseline->pointers};
    /* Those in the baseline are checked even if they no longer look like repositories: an undo can restore
     * their HEAD. */
    const StrVec found = survey.git_folders;
    survey.git_folders = (StrVec){0};
    vec_extend(&survey.git_folders, baseline->git_folders.items);
    EACH (folder, &found)
        vec_push_once(&survey.git_folders, *folder);
    add_implied_folders(&survey, baseline);
    const Items items = items_in(&survey, baseline, &loans);
    EACH (item, &items)
        check_item(baseline, item, check);
    if (check == CHECK_LAST) {
        set_hook_copies_aside(baseline);
        report_sensitive_changes(&survey, baseline);
        report_lost_worktrees(&survey, baseline);
    } else {
        share_removed_settings(baseline); /* another sandbox's guard may have been the faster one */
    }
    return guard_folders(baseline, &survey.git_folders);
}
