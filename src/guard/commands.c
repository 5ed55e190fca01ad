/* Commands that a tool on the host would start by itself, in files that git does not show for review. They work
 * in the sandbox until the run ends, and are then set aside like a git hook. */
#include <fnmatch.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

typedef struct {
    const char *state;
    Buf content;
} Version;

static bool is_command_key(const Starter *starter, const char *key)
{
    EACH_STRING (pattern, starter->keys)
        if (fnmatch(*pattern, key, 0) == 0)
            return true;
    return false;
}

/* Taking a command away adds none. */
static bool is_within(const Json *part, const Json *whole)
{
    if (!whole || !(cJSON_IsObject(part) || cJSON_IsArray(part)))
        return cJSON_Compare(part, whole, true) ||
               ((cJSON_IsObject(part) || cJSON_IsArray(part)) && !part->child);
    EACH_JSON (item, part) {
        bool found = item->string && is_within(item, json_member(whole, item->string));
        EACH_JSON (other, item->string ? NULL : whole)
            found |= cJSON_Compare(item, other, true);
        if (!found)
            return false;
    }
    return true;
}

/* Puts the keys that have gained a command back as they were. A key may be there twice. */
static bool revert_keys(const Starter *starter, const Json *old, Json *now)
{
    bool reverted = false;
    for (Json *item = now->child, *next = NULL; item; item = next) {
        const Json *before = json_member(old, item->string);
        next = item->next;
        if (!is_command_key(starter, item->string) || is_within(item, before))
            continue;
        reverted = true;
        if (before)
            cJSON_ReplaceItemViaPointer(now, item, json_copy(before));
        else
            cJSON_DetachItemViaPointer(now, item);
    }
    return reverted;
}

/* For a format that sagent does not parse. An escape can spell any key. */
static bool may_have_key(const Starter *starter, const char *text)
{
    bool may = strstr(text, "\\u") || strstr(text, "\\U") || strstr(text, "\\x");
    EACH_STRING (key, starter->keys)
        may |= fnmatch(strf("*%s*", *key), text, 0) == 0;
    return may;
}

static Json *object_in(const Version *version)
{
    const char *text = buf_text(&version->content);
    Json *json = !*version->state                       ? json_object()
                 : strlen(text) == version->content.len ? json_parse(text)
                                                        : NULL;
    return cJSON_IsObject(json) && !strstr(text, "\\u0000") ? json : NULL;
}

/* False if the change adds no command. Otherwise `safe` is what should be there instead. */
static bool find_safe_version(const char *path, const Starter *starter, const Version *old, const Version *now,
                              Version *safe)
{
    *safe = *old;
    if (!starter->keys || !str_starts(now->state, "file "))
        return true;
    const Json *old_json = object_in(old);
    Json *json = object_in(now);
    if (!json || !old_json) { /* each line of a .env stands by itself */
        const char *added = str_ends(path, ".env") && str_ends(buf_text(&old->content), "\n")
                                ? str_after(buf_text(&now->content), buf_text(&old->content))
                                : NULL;
        return may_have_key(starter, added ? added : buf_text(&now->content)) ||
               strlen(buf_text(&now->content)) != now->content.len;
    }
    if (!revert_keys(starter, old_json, json))
        return false;
    if (!cJSON_Compare(json, old_json, true))
        *safe = (Version){now->state, buf_of(strf("%s\n", json_print(json)))};
    return true;
}

static Checkout checkout_around(const Baseline *baseline, const char *path, bool from_before)
{
    const char *top = path;
    for (struct stat info; !str_eq(top, "/"); top = path_parent(top)) {
        const char *dot_git = path_join(top, ".git");
        const bool is_new = is_in_roots(baseline, top) && !strings_have(baseline->roots.items, top) &&
                            !strings_have(baseline->git_folders.items, dot_git) &&
                            !strings_have(baseline->pointers.items, dot_git);
        if (lstat(dot_git, &info) == 0 && !(from_before && is_new))
            break;
    }
    StrVec trusted = {0};
    vec_extend(&trusted, baseline->roots.items);
    vec_add(&trusted, is_in_roots(baseline, top) ? NULL : top); /* no agent has written above the workspace */
    return checkout_at(top, trusted.items);
}

/* Nobody starts a tool in a folder of dependencies or build output. */
static bool is_hidden_by(const Checkout *checkout, const Baseline *baseline, const Starter *starter,
                         const char *path)
{
    StrVec base = {0};
    if (checkout_shows_file(checkout, baseline->settings_folder, path_below(path, checkout->top)))
        return false;
    vec_push(&base, path_below(starter->base, checkout->top));
    return !checkout->own || strings_have(baseline->roots.items, starter->base) || !**base.items ||
           checkout_ignored(checkout, baseline->settings_folder, &base).len == 0;
}

/* The user may review in a repository that the run has made, or in the one around it. */
static bool is_unseen(const Baseline *baseline, const Starter *starter, const char *path)
{
    const Checkout nearest = checkout_around(baseline, starter->base, false),
                   earlier = checkout_around(baseline, starter->base, true);
    return is_hidden_by(&nearest, baseline, starter, path) ||
           (earlier.own && !str_eq(earlier.top, nearest.top) &&
            is_hidden_by(&earlier, baseline, starter, path));
}

/* A link in place of a tool's folder can lead to any file in it. */
static bool may_start_commands(const Baseline *baseline, const char *path, const Version *now, Starter *starter)
{
    if (starter_of(baseline, path, starter))
        return true;
    *starter = (Starter){.base = path_parent(path)};
    return str_starts(now->state, "link ") && is_in_roots(baseline, path);
}

bool adds_unseen_command(const Baseline *baseline, const char *path, const char *in_copy)
{
    Version old = {0}, now = {0}, safe;
    Starter starter;
    old.state = state_of(path, &old.content);
    now.state = state_of(in_copy, &now.content);
    if (str_eq(old.state, now.state) || !may_start_commands(baseline, path, &now, &starter) ||
        !find_safe_version(path, &starter, &old, &now, &safe))
        return false;
    return is_unseen(baseline, &starter, path);
}

typedef struct {
    PathState *file;
    Version now, safe;
} Removal;

static bool find_removal(const Baseline *baseline, Removal *removal)
{
    const char *path = removal->file->path, *before = state_in(&baseline->sensitive, path);
    /* This run may have begun with what another one had planted. */
    Version old = {aside_holds(baseline->workspace, path, before) ? "" : before, buf_of("")};
    Starter starter;
    removal->now.state = state_of(path, &removal->now.content);
    return may_start_commands(baseline, path, &removal->now, &starter) &&
           !aside_is_accepted(baseline->workspace, path, removal->now.state) &&
           (!str_starts(old.state, "file ") ||
            file_read(saved_path(baseline, old.state), SIZE_MAX, &old.content, NULL)) &&
           find_safe_version(path, &starter, &old, &removal->now, &removal->safe) &&
           is_unseen(baseline, &starter, path);
}

static bool carry_out(const Baseline *baseline, Removal *removal)
{
    const char *path = removal->file->path, *renamed = NULL;
    const Held held = aside_keep(baseline, path, removal->now.state, &removal->now.content, NULL);
    if (!state_restore(path, held, removal->safe.state, &removal->safe.content, &renamed)) {
        notice_add(
            baseline->workspace, NOTICE_VITAL,
            strf("COULD NOT take a command out of %s\nlook at it before you start any tool in this folder",
                 shown_path(baseline, path)));
        return false;
    }
    removal->file->state = state_of(path, &removal->now.content);
    return true;
}

/* All are judged before any is changed, since one may be the .gitignore that hides another. */
void set_commands_aside(PathStates *now, const Baseline *baseline)
{
    LIST_OF(Removal) removals = {0};
    StrVec names = {0};
    EACH (file, now) {
        Removal removal = {.file = file};
        if ((file == now->items || !str_eq(file[-1].path, file->path)) &&
            !str_eq(state_in(&baseline->sensitive, file->path), file->state) &&
            find_removal(baseline, &removal))
            PUSH(&removals, removal);
    }
    EACH (removal, &removals)
        if (carry_out(baseline, removal))
            vec_push(&names, shown_path(baseline, removal->file->path));
    if (names.len > 0)
        notice_add(
            baseline->workspace, NOTICE_VITAL,
            strf(
                "set aside commands that your tools would start by themselves, in files that git does not show:%s\n"
                "`sagent changes accept` shows them, and can put them back",
                text_list(&names)));
}
