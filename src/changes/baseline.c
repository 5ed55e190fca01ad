/* What the guard watches, and how it stood before the run. */
#include "guard.h"

#include <string.h>

#include "sagent/hash.h"
#include "sagent/path.h"

static void add_hooks(Items *items, const char *folder)
{
    Buf ignored = {0};
    if (!str_eq(state_of(folder, &ignored), "folder")) {
        PUSH(items, (Item){folder, ITEM_HOOK});
        return;
    }
    AUTO_FD parent = folder_open_physical(path_parent(folder));
    AUTO_FD hooks = folder_force_open_at(parent, path_name(folder));
    const FolderEntries entries = folder_entries(hooks);
    EACH (entry, &entries)
        if (!str_ends(entry->name, ".sample") && !entry->is_folder)
            PUSH(items, (Item){path_join(folder, entry->name), ITEM_HOOK});
}

/* The baseline's paths had no link on the way to them. One that is there now redirects all below it. */
static const char *first_link_to(const char *path)
{
    const ResolvedPath resolved = path_resolve(path);
    return resolved.links.len > 0 ? resolved.links.items[0] : path;
}

Items items_in(const Survey *survey, const Json *baseline)
{
    Items items = {0};
    const StrVec hook_folders = json_strings(baseline, "hook_folders"),
                 includes = json_strings(baseline, "includes");
    EACH (folder, &survey->git_folders) {
        PUSH(&items, (Item){path_join(*folder, "config"), ITEM_CONFIG});
        PUSH(&items, (Item){path_join(*folder, "config.worktree"), ITEM_CONFIG});
        PUSH(&items, (Item){path_join(*folder, "commondir"), ITEM_COMMONDIR});
        add_hooks(&items, path_join(*folder, "hooks"));
    }
    EACH (folder, &hook_folders)
        add_hooks(&items, first_link_to(*folder));
    EACH (file, &includes)
        PUSH(&items, (Item){first_link_to(*file), ITEM_CONFIG});
    EACH (pointer, &survey->pointers)
        PUSH(&items, (Item){*pointer, ITEM_POINTER});
    return items;
}

const char *resolved_from(const char *file, const char *target)
{
    /* As git does: a line break within the name is part of it. */
    while (str_ends(target, "\n") || str_ends(target, "\r"))
        target = str_copy(target, strlen(target) - 1);
    return path_resolve(*target == '/' ? target : path_join(path_parent(file), target)).physical;
}

bool is_in_roots(const Json *baseline, const char *physical)
{
    const StrVec roots = json_strings(baseline, "roots");
    EACH (root, &roots)
        if (path_within(physical, *root))
            return true;
    return false;
}

const char *pointer_target(const char *pointer)
{
    Buf content = {0};
    state_of(pointer, &content);
    const char *named = str_after(buf_text(&content), "gitdir: ");
    return named ? resolved_from(pointer, named) : path_resolve(pointer).physical;
}

/* git also obeys the folders that these lead to, whatever they look like. */
void add_implied_folders(Survey *survey, const Json *baseline)
{
    EACH (pointer, &survey->pointers)
        if (is_in_roots(baseline, pointer_target(*pointer)))
            vec_push_once(&survey->git_folders, pointer_target(*pointer));
    for (size_t i = 0; i < survey->git_folders.len; i++) {
        const char *parent = path_parent(survey->git_folders.items[i]);
        if (str_eq(path_name(parent), "worktrees") && is_in_roots(baseline, path_parent(parent)))
            vec_push_once(&survey->git_folders, path_parent(parent));
    }
}

const char *saved_path(const Json *baseline, const char *state)
{
    return strf("%s/guard/%s", json_string(baseline, "folder", ""), hash_short(state));
}

/* A configuration may already include a file in the tree, or be a link to one. That file is configuration too.
 */
static void note_includes(const Item *item, const char *state, const Buf *content, const Json *baseline,
                          StrVec *includes)
{
    StrVec entries = {0};
    if (str_starts(state, "link "))
        vec_push(&entries, strf("include.path\n%s", state + strlen("link ")));
    else if (strstr(str_lower(buf_text(content)), "include"))
        config_entries(content, &entries);
    EACH (entry, &entries)
        if (str_starts(*entry, "include") && strchr(*entry, '\n') &&
            is_in_roots(baseline, resolved_from(item->path, strchr(*entry, '\n') + 1)))
            vec_push_once(includes, resolved_from(item->path, strchr(*entry, '\n') + 1));
}

static void note_items(const Survey *survey, Json *baseline, StrVec *named)
{
    StrVec includes = {0};
    const Items items = items_in(survey, baseline);
    const size_t known_includes = json_strings(baseline, "includes").len;
    EACH (item, &items) {
        Buf content = {0};
        const char *state = state_of(item->path, &content);
        if (*state)
            json_set_string(json_child(baseline, "states"), item->path, state);
        if (str_starts(state, "file "))
            file_write(saved_path(baseline, state), &content, 0600, NULL);
        if (item->kind == ITEM_CONFIG)
            note_includes(item, state, &content, baseline, &includes);
        if (item->kind == ITEM_HOOK && str_starts(state, "link ") &&
            is_in_roots(baseline, path_resolve(item->path).physical))
            vec_push_once(named, path_resolve(item->path).physical);
    }
    json_set_strings(baseline, "includes", includes.items);
    if (includes.len > known_includes)
        note_items(survey, baseline, named);
}

static void add_state(Json *states, const char *path, int depth)
{
    Buf ignored = {0};
    const char *state = state_of(path, &ignored);
    const StrVec names = folder_list(str_eq(state, "folder") && depth < 8 ? path : "");
    EACH (name, &names)
        add_state(states, path_join(path, *name), depth + 1);
    if (*state && !str_eq(state, "folder"))
        json_set_string(states, path, state);
}

Json *sensitive_states(const Survey *survey, const Json *baseline)
{
    Json *states = json_object();
    StrVec paths = json_strings(baseline, "named");
    vec_extend(&paths, survey->sensitive.items);
    EACH (path, &paths)
        add_state(states, first_link_to(*path), 0);
    return states;
}

Json *guard_baseline(const Facts *facts, const Plan *plan)
{
    const Repository *repository = &facts->repository;
    Json *baseline = json_object();
    StrVec roots = {0}, named = {0};
    EACH (mount, &plan->mounts) {
        if (mount->writable && strings_have(STRINGS("workspace", "git folder"), mount->purpose))
            vec_push(&roots, mount->source);
        else if (strings_have(STRINGS("memory", "transcripts"), mount->purpose) &&
                 plan->request.agent->transcripts_by_project)
            vec_push(&named,
                     str_eq(mount->purpose, "memory") ? mount->source : path_join(mount->source, "memory"));
    }
    json_set_number(baseline, "format", BASELINE_FORMAT);
    json_set_string(baseline, "workspace", plan->workspace);
    json_set_string(baseline, "folder", plan->request.run_folder);
    json_set_string(baseline, "group", strf("%lld-%s", (long long)clock_now(), plan->request.run_id));
    json_set_strings(baseline, "roots", roots.items);
    const char *hooks =
        repository->hooks_path && is_in_roots(baseline, repository->hooks_path) ? repository->hooks_path : NULL;
    json_set_strings(baseline, "hook_folders", STRINGS(hooks && path_in_git(hooks) ? hooks : NULL));
    vec_add(&named, hooks && !path_in_git(hooks) ? hooks : NULL);

    Survey survey = survey_of(&roots);
    add_implied_folders(&survey, baseline);
    json_set_strings(baseline, "git_folders", survey.git_folders.items);
    json_set_strings(baseline, "pointers", survey.pointers.items);
    note_items(&survey, baseline, &named);
    json_set_strings(baseline, "named", named.items);
    json_set(baseline, "sensitive", sensitive_states(&survey, baseline));
    return baseline;
}

StrVec folders_to_watch(const Json *baseline, const StrVec *git_folders)
{
    StrVec folders = json_strings(baseline, "roots");
    const StrVec includes = json_strings(baseline, "includes");
    EACH (file, &includes)
        vec_push(&folders, path_parent(*file));
    EACH (folder, git_folders)
        vec_add(&folders, *folder, path_join(*folder, "hooks"));
    return folders;
}

StrVec guard_folders(const Json *baseline)
{
    const StrVec git_folders = json_strings(baseline, "git_folders");
    return folders_to_watch(baseline, &git_folders);
}

StrVec guard_git_reads(const Json *baseline)
{
    StrVec paths = json_strings(baseline, "includes");
    vec_extend(&paths, json_strings(baseline, "named").items);
    return paths;
}
