/* Starting git so that nothing which the user or the agent configured starts with it. */
#include "sagent/git/git.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

enum { SETTING_TIMEOUT_MS = 3000 /* an included file may be a FIFO */, NO_SUCH_SETTING = 1 };

Child git_plain_from(const char *git_folder, const char *const *args)
{
    Child git = child_of("git");
    EACH_STRING (setting, STRINGS("safe.bareRepository=all", "core.attributesFile=/dev/null",
                                  "core.hooksPath=/dev/null", "core.fsmonitor=false", "protocol.allow=never",
                                  /* or a large pack would be mapped into memory whole */
                                  "core.packedGitWindowSize=8m", "core.packedGitLimit=32m"))
        vec_add(&git.argv, "-c", *setting);
    vec_extend(&git.argv, args);
    EACH_STRING (entry, env_all())
        if (str_starts(*entry, "GIT_") && !str_starts(*entry, "GIT_EXEC_PATH="))
            vec_push(&git.env, str_before(*entry, "="));
    vec_add(&git.env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_ATTR_NOSYSTEM=1",
            "GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0",
            strf("GIT_DIR=%s", git_folder ? git_folder : "/dev/null"));
    git.folder = "/";
    git.output_limit = SIZE_MAX;
    git.is_cleanup = true; /* a run that a signal ended is still recorded */
    return git;
}

/* Since git 2.54 the settings can name hooks too, which core.hooksPath does not turn off. */
#define LIST_HOOKS "config", "--null", "--name-only", "--get-regexp", "^hook\\..*\\.event$"
static Child without_hooks(Child git, Child list)
{
    list.timeout_ms = SETTING_TIMEOUT_MS;
    const Child failing = list;
    if (!child_run(&list, NULL) && list.status != NO_SUCH_SETTING)
        return failing; /* so that the caller's git does not run unchecked */
    const StrVec keys = buf_split_nul(&list.out);
    for (size_t i = 0; i < keys.len; i++) /* an empty value drops all earlier ones */
        vec_add(&git.env, strf("GIT_CONFIG_KEY_%zu=%s", i, keys.items[i]), strf("GIT_CONFIG_VALUE_%zu=", i));
    vec_push(&git.env, strf("GIT_CONFIG_COUNT=%zu", keys.len));
    return git;
}

Child git_changing_from(const char *git_folder, const char *const *args)
{
    return without_hooks(git_plain_from(git_folder, args), git_plain(git_folder, LIST_HOOKS));
}

static Child users_git(const Checkout *checkout, const char *const *args)
{
    Child git = child_of("git");
    /* Maintenance would go on in the background, past the closing checkpoint. */
    EACH_STRING (setting, STRINGS("core.hooksPath=/dev/null", "core.fsmonitor=false", "maintenance.auto=false",
                                  "gc.auto=0"))
        vec_add(&git.argv, "-c", *setting);
    vec_extend(&git.argv, args);
    vec_add(&git.env, "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT",
            "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", strf("HOME=%s", place_home()),
            strf("GIT_DIR=%s", checkout->own), strf("GIT_WORK_TREE=%s", checkout->top));
    git.folder = checkout->top;
    git.output_limit = SIZE_MAX;
    git.is_cleanup = true; /* stopped halfway, it would leave a part of its work */
    return git;
}

Child git_as_user_from(const Checkout *checkout, const char *const *args)
{
    return without_hooks(users_git(checkout, args), users_git(checkout, STRINGS(LIST_HOOKS)));
}

const char *git_line(Child *git, Error *err)
{
    return child_run(git, err) ? str_before(buf_text(&git->out), "\n") : NULL;
}

const char *git_user_setting(const char *folder, const char *type, const char *key)
{
    Child git = child_of("git", "config", strf("--type=%s", type), "--get", key);
    vec_push(&git.env, strf("HOME=%s", place_home()));
    git.folder = folder;
    git.timeout_ms = SETTING_TIMEOUT_MS;
    git.is_cleanup = true;
    return git_line(&git, NULL);
}
