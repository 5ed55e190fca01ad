/* Comparing the repositories with how they stood before the run. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

enum { MOST_KEYS_TO_EDIT = 8, MOST_GROWTH = 256 * 1024 };

typedef struct {
    const Check *check;
    const Baseline *baseline;
    const Item *item;
    const char *path, *before, *now;
    Buf old_content, content;
} Difference;

static bool is_last(const Difference *d)
{
    return !d->check->alarm;
}

static void give_up(const Difference *d, const char *why)
{
    notice_add(d->baseline->workspace, NOTICE_VITAL,
               strf("%s\nlook at it before you run git in this folder", why));
    if (!is_last(d))
        alarm_raise(d->check->alarm, why);
}

static const char *describe(const Difference *d, const StrVec *entries)
{
    StrVec keys = {0};
    for (size_t i = 0; entries && i < entries->len; i++)
        vec_push_once(&keys, text_excerpt(str_before(entries->items[i], "\n")));
    const char *path = shown_path(d->baseline, d->path);
    return entries ? strf("%s in %s", strings_join(keys.items, ", "), path) : path;
}

static void count_plant(const Difference *d, const StrVec *entries)
{
    Alarm *alarm = d->check->alarm;
    const char *path = shown_path(d->baseline, d->path);
    StrVec keys = {0};
    alarm->findings++;
    for (size_t i = 0; entries && i < entries->len && keys.len < MOST_KEYS_TO_EDIT; i++)
        vec_push_once(&keys, str_before(entries->items[i], "\n"));
    EACH (key, &keys)
        alarm_count(alarm, strf("%s in %s", text_excerpt(*key), path),
                    d->check->written_in_place       ? PLANT_BY_HAND
                    : git_setting_acts_unasked(*key) ? PLANT_ACTS_UNASKED
                                                     : PLANT_ROUTINE,
                    clock_ms());
    const bool is_routine =
        d->item->kind == ITEM_ALTERNATES ||
        (d->item->kind == ITEM_HOOK && str_starts(d->now, "file ") && !hook_runs_unasked(path_name(d->path)));
    if (!entries)
        alarm_count(alarm, path,
                    d->item->kind == ITEM_CONFIG && d->check->written_in_place ? PLANT_BY_HAND
                    : is_routine                                               ? PLANT_ROUTINE
                                                                               : PLANT_ACTS_UNASKED,
                    clock_ms());
}

static bool has_changed_again(const Difference *d)
{
    Buf ignored = {0};
    return !str_eq(state_of(d->path, &ignored), d->now);
}

/* After a failure to restore. A file that was gone for a moment may be back already, with the same content. */
static bool has_lost_race(const Difference *d)
{
    return errno == EEXIST || errno == ENOENT || has_changed_again(d);
}

static void take_out(const Difference *d, const char *state, const Buf *content, const StrVec *entries)
{
    const char *what = describe(d, entries), *aside = NULL;
    /* Whoever has written it again meanwhile has prompted another check. So a race is counted without waiting
     * for the disk, and a file that is gone does not come back. */
    if (!is_last(d)) {
        count_plant(d, entries);
        if (has_changed_again(d))
            return;
    }
    const Held held = aside_keep(d->baseline, d->path, d->now, &d->content, entries);
    if (entries && !is_last(d)) /* before the removal, so that git inside keeps them */
        share_removed_settings(d->baseline);
    const bool can_wait = held.id && !is_last(d);
    if (can_wait && has_changed_again(d))
        return;
    if (state_restore(d->path, held, state, content, can_wait ? NULL : &aside))
        notice_add(d->baseline->workspace, NOTICE_ROUTINE,
                   strf("undid a change to %s, which git on this computer would obey\n%s", what,
                        aside ? strf("what was there is beside it, as %s", text_escape(aside))
                              : "if you want it, `sagent changes accept` puts it back"));
    else if (is_last(d) || !has_lost_race(d))
        give_up(d, strf("COULD NOT undo a change to %s", what));
}

static void take_out_all(const Difference *d)
{
    take_out(d, d->before, &d->old_content, NULL);
}

/* Starting git is most of the time for which a plant is in place, so what it has said of a text is kept. */
static bool entries_of(const Baseline *baseline, const Buf *content, StrVec *entries)
{
    const char *kept = saved_path(baseline, strf("entries %s", hash_bytes(buf_text(content), content->len)));
    Buf listing = {0};
    if (file_read(kept, SIZE_MAX, &listing, NULL)) {
        *entries = buf_split_nul(&listing);
        return true;
    }
    if (!git_config_entries(content, entries))
        return false;
    EACH (entry, entries)
        buf_add(&listing, *entry, strlen(*entry) + 1);
    file_write(kept, &listing, 0600, NULL);
    return true;
}

/* Where the latest content of a configuration that has passed is kept. */
static const char *last_good(const Baseline *baseline, const char *path)
{
    return saved_path(baseline, strf("good %s", path));
}

void check_prepare(const Baseline *baseline, const char *git_folder)
{
    Buf content = {0};
    StrVec entries = {0};
    if (file_read(saved_path(baseline, state_in(&baseline->states, path_join(git_folder, "config"))), SIZE_MAX,
                  &content, NULL))
        entries_of(baseline, &content, &entries);
}

/* What the user had set before the run. A new worktree starts with a copy of the main one's own settings. */
static StrVec known_entries(const Difference *d)
{
    StrVec entries = {0}, inherited = {0};
    Buf content = {0};
    entries_of(d->baseline, &d->old_content, &entries);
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

/* Only the keys concerned go back, so that a remote added in the same run stays. Usually they are all that has
 * changed since the last good content, which then needs no editing. */
static bool content_without(const Difference *d, const StrVec *entries, const StrVec *keys, const Buf *good,
                            Buf *cleaned)
{
    StrVec rest = {0}, in_good = {0}, old = {0};
    EACH (entry, entries)
        vec_add(&rest, strings_have(keys->items, str_before(*entry, "\n")) ? NULL : *entry);
    *cleaned = *good;
    if (keys->len > MOST_KEYS_TO_EDIT ||
        (entries_of(d->baseline, good, &in_good) && in_good.len == rest.len &&
         str_eq(strings_join(in_good.items, "\1"), strings_join(rest.items, "\1"))))
        return true;
    *cleaned = (Buf){0};
    return entries_of(d->baseline, &d->old_content, &old) &&
           git_config_with(&d->content, keys, &old, saved_path(d->baseline, "scratch"), cleaned);
}

static void check_config(const Difference *d)
{
    StrVec entries = {0}, keys = {0}, taken = {0};
    Buf good = {0}, cleaned = {0};
    if (!file_read(last_good(d->baseline, d->path), SIZE_MAX, &good, NULL))
        good = d->old_content;
    if (!is_last(d) && buf_equal(&good, &d->content)) /* a relative path in it may lead elsewhere by the end */
        return;
    if (d->content.len > good.len + MOST_GROWTH) { /* or its size alone could hold the guard up */
        take_out(d, d->now, &good, NULL);
        return;
    }
    if (!git_config_entries(&d->content, &entries)) {
        if (errno != EINVAL)
            give_up(d, strf("%s has changed, and git cannot be started to check it", text_escape(d->path)));
        else if (is_last(d)) /* until then it may be half written, and git refuses it too */
            take_out_all(d);
        return;
    }
    const StrVec known = known_entries(d);
    EACH (entry, &entries)
        if (!strings_have(keys.items, str_before(*entry, "\n")) && !is_allowed(d, *entry, &known))
            vec_push(&keys, str_before(*entry, "\n"));
    EACH (entry, &entries)
        vec_add(&taken, strings_have(keys.items, str_before(*entry, "\n")) ? *entry : NULL);
    if (keys.len == 0)
        file_write(last_good(d->baseline, d->path), &d->content, 0600, NULL);
    else if (content_without(d, &entries, &keys, &good, &cleaned))
        take_out(d, d->now, &cleaned, &taken);
    else
        take_out_all(d);
}

/* Whether a path in a file has no link and no detour on it. Either could be made to lead elsewhere, without any
 * change that is watched. */
static bool is_direct(const char *file, const char *text)
{
    const char *target = str_before(text ? text : "", "\r\n"), *from = path_parent(file);
    for (; path_within(target, ".."); target = path_below(target, ".."))
        from = path_parent(from);
    return text &&
           str_eq(path_tidy(*target == '/' ? target : path_join(from, target)), resolved_from(file, text));
}

static bool is_harmless_line(const Difference *d, ItemKind kind, const char *line)
{
    if (kind == ITEM_TODO)
        return git_todo_is_harmless(line);
    if (kind == ITEM_STRATEGY)
        return git_setting_is_harmless("options.strategy", line);
    /* git would read the objects of any repository that an alternate names. A quoted one is
     * not decoded here. */
    return *line != '"' && is_direct(path_parent(d->path), line) &&
           is_in_roots(d->baseline, resolved_from(path_parent(d->path), line));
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

/* A new worktree gets the same hooks as the workspace has. */
static bool is_copy_of_hook(const Difference *d)
{
    const char *original =
        d->baseline->hooks_in_use ? path_join(d->baseline->hooks_in_use, path_name(d->path)) : "";
    return is_hooks_folder(d->baseline, path_parent(d->path)) &&
           str_eq(d->now, state_in(&d->baseline->states, original));
}

static bool is_routine_change(const Difference *d, ItemKind kind)
{
    const char *text = buf_text(&d->content), *folder = path_parent(d->path),
               *mode = str_after(d->now, "file ");
    if (mode && d->content.len == 0 && !is_last(d))
        return true; /* it is about to be written */
    if (kind == ITEM_HOOK && mode && is_copy_of_hook(d))
        return true;
    if (kind == ITEM_HOOK) /* an installer makes it executable last, and would fail if it were gone by then */
        return mode && (hook_is_git_lfs(path_name(d->path), &d->content)
                            ? !*d->before
                            : !is_last(d) && !(strtoul(mode, NULL, 8) & 0111));
    if (kind == ITEM_COMMONDIR)
        return str_starts(d->now, "file ") && str_eq(path_name(path_parent(folder)), "worktrees") &&
               is_direct(d->path, text) &&
               str_eq(resolved_from(d->path, text), path_parent(path_parent(folder))) &&
               is_in_roots(d->baseline, path_parent(path_parent(folder)));
    if (kind == ITEM_POINTER && str_starts(d->now, "file ") && d->content.len == 0)
        return true; /* it leads nowhere; masking another worktree leaves such a file */

    if (kind == ITEM_POINTER) /* what it points at is then checked itself */
        return is_direct(d->path, mode ? str_after(text, "gitdir: ") : text) &&
               leads_to_checked_folder(d->baseline, pointer_target(d->path));
    /* These are allowed until the run ends, so that `git rebase --exec` works inside. */
    return (kind == ITEM_TODO || kind == ITEM_STRATEGY) && !is_last(d);
}

void check_item(const Check *check, const Item *item)
{
    POOL_SCOPE;
    const Baseline *baseline = check->baseline;
    Difference d = {check, baseline, item, item->path, .before = state_in(&baseline->states, item->path)};
    d.now = state_of(item->path, &d.content);
    if (str_eq(d.now, d.before) || !*d.now || str_eq(d.now, "folder") || is_routine_change(&d, item->kind) ||
        aside_is_accepted(baseline->workspace, d.path, d.now))
        return;
    const bool is_file = str_starts(d.now, "file ");
    if (str_eq(d.now, STATE_UNKNOWN) ||
        (str_starts(d.before, "file ") &&
         !file_read(saved_path(baseline, d.before), SIZE_MAX, &d.old_content, NULL)))
        give_up(&d, strf("%s cannot be checked: %s", text_escape(d.path), strerror(errno)));
    else if (is_file && item->kind == ITEM_CONFIG)
        check_config(&d);
    else if (is_file &&
             (item->kind == ITEM_TODO || item->kind == ITEM_STRATEGY || item->kind == ITEM_ALTERNATES))
        check_lines(&d, item->kind);
    else
        take_out_all(&d);
}

void guard_check_last(const Baseline *baseline)
{
    saved_modes_recover(path_join(baseline->folder, "loans"));
    AUTO_SAVED_MODES(modes);
    Survey survey = survey_of(&baseline->roots, &modes);
    /* Those in the baseline are checked even if they no longer look like repositories: an undo can restore
     * their HEAD. */
    EACH (folder, &baseline->git_folders)
        vec_push_once(&survey.git_folders, *folder);
    add_implied_folders(&survey, baseline);
    const Items items = items_in(&survey, baseline, &modes);
    EACH (item, &items)
        check_item(&(Check){.baseline = baseline}, item);
    set_hook_copies_aside(baseline);
    PathStates sensitive = sensitive_states(&survey, baseline);
    set_commands_aside(&sensitive, baseline);
    report_sensitive_changes(&survey, &sensitive, baseline);
    report_lost_worktrees(&survey, baseline);
    EACH (folder, &survey.unlisted)
        if (!strings_have(baseline->unlisted.items, *folder))
            notice_add(baseline->workspace, NOTICE_VITAL,
                       strf("the guard cannot look through %s\nremove it before you run git in this folder",
                            text_excerpt(*folder)));
}
