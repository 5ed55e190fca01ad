/* Finding what the host might execute, and reading and writing it safely. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "guard.h"
#include "sagent/hash.h"
#include "sagent/path.h"

enum { DEEPEST = 200, MOST_HOOK_MOUNTS = 50, GIT_TIMEOUT_MS = 3000 };

static const char *const sensitive_files[] = {
    "*/.envrc",
    "*/.vscode/*",
    "*/.claude/settings*.json",
    "*/.claude/hooks/*",
    "*/.mcp.json",
    "*/.codex/*",
    "*/.devcontainer/*",
    "*/.devcontainer.json",
    "*/.husky/*",
    "*/.githooks/*",
    "*/.pre-commit-config.y*ml",
    "*/lefthook*.y*ml",
    "*/.lefthook*",
    NULL,
};

/* A link in place of one of these folders counts too. */
bool guard_is_sensitive(const char *path)
{
    const char *lower = strf("/%s", str_lower(path));
    EACH_STRING (pattern, sensitive_files)
        if (fnmatch(*pattern, lower, 0) == 0 || fnmatch(*pattern, strf("%s/settings.json", lower), 0) == 0)
            return !strstr(lower, "/node_modules/");
    return false;
}

static bool has_entry(const FolderEntries *entries, const char *name)
{
    EACH (entry, entries)
        if (strcasecmp(entry->name, name) == 0)
            return true;
    return false;
}

/* `dotted` is whether a name on the way starts with a dot: nearly all files are passed over on that alone. */
static void look_through(Survey *survey, int folder, const char *path, const char *root, bool dotted, int depth)
{
    const FolderEntries entries = folder_entries(folder);
    if (has_entry(&entries, "HEAD") && (has_entry(&entries, "objects") || has_entry(&entries, "commondir")))
        vec_push(&survey->git_folders, path);
    EACH (entry, &entries) {
        const bool is_git = strcasecmp(entry->name, ".git") == 0;
        const bool may_matter =
            !is_git && (dotted || entry->name[0] == '.' || str_starts(entry->name, "lefthook"));
        if (!entry->is_folder && !is_git && !may_matter)
            continue;
        const char *child = path_join(path, entry->name);
        AUTO_FD inner = entry->is_folder && depth < DEEPEST ? folder_force_open_at(folder, entry->name) : -1;
        if (entry->is_folder && depth >= DEEPEST)
            survey->too_deep = child;
        else if (inner >= 0)
            look_through(survey, inner, child, root, may_matter, depth + 1);
        else if (is_git)
            vec_push(&survey->pointers, child);
        else if (guard_is_sensitive(path_below(child, root)))
            vec_push(&survey->sensitive, child);
    }
}

Survey survey_of(const StrVec *roots)
{
    Survey survey = {0};
    EACH (root, roots) {
        AUTO_FD parent = folder_open_physical(path_parent(*root));
        AUTO_FD top = folder_force_open_at(parent, path_name(*root));
        look_through(&survey, top, *root, *root, false, 0);
    }
    return survey;
}

const char *state_of(const char *path, Buf *content)
{
    AUTO_FD parent = folder_open_physical(path_parent(path));
    struct stat info;
    *content = buf_of("");
    if (fstatat(parent, path_name(path), &info, AT_SYMLINK_NOFOLLOW) != 0)
        return "";
    const char *target = link_target_at(parent, path_name(path));
    if (target || S_ISDIR(info.st_mode))
        return target ? strf("link %s", target) : "folder";
    if (!file_read_at(parent, path_name(path), 16 * MIB, content))
        return "other";
    return strf("file %o %s", info.st_mode & 0777U, hash_bytes(content->data, content->len));
}

bool state_restore(const char *path, const char *state, const Buf *content)
{
    AUTO_FD above = folder_open_physical(path_parent(path_parent(path)));
    AUTO_FD parent = folder_force_open_at(above, path_name(path_parent(path)));
    struct stat info;
    if (fstat(parent, &info) == 0 && (info.st_mode & S_IRWXU) != S_IRWXU)
        fchmod(parent, (info.st_mode & 07777) | S_IRWXU);
    if (str_starts(state, "link "))
        return link_write_at(parent, path_name(path), state + strlen("link "));
    if (str_starts(state, "file "))
        return file_write_at(parent, path_name(path), content,
                             (mode_t)strtoul(state + strlen("file "), NULL, 8));
    return tree_remove_at(parent, path_name(path));
}

static void add_hooks_folder(Repository *repository, const char *folder)
{
    const ResolvedPath resolved = path_resolve(folder);
    if (resolved.is_folder && resolved.links.len == 0 && repository->hook_folders.len < MOST_HOOK_MOUNTS)
        vec_push_once(&repository->hook_folders, resolved.physical);
}

/* A submodule's name can have slashes, so its git folder may be at any depth. */
static void add_submodule_hooks(Repository *repository, const char *folder, int depth)
{
    const bool is_git_folder = file_exists(path_join(folder, "HEAD"));
    const char *below = is_git_folder ? path_join(folder, "modules") : folder;
    const StrVec names = folder_list(below);
    if (is_git_folder)
        add_hooks_folder(repository, path_join(folder, "hooks"));
    EACH (name, &names)
        if (depth < 8 && path_resolve(path_join(below, *name)).links.len == 0)
            add_submodule_hooks(repository, path_join(below, *name), depth + 1);
}

void guard_find_hooks(Facts *facts)
{
    Repository *repository = &facts->repository;
    if (!repository->root || repository->out_of_reach)
        return;
    const ResolvedPath dot_git = path_resolve(path_join(repository->root, ".git"));
    const char *git_folder = repository->git_folder.given ? repository->git_folder.physical : dot_git.physical;
    repository->dot_git = dot_git;
    if (dot_git.links.len == 0 && file_exists(path_join(git_folder, "HEAD")))
        add_submodule_hooks(repository, git_folder, 0);
    Child git = child_of("git", "config", "--type=path", "--get", "core.hooksPath");
    git.folder = repository->root;
    git.timeout_ms = GIT_TIMEOUT_MS;
    const char *path = child_run(&git, NULL) ? str_before(buf_text(&git.out), "\n") : "";
    repository->hooks_path =
        *path ? path_resolve(*path == '/' ? path : path_join(repository->root, path)).physical : NULL;
    if (repository->hooks_path && dot_git.links.len == 0 && path_within(repository->hooks_path, git_folder) &&
        !str_eq(repository->hooks_path, git_folder))
        add_hooks_folder(repository, repository->hooks_path);
}
