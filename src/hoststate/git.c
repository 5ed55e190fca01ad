/* The sandbox's git configuration, made from the host's effective one. */

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/url.h"
#include "sagent/sys/places.h"

enum { GIT_TIMEOUT_MS = 3000 /* the repository can include a FIFO */ };

/* Programs and paths that exist only on the host. */
static const char *const host_only[] = {
    "credential.*",
    "core.editor",
    "sequence.editor",
    "core.pager",
    "pager.*",
    "interactive.difffilter",
    "diff.tool",
    "diff.guitool",
    "diff.external",
    "diff.*.command",
    "diff.*.textconv",
    "difftool.*",
    "merge.tool",
    "merge.guitool",
    "merge.*.driver",
    "mergetool.*",
    "core.askpass",
    "core.sshcommand",
    "core.fsmonitor",
    "core.hookspath",
    "hook.*",
    "include.*",
    "includeif.*",
    "safe.*",
    "http.*sslca*",
    "http.*sslcert*",
    "http.*sslkey",
    "http.*sslbackend",
    "http.*cookiefile",
    "init.templatedir",
    "filter.lfs.*",
    "maintenance.*",
    "trace2.*",
    "sendemail.*",
    NULL,
};

static const char *const secret_keys[] = {"*.extraheader", "*token*", "*password*", "*secret*", NULL};

/* Keys that name a file, which comes along. */
static const struct {
    const char *key, *name;
    bool has_default;
} file_keys[] = {{"core.excludesfile", "ignore", true},
                 {"core.attributesfile", "attributes", true},
                 {"commit.template", "template", false}};

static bool is_copied(const Gathering *g, const GitEntry *entry)
{
    EACH_IN_ARRAY (file, file_keys)
        if (str_eq(entry->key, file->key))
            return false;
    if (!git_entry_is_users_own(entry) || git_key_matches(entry->key, host_only) ||
        git_key_is_for_signing(entry->key) || (!g->git_over_ssh && git_key_rewrites_to_ssh(entry->key)))
        return false;
    return g->secrets_allowed ||
           (!git_key_matches(entry->key, secret_keys) && str_eq(url_without_password(entry->key), entry->key));
}

static void add_files(Gathering *g, const GitEntries *entries, Buf *config)
{
    EACH_IN_ARRAY (file, file_keys) {
        const char *path =
            file->has_default ? strf("%s/git/%s", place_xdg("XDG_CONFIG_HOME", ".config"), file->name) : "";
        EACH (entry, entries) {
            const char *origin = str_eq(entry->key, file->key) ? str_after(entry->origin, "file:") : NULL;
            if (origin && entry->value && git_entry_is_users_own(entry) &&
                !was_writable(path_resolve(origin).physical))
                path = path_expand_home(entry->value, place_home());
        }
        const char *text = path[0] == '/' ? trusted_text(path) : NULL;
        const StrVec *hidden = setting_list(g->settings, SET_HIDE);
        if (hidden->len > 0 && str_eq(file->name, "ignore")) /* so that git does not offer them as changes */
            text = strf("%s\n%s\n", text ? text : "", strings_join(hidden->items, "\n"));
        if (text) {
            hand_over_file(g, path_join("git", file->name), text);
            git_entry_write(config, file->key, strf(SANDBOX_PRIVATE "/git/%s", file->name));
        }
    }
}

static const char *add_identity(const GitEntries *entries, const char *key, Buf *config)
{
    const GitEntry *entry = git_entry_last(entries, key);
    const char *value = entry ? entry->value : NULL;
    if (value)
        git_entry_write(config, key, value);
    return value;
}

/* Listing the configuration starts no program, whatever the repository says. */
static GitEntries list_config(const char *folder)
{
    Child git = child_of("git", "--no-pager", "config", "--list", "--null", "--show-scope", "--show-origin");
    vec_push(&git.env, strf("HOME=%s", place_home()));
    git.folder = folder;
    git.timeout_ms = GIT_TIMEOUT_MS;
    if (!child_run(&git, NULL) && !str_eq(folder, "/")) /* a broken repository */
        return list_config("/");
    return git_entries_parse(&git.out);
}

void gather_git(Gathering *g)
{
    const GitEntries entries = list_config(repository_settings_folder(g->facts));
    Buf config = {0};
    EACH (entry, &entries)
        if (is_copied(g, entry))
            git_entry_write(&config, entry->key,
                            entry->value && !g->secrets_allowed ? url_without_password(entry->value)
                                                                : entry->value);
    const char *name = add_identity(&entries, "user.name", &config),
               *email = add_identity(&entries, "user.email", &config);
    add_files(g, &entries, &config);
    git_add_remotes(g, &entries, &config);
    git_add_overrides(g, &entries, &config);
    git_entry_write(&config, "safe.directory", "*"); /* a VM's shared folders can show another owner */
    hand_over_file(g, "git/config", config.data);
    if (name && email)
        note_shared(g, "git identity", strf("%s <%s>", name, email), false);
    else
        note_left_out(g, "git identity", "git has no user.name and user.email here");
}
