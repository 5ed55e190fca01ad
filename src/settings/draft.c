/* Drafting a .sagent.conf from the files that a project has. */
#include <string.h>

#include "conf.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/settings/project_conf.h"
#include "sagent/sys/file.h"

enum { DEEPEST_BUILD_FILE = 2 /* folders down */ };

static const char *find_devcontainer(Draft *draft, const char *folder)
{
    StrVec names = {0};
    vec_add(&names, ".devcontainer/devcontainer.json", ".devcontainer.json");
    AUTO_FD inner = folder_open_physical(path_join(folder, ".devcontainer"));
    const StrVec variants = inner >= 0 ? folder_list_fd(inner) : (StrVec){0};
    EACH (variant, &variants)
        vec_push(&names, strf(".devcontainer/%s/devcontainer.json", *variant));
    const char *first = NULL;
    EACH (name, &names) {
        if (!file_exists(path_join(folder, *name)))
            continue;
        if (first)
            draft_leave_out(draft, *name, "only one devcontainer.json is read");
        else
            first = *name;
    }
    return first;
}

static bool add_devcontainer(Draft *draft, const char *folder, Error *err)
{
    const char *name = find_devcontainer(draft, folder);
    Buf content = {0};
    if (!name)
        return true;
    vec_push(&draft->sources, text_escape(name));
    return project_read_file(folder, name, &content, err) &&
           (draft_devcontainer(draft, &content, err) || fail_within(err, "%s", text_escape(name)));
}

static bool add_package_list(Draft *draft, const char *folder, const char *name, Error *err)
{
    Buf content = {0};
    if (!file_exists(path_join(folder, name)))
        return true;
    if (!project_read_file(folder, name, &content, err))
        return false;
    vec_push(&draft->sources, name);
    const StrVec lines = str_split(str_replace(buf_text(&content), UTF8_BOM, ""), "\r\n");
    EACH (line, &lines) {
        const char *package = str_trim(str_before(*line, "#"));
        if (strchr(package, '/'))
            draft_leave_out(draft, strf("%s: %s", name, package), "it is not a package of Debian's");
        else if (*package)
            draft_set(draft, SET_APT_PACKAGES, package, strf("%s: %s", name, package));
    }
    return true;
}

/* The files that tell which tool a project needs, and how its dependencies are installed. */
static void add_build_files(Draft *draft, const char *below, StrVec *set_up)
{
    static const struct {
        const char *file, *tool, *language, *setup;
    } signs[] = {
        {"pnpm-lock.yaml", "pnpm", "js", "pnpm install --frozen-lockfile"},
        {"yarn.lock", "yarn", "js", "yarn install"},
        {"bun.lock", "bun", "js", "bun install --frozen-lockfile"},
        {"bun.lockb", "bun", "js", "bun install --frozen-lockfile"},
        {"package-lock.json", NULL, "js", "npm ci"},
        {"uv.lock", NULL, "python", "uv sync --frozen"},
        {"pom.xml", "maven", NULL, NULL},
        {"build.gradle", "gradle", NULL, NULL},
        {"build.gradle.kts", "gradle", NULL, NULL},
        {"Chart.yaml", "helm", NULL, NULL},
        {".terraform.lock.hcl", "terraform", NULL, NULL},
        {"terragrunt.hcl", "terragrunt", NULL, NULL},
    };
    EACH_IN_ARRAY (sign, signs) {
        const char *name = strf("%s%s", below, sign->file);
        if (!file_exists(path_join(draft->folder, name)))
            continue;
        vec_push(&draft->sources, name);
        if (sign->tool)
            draft_set(draft, SET_TOOLS, sign->tool, name);
        if (sign->setup && !strings_have(set_up->items, sign->language)) {
            vec_push(&draft->setup,
                     *below ? strf("cd %s && %s", shell_quote(strf("./%s", below)), sign->setup) : sign->setup);
            vec_push(set_up, sign->language);
        }
    }
}

/* `below` is empty, or ends in a slash. `set_up_above` has the languages whose install may cover it already. */
static void add_folders(Draft *draft, const char *below, int depth, const char *const *set_up_above)
{
    static const char *const not_the_projects[] = {
        ".*",      "node_modules", "vendor",    "third_party", "test", "tests",  "testdata", "fixtures",
        "example", "examples",     "templates", "build",       "dist", "target", "venv",     NULL};
    AUTO_FD folder = folder_open_physical(path_tidy(path_join(draft->folder, below)));
    StrVec set_up = {0};
    vec_extend(&set_up, set_up_above);
    if (folder >= 0 || !*below)
        add_build_files(draft, below, &set_up);
    StrVec names = folder >= 0 && depth < DEEPEST_BUILD_FILE ? folder_list_fd(folder) : (StrVec){0};
    vec_sort(&names);
    EACH (name, &names)
        if (!name_matches(not_the_projects, *name) && str_eq(*name, text_escape(*name)))
            add_folders(draft, strf("%s%s/", below, *name), depth + 1, set_up.items);
}

bool draft_folder(Draft *draft, const char *folder, Error *err)
{
    draft->folder = folder;
    if (!add_devcontainer(draft, folder, err) || !add_package_list(draft, folder, "Aptfile", err) ||
        !add_package_list(draft, folder, "apt.txt", err))
        return false;
    add_folders(draft, "", 0, draft->setup.len > 0 ? STRINGS("js", "python") : NULL);
    return true;
}

/* Each of several commands gets a shell of its own where its `cd`, `;` or `#` would reach the next. */
static const char *setup_command(const StrVec *commands)
{
    StrVec parts = {0};
    EACH (command, commands) {
        const bool is_simple =
            commands->len == 1 || (!strpbrk(*command, ";&|#\\") && !str_starts(*command, "cd "));
        vec_push(&parts, is_simple ? *command : strf("sh -c %s", shell_quote(*command)));
    }
    return strings_join(parts.items, " && ");
}

Buf draft_text(Draft *draft)
{
    if (draft->setup.len > 0)
        draft_set(draft, SET_SETUP, setup_command(&draft->setup), "the set-up commands");
    Buf text = buf_of("# This project's sandbox. Each user approves this file with `sagent trust`.\n"
                      "# `sagent config example` lists the settings.\n");
    EACH (line, &draft->lines)
        buf_printf(&text, "%s\n", *line);
    return text;
}
