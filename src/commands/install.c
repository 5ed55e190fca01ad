/* Putting this binary and its two links in a folder on PATH. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

#define PROGRAM "sagent"
#define LARGEST_PROGRAM (64 * MIB)

static const char *shown(const char *path)
{
    return path_shown(path, place_home());
}

static bool is_taken(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0;
}

/* Any version of this program: the shell wrappers name the image too, but they are scripts. */
static bool is_our_binary(const char *path)
{
    Buf content = {0};
    return file_read(path, LARGEST_PROGRAM, &content, NULL) && !str_starts(buf_text(&content), "#!") &&
           memmem(buf_text(&content), content.len, IMAGE_REPOSITORY, strlen(IMAGE_REPOSITORY));
}

static bool keep_aside(const char *path, Error *err)
{
    if (!is_taken(path))
        return true;
    const char *aside = strf("%s.old", path);
    for (int number = 2; is_taken(aside); number++)
        aside = strf("%s.old.%d", path, number);
    if (rename(path, aside) != 0)
        return fail_errno(err, "cannot move %s aside", shown(path));
    report_notice("%s was another program; it is kept as %s", shown(path), shown(aside));
    return true;
}

static bool put_binary(const char *folder, Error *err)
{
    const char *path = path_join(folder, PROGRAM);
    Buf content = {0};
    return file_read(os_own_program(), LARGEST_PROGRAM, &content, err) &&
           (is_our_binary(path) || keep_aside(path, err)) && file_write_durable(path, &content, 0755, err);
}

static bool put_link(const char *folder, const char *name, Error *err)
{
    const char *path = path_join(folder, name);
    if (str_eq(link_target_at(AT_FDCWD, path), PROGRAM))
        return true;
    if (is_our_binary(path))
        unlink(path);
    return keep_aside(path, err) &&
           (symlink(PROGRAM, path) == 0 || fail_errno(err, "cannot create %s", shown(path)));
}

static bool make_writable(const char *folder, Error *err)
{
    return folder_make(folder, err) &&
           (access(folder, W_OK) == 0 || fail_errno(err, "cannot write in %s", shown(folder)));
}

static bool put_all(const char *folder, Error *err)
{
    if (!make_writable(folder, err)) {
        err->fix = "name a folder of your own, or leave it out for ~/.local/bin";
        return false;
    }
    if (!put_binary(folder, err))
        return false;
    EACH (agent, agents_built_in())
        if (agent->wrapper && !put_link(folder, agent->wrapper, err))
            return false;
    return true;
}

static bool same_place(const char *a, const char *b)
{
    return str_eq(path_resolve(a).physical, path_resolve(b).physical);
}

/* A command to paste, for the user's own shell. */
static const char *path_fix(const char *folder)
{
    const char *shell = path_name(env_or("SHELL", "sh"));
    if (str_eq(shell, "fish"))
        return strf("fish_add_path --move %s", shell_quote(folder));
    const char *profile = "~/.profile";
    if (str_eq(shell, "zsh"))
        profile = "~/.zshrc";
    else if (str_eq(shell, "bash"))
        profile = os_is_macos() ? "~/.bash_profile" : "~/.bashrc";
    return strf("echo %s >> %s", shell_quote(strf("export PATH=%s:\"$PATH\"", shell_quote(folder))), profile);
}

/* NULL when each name leads to what was installed. */
static const char *path_problem(const char *folder, const StrVec *names)
{
    const StrVec entries = str_split(env_or("PATH", ""), ":");
    bool listed = false;
    EACH (entry, &entries)
        listed |= **entry == '/' && same_place(*entry, folder);
    if (!listed)
        return strf("%s is not on PATH", shown(folder));
    EACH (name, names) {
        const char *found = program_find(*name);
        if (found && !same_place(found, path_join(folder, *name)))
            return strf("%s comes earlier on PATH", shown(found));
    }
    return NULL;
}

static bool choose_folder(const Invocation *call, const char **folder, Error *err)
{
    const char *given = path_expand_home(
        call->args.len ? call->args.items[0] : env_or("SAGENT_INSTALL_DIR", "~/.local/bin"), place_home());
    if (call->args.len > 1 || !*given)
        return fail(err, "`install` takes one folder\nusage: %s install [DIR]", report_name());
    /* What sagent writes under sudo goes to the invoking user, which is wrong for a system folder. */
    if (user_current().through_sudo)
        return fail(err, "`install` is for one user, and needs no sudo\n"
                         "run it without; `sudo make install` or the .deb installs for everyone");
    if (given[0] != '/' && !place_working())
        return fail(err, "the current folder no longer exists\ngive an absolute path");
    *folder = path_tidy(given[0] == '/' ? given : path_join(place_working(), given));
    return true;
}

int command_install(const Invocation *call)
{
    Error err = {0};
    const char *folder = NULL;
    if (!choose_folder(call, &folder, &err))
        return exit_with(EXIT_USAGE, &err);
    if (!put_all(folder, &err))
        return exit_with(EXIT_REFUSED, &err);
    StrVec names = {0};
    vec_push(&names, PROGRAM);
    EACH (agent, agents_built_in())
        vec_add(&names, agent->wrapper);
    printf("installed %s in %s\n", strings_join(names.items, ", "), shown(folder));
    const char *problem = path_problem(folder, &names);
    if (problem)
        report_warning("%s; run this, then open a new terminal:\n%s", problem, path_fix(folder));
    return 0;
}
