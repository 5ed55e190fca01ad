/* The files that git obeys, in the repositories that a survey found. */
#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    ItemKind kind;
} git_files[] = {
    {"config", ITEM_CONFIG},
    {"config.worktree", ITEM_CONFIG},
    {"commondir", ITEM_COMMONDIR},
    {"objects/info/alternates", ITEM_ALTERNATES},
    {"rebase-merge/git-rebase-todo", ITEM_TODO},
    {"rebase-merge/strategy", ITEM_STRATEGY},
    {"sequencer/todo", ITEM_TODO},
    {"sequencer/opts", ITEM_CONFIG},
};

const char *first_link_to(const char *path)
{
    const ResolvedPath resolved = path_resolve(path);
    return resolved.links.len > 0 ? resolved.links.items[0] : path;
}

static void add_hooks(Items *items, const char *folder, SavedModes *modes)
{
    AUTO_FD hooks = folder_force_open(modes, folder, R_OK);
    if (hooks < 0) {
        PUSH(items, (Item){folder, ITEM_HOOK});
        return;
    }
    const FolderEntries entries = folder_entries(hooks);
    EACH (entry, &entries)
        if (!str_ends(entry->name, ".sample") && !strstr(entry->name, ASIDE_MARK) && !entry->is_folder)
            PUSH(items, (Item){path_join(folder, entry->name), ITEM_HOOK});
}

void add_repository_items(Items *items, const char *git_folder, SavedModes *modes)
{
    EACH_IN_ARRAY (file, git_files) {
        const char *path = path_join(git_folder, file->name),
                   *link = strchr(file->name, '/') ? first_link_to(path) : path;
        PUSH(items, (Item){path_within(link, git_folder) ? link : path, file->kind});
    }
    add_hooks(items, path_join(git_folder, "hooks"), modes);
}

static const char *const unasked_hooks[] = {"post-index-change", "reference-transaction", "pre-auto-gc", NULL};

bool hook_runs_unasked(const char *name)
{
    return strings_have(unasked_hooks, str_lower(name)) || !text_is_ascii(name);
}

/* Hooks in the work tree, as husky's are, may be edited like any file. These few cannot wait for a review. */
void add_unasked_hooks(Items *items, const char *folder)
{
    EACH_STRING (name, unasked_hooks)
        PUSH(items, (Item){first_link_to(path_join(folder, *name)), ITEM_HOOK});
}

void add_named_items(Items *items, const Baseline *baseline, SavedModes *modes)
{
    EACH (folder, &baseline->hook_folders)
        add_hooks(items, first_link_to(*folder), modes);
    EACH (file, &baseline->includes)
        PUSH(items, (Item){first_link_to(*file), ITEM_CONFIG});
    if (strings_have(baseline->named.items, baseline->hooks_in_use))
        add_unasked_hooks(items, baseline->hooks_in_use);
}

bool is_hooks_folder(const Baseline *baseline, const char *path)
{
    EACH (relative, &baseline->relative_hooks)
        if (str_ends(path, strf("/%s", *relative)))
            return true;
    return false;
}

/* A relative core.hooksPath starts at the top of each work tree. */
static void add_hooks_beside(Items *items, const char *dot_git, const Baseline *baseline)
{
    EACH (relative, &baseline->relative_hooks)
        if (str_eq(path_name(dot_git), ".git"))
            add_unasked_hooks(items, path_join(path_parent(dot_git), *relative));
}

Items items_in(const Survey *survey, const Baseline *baseline, SavedModes *modes)
{
    Items items = {0};
    EACH (folder, &survey->git_folders) {
        add_repository_items(&items, *folder, modes);
        if (is_in_roots(baseline, path_parent(*folder)))
            add_hooks_beside(&items, *folder, baseline);
    }
    add_named_items(&items, baseline, modes);
    EACH (pointer, &survey->pointers) {
        PUSH(&items, (Item){*pointer, ITEM_POINTER});
        add_hooks_beside(&items, *pointer, baseline);
    }
    return items;
}

const char *resolved_from(const char *file, const char *target)
{
    /* As git does: a line break within the name is part of it. */
    while (str_ends(target, "\n") || str_ends(target, "\r"))
        target = str_copy(target, strlen(target) - 1);
    return path_resolve(*target == '/' ? target : path_join(path_parent(file), target)).physical;
}

bool is_in_roots(const Baseline *baseline, const char *physical)
{
    return path_within_any(physical, baseline->roots.items);
}

const char *shown_path(const Baseline *baseline, const char *path)
{
    return text_escape(path_below(path, baseline->workspace) ? path_below(path, baseline->workspace) : path);
}

const char *pointer_target(const char *pointer)
{
    Buf content = {0};
    const char *named =
        str_starts(state_of(pointer, &content), "file ") ? str_after(buf_text(&content), "gitdir: ") : NULL;
    return named ? resolved_from(pointer, named) : path_resolve(pointer).physical;
}

/* git also obeys the folders that these lead to, whatever they look like. */
void add_implied_folders(Survey *survey, const Baseline *baseline)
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
