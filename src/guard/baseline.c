/* How what the guard watches stood before the run. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

enum {
    BASELINE_FORMAT = 3 /* 2 lacks settings_folder, relative_hooks and unlisted, and 1 also hooks_in_use */,
    DEEPEST_NAMED = 8
};

static int compare_states(const void *a, const void *b)
{
    return strcmp(((const PathState *)a)->path, ((const PathState *)b)->path);
}

static PathStates sorted(PathStates states)
{
    if (states.items)
        qsort(states.items, states.len, sizeof(PathState), compare_states);
    return states;
}

static void note_hooks_path(Baseline *baseline, const char *path)
{
    if (path && *path && *path != '~' && path_stays_inside(path) && !path_in_git(path))
        vec_push_once(&baseline->relative_hooks, path_tidy(path));
}

/* A configuration may include a file in the tree, or be a link to one. That file is configuration too. */
static void note_includes(Baseline *baseline, const char *path, const char *state, const Buf *content)
{
    StrVec entries = {0};
    if (str_starts(state, "link "))
        vec_push(&entries, strf("include.path\n%s", buf_text(content)));
    else if (strstr(str_lower(buf_text(content)), "include") ||
             strstr(str_lower(buf_text(content)), "hookspath"))
        git_config_entries(content, &entries);
    EACH (entry, &entries) {
        note_hooks_path(baseline, str_after(*entry, "core.hookspath\n"));
        const char *value = str_starts(*entry, "include") ? strchr(*entry, '\n') : NULL;
        if (value && is_in_roots(baseline, resolved_from(path, value + 1)))
            vec_push_once(&baseline->includes, resolved_from(path, value + 1));
    }
}

static void note_items(Baseline *baseline, const Survey *survey, SavedModes *modes)
{
    const Items items = items_in(survey, baseline, modes);
    const size_t known = baseline->includes.len + baseline->relative_hooks.len;
    PathStates states = {0};
    EACH (item, &items) {
        Buf content = {0};
        const char *state = state_of(item->path, &content);
        if (*state)
            PUSH(&states, (PathState){item->path, state});
        if (str_starts(state, "file "))
            file_write(saved_path(baseline, state), &content, 0600, NULL);
        if (item->kind == ITEM_CONFIG)
            note_includes(baseline, item->path, state, &content);
        if (item->kind == ITEM_HOOK && str_starts(state, "link ") &&
            is_in_roots(baseline, path_resolve(item->path).physical))
            vec_push_once(&baseline->named, path_resolve(item->path).physical);
    }
    baseline->states = sorted(states);
    if (baseline->includes.len + baseline->relative_hooks.len > known)
        note_items(baseline, survey, modes);
}

void add_states(PathStates *states, const char *path, int depth)
{
    Buf ignored = {0};
    const char *state = state_of(path, &ignored);
    const StrVec names = folder_list(str_eq(state, "folder") && depth < DEEPEST_NAMED ? path : "");
    EACH (name, &names)
        add_states(states, path_join(path, *name), depth + 1);
    if (*state && !str_eq(state, "folder"))
        PUSH(states, (PathState){path, state});
}

PathStates sensitive_states(const Survey *survey, const Baseline *baseline)
{
    PathStates states = {0};
    EACH (path, &baseline->named)
        add_states(&states, first_link_to(*path), 0);
    EACH (path, &survey->sensitive)
        add_states(&states, first_link_to(*path), 0);
    return sorted(states);
}

/* What may have to be put back at the end. */
static void save_starters(const Baseline *baseline)
{
    Starter starter;
    EACH (file, &baseline->sensitive) {
        Buf content = {0};
        if (str_starts(file->state, "file ") && starter_of(baseline, file->path, &starter))
            file_write(saved_path(baseline, state_of(file->path, &content)), &content, 0600, NULL);
    }
}

static void record_repositories(Baseline *baseline, const Facts *facts)
{
    const char *hooks = facts->repository.hooks_path;
    if (hooks && is_in_roots(baseline, hooks))
        vec_push(path_in_git(hooks + 1) ? &baseline->hook_folders : &baseline->named, hooks);
    baseline->hooks_in_use = facts->repository.hooks_in_use;
    note_hooks_path(baseline, hooks ? path_below(hooks, baseline->workspace) : NULL);
    baseline->settings_folder = repository_settings_folder(facts);
    AUTO_SAVED_MODES(modes);
    Survey survey = survey_of(&baseline->roots, &modes);
    add_implied_folders(&survey, baseline);
    baseline->git_folders = survey.git_folders;
    baseline->pointers = survey.pointers;
    baseline->unlisted = survey.unlisted;
    note_items(baseline, &survey, &modes);
    baseline->sensitive = sensitive_states(&survey, baseline);
}

/* A folder that the user's own permissions close stays as it is. Any other failure would leave a gap. */
static bool check_whole(const Baseline *baseline, Error *err)
{
    const char *fix = "close some files, or raise the limit on open files with `ulimit -n`";
    EACH (file, &baseline->states)
        if (str_eq(file->state, STATE_UNKNOWN) ||
            (str_starts(file->state, "file ") && !file_exists(saved_path(baseline, file->state))))
            return fail(err, "cannot save %s\nfree some disk space, or %s", text_escape(file->path), fix);
    EACH (folder, &baseline->unlisted)
        if (access(*folder, R_OK) == 0)
            return fail(err, "cannot look through %s\nmove it up if it is nested %d deep; or else %s",
                        text_excerpt(*folder), DEEPEST_FOLDER, fix);
    return true;
}

bool baseline_take(const Facts *facts, const Plan *plan, const char *folder, Baseline *baseline, Error *err)
{
    *baseline = (Baseline){plan->workspace, folder,
                           .group = strf("%lld-%s", (long long)clock_now(), plan->request.run_id)};
    EACH (mount, &plan->mounts) {
        if (mount->watch == WATCH_REPOSITORIES && mount->writable)
            vec_push(&baseline->roots, mount->source);
        else if (mount->watch == WATCH_ALL_FILES || mount->watch == WATCH_MEMORY)
            vec_push(&baseline->named, path_join(mount->source, mount->watch == WATCH_MEMORY ? "memory" : ""));
    }
    record_repositories(baseline, facts);
    save_starters(baseline);
    return check_whole(baseline, err);
}

StrVec guard_withheld_paths(const Facts *facts, const char *copy_top, const char *scratch)
{
    Baseline baseline = {facts->workspace.physical, .folder = scratch};
    StrVec paths = {0}, copy = {0};
    vec_add(&baseline.roots, baseline.workspace, facts->repository.git_folder.physical);
    record_repositories(&baseline, facts);
    vec_extend(&baseline.includes, baseline.named.items);
    EACH (path, &baseline.includes)
        vec_add(&paths, path_below(*path, baseline.workspace));
    vec_push(&copy, copy_top);
    AUTO_SAVED_MODES(modes);
    const Survey survey = survey_of(&copy, &modes);
    EACH (file, &survey.sensitive)
        if (adds_unseen_command(&baseline, path_rebase(*file, copy_top, baseline.workspace), *file))
            vec_push(&paths, path_below(*file, copy_top));
    return paths;
}

static void set_states(Json *json, const char *key, const PathStates *states)
{
    Json *object = json_child(json, key);
    EACH (state, states)
        cJSON_AddStringToObject(object, state->path, state->state);
}

bool baseline_save(const Baseline *baseline, const char *path, Error *err)
{
    Json *json = json_object();
    json_set_number(json, "format", BASELINE_FORMAT);
    json_set_string(json, "workspace", baseline->workspace);
    json_set_string(json, "folder", baseline->folder);
    json_set_string(json, "group", baseline->group);
    json_set_strings(json, "roots", baseline->roots.items);
    json_set_strings(json, "git_folders", baseline->git_folders.items);
    json_set_strings(json, "pointers", baseline->pointers.items);
    json_set_strings(json, "hook_folders", baseline->hook_folders.items);
    json_set_string(json, "hooks_in_use", baseline->hooks_in_use);
    json_set_string(json, "settings_folder", baseline->settings_folder);
    json_set_strings(json, "relative_hooks", baseline->relative_hooks.items);
    json_set_strings(json, "unlisted", baseline->unlisted.items);
    json_set_strings(json, "includes", baseline->includes.items);
    json_set_strings(json, "named", baseline->named.items);
    set_states(json, "states", &baseline->states);
    set_states(json, "sensitive", &baseline->sensitive);
    const Buf text = buf_of(json_print_compact(json));
    return file_write(path, &text, 0600, err);
}

static PathStates states_at(const Json *json, const char *key)
{
    PathStates states = {0};
    EACH_JSON (state, json_at(json, key))
        if (state->string && cJSON_IsString(state))
            PUSH(&states, (PathState){state->string, state->valuestring});
    return sorted(states);
}

bool baseline_load(const char *path, Baseline *baseline)
{
    const Json *json = json_parse(file_text(path));
    *baseline = (Baseline){
        .workspace = json_string(json, "workspace", ""),
        .folder = json_string(json, "folder", ""),
        .group = json_string(json, "group", ""),
        .roots = json_strings(json, "roots"),
        .git_folders = json_strings(json, "git_folders"),
        .pointers = json_strings(json, "pointers"),
        .hook_folders = json_strings(json, "hook_folders"),
        .hooks_in_use = json_string(json, "hooks_in_use", NULL),
        .settings_folder = json_string(json, "settings_folder", "/"),
        .relative_hooks = json_strings(json, "relative_hooks"),
        .unlisted = json_strings(json, "unlisted"),
        .includes = json_strings(json, "includes"),
        .named = json_strings(json, "named"),
        .states = states_at(json, "states"),
        .sensitive = states_at(json, "sensitive"),
    };
    const int64_t format = json_number(json, "format", 0);
    return format >= 1 && format <= BASELINE_FORMAT;
}
