/* git settings that depend on the host's keys, programs and files. The repository's own configuration is
 * mounted as it is, so the sandbox gets a file that overrides it. No value of the repository's is handed over:
 * the agent could otherwise read any host file by including it. */
#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/base/url.h"
#include "sagent/sys/places.h"

/* No private key enters, so git signs only through the host's ssh agent. */
static const char *const signing_switches[] = {"commit.gpgsign", "tag.gpgsign", "tag.forcesignannotated",
                                               "push.gpgsign", NULL};

bool git_key_is_for_signing(const char *key)
{
    return strings_have(signing_switches, key) ||
           git_key_matches(key, STRINGS("gpg.*", "*.gpgsign", "user.signingkey", "log.showsignature",
                                        "merge.verifysignatures"));
}

#define PLAIN_DIFF "f() { diff -u --label \"a/$1\" --label \"b/$1\" \"$2\" \"$5\"; true; }; f"

/* Only the guest can tell whether it has a program. Nothing may stand in for a filter or a merge driver: git
 * would commit what should have been encrypted, or merge what should not be. */
static const struct {
    const char *keys, *instead;
    bool is_announced; /* a script could tell the difference */
} programs[] = {
    {"core.pager", "less", false},
    {"pager.*", "less", false},
    {"core.editor", "nano", false},
    {"sequence.editor", "nano", false},
    {"interactive.difffilter", "cat", false},
    {"core.askpass", "", false},
    {"diff.*.textconv", "cat", true},
    {"diff.external", PLAIN_DIFF, true},
    {"diff.*.command", PLAIN_DIFF, true},
    {"core.sshcommand", "ssh", true},
    {"credential.*helper", "", true},
    {"filter.*.clean", NULL, false},
    {"filter.*.smudge", NULL, false},
    {"filter.*.process", NULL, false},
    {"merge.*.driver", NULL, false},
};

static const char *const path_keys[] = {
    "core.hookspath",       "core.excludesfile", "core.attributesfile", "commit.template",
    "blame.ignorerevsfile", "http.*sslcainfo",   "lfs.storage",         NULL};

static bool is_on(const GitEntry *entry)
{
    return entry &&
           (!entry->value || !strings_have(STRINGS("false", "no", "off", "0", ""), str_lower(entry->value)));
}

/* The public key that git signs with, or NULL. The repository may have named the file, so only a public key in
 * ~/.ssh is read for it. */
static const char *ssh_signing_key(const GitEntries *entries)
{
    const GitEntry *format = git_entry_last(entries, "gpg.format"),
                   *key = git_entry_last(entries, "user.signingkey");
    if (!format || !str_eq(format->value, "ssh") || !key || !key->value)
        return NULL;
    const char *text = str_starts(key->value, "key::") ? str_after(key->value, "key::") : key->value;
    const char *path = path_expand_home(str_ends(text, ".pub") ? text : strf("%s.pub", text), place_home());
    if (path[0] == '/')
        text = git_entry_is_users_own(key) || str_eq(path_parent(path), path_join(place_home(), ".ssh"))
                   ? trusted_text(path)
                   : NULL;
    return text && git_key_matches(text, STRINGS("ssh-* *", "ecdsa-* *", "sk-* *")) ? str_before(text, "\r\n")
                                                                                    : NULL;
}

static void sign_with_agent(const GitEntries *entries, const char *key, Buf *overrides)
{
    git_entry_write(overrides, "gpg.format", "ssh");
    git_entry_write(overrides, "gpg.ssh.program", "ssh-keygen");
    git_entry_write(overrides, "user.signingkey", strf("key::%s", key));
    EACH_STRING (name, signing_switches)
        git_entry_write(overrides, *name,
                        is_on(git_entry_last(entries, *name)) && !str_starts(*name, "push.") ? "true"
                                                                                             : "false");
}

static void turn_signing_off(Gathering *g, const GitEntries *entries, Buf *overrides)
{
    bool host_signs = false;
    EACH_STRING (key, signing_switches) {
        host_signs |= is_on(git_entry_last(entries, *key));
        git_entry_write(overrides, *key, "false");
    }
    if (host_signs && g->facts->repository.root)
        vec_push(
            &g->state.said_once,
            "git signs nothing in the sandbox, since your signing key stays out; to sign its commits afterwards, "
            "run `git rebase --force-rebase --gpg-sign BASE`; an ssh key can sign inside with SAGENT_SSH_AGENT=1");
}

static void list_programs(Gathering *g, const GitEntries *entries)
{
    StrVec replaceable = {0};
    EACH (entry, entries) {
        EACH_IN_ARRAY (row, programs) {
            if (git_entry_is_users_own(entry) || !is_on(entry) ||
                !git_key_matches(entry->key, STRINGS(row->keys)))
                continue;
            json_set_string(g->state.handover->git_programs, row->keys, row->instead);
            if (row->is_announced)
                vec_push_once(&replaceable, text_excerpt(url_without_password(entry->key)));
        }
    }
    g->state.handover->git_helpers = g->credential_helpers;
    if (replaceable.len > 0)
        vec_push(&g->state.said_once,
                 strf("this repository names programs in %s, and git does without any that the sandbox lacks; "
                      "SAGENT_APT_PACKAGES adds Debian's",
                      strings_join(replaceable.items, ", ")));
}

/* Whether the sandbox has that file of the host's. If not, the user is told. */
static bool check_shared(Gathering *g, const char *what, const char *path)
{
    if (plan_shares_path(g->plan, path))
        return true;
    if (file_exists(path))
        vec_push_once(&g->state.said_once,
                      strf("git's %s leads to %s, which is not in the sandbox; if you set that, add %s", what,
                           path_shown(path, g->facts->home), mount_advice(path, false)));
    return false;
}

static const char *physical_from_root(const Gathering *g, const char *path)
{
    path = path_expand_home(path, place_home());
    return path_resolve(*path == '/' ? path : path_join(g->facts->repository.root, path)).physical;
}

/* `~` is another folder inside, so a file that is mounted is named by its whole path. */
static void follow_paths(Gathering *g, const GitEntries *entries, Buf *config, Buf *overrides)
{
    EACH (entry, entries) {
        const bool is_users = git_entry_is_users_own(entry);
        const char *origin = str_after(entry->origin, "file:");
        /* The identity comes along from anywhere, and the repository's own files have a warning
         * of their own. */
        if (!is_users && origin && !str_starts(entry->key, "user.") && !git_key_is_for_signing(entry->key) &&
            g->facts->repository.borrowed.len == 0)
            check_shared(g, "include.path", physical_from_root(g, origin));
        if (!entry->value || !git_key_matches(entry->key, path_keys) ||
            entry != git_entry_last(entries, entry->key) ||
            (is_users && !str_eq(entry->key, "core.hookspath")) || str_eq(entry->value, "/dev/null"))
            continue;
        const char *path = physical_from_root(g, entry->value);
        const bool is_shared = check_shared(g, text_excerpt(entry->key), path);
        if (is_shared && is_users)
            git_entry_write(config, entry->key, *entry->value == '~' ? path : entry->value);
        else if (is_shared && *entry->value == '~')
            git_entry_write(overrides, entry->key, path);
    }
}

void git_add_overrides(Gathering *g, const GitEntries *entries, Buf *config)
{
    const Repository *repository = &g->facts->repository;
    Buf everywhere = {0}, here = buf_of(""), index = {0};
    const char *key = g->plan->has_ssh_agent ? ssh_signing_key(entries) : NULL;
    if (key)
        sign_with_agent(entries, key, &everywhere);
    else
        turn_signing_off(g, entries, &everywhere);
    git_entry_write(&everywhere, "log.showsignature", "false");
    /* git's own monitor would put its socket where the host's has one. */
    git_entry_write(&everywhere, "core.fsmonitor", "false");
    if (repository->common && !repository->out_of_reach) {
        list_programs(g, entries);
        follow_paths(g, entries, config, &here);
    }
    /* Repositories that a test suite makes elsewhere are left alone. */
    EACH_STRING (folder, STRINGS(g->plan->workspace, repository->common))
        git_include_write(&index, *folder, GIT_ALL_BELOW, "project");
    if (repository->common)
        git_include_write(&index, repository->common, GIT_WITH_WORKTREES, path_name(SANDBOX_GIT_REPOSITORY));
    git_entry_write(&index, "include.path", SANDBOX_RUN "/" GIT_ASIDE_FILE);
    hand_over_file(g, "git/project", everywhere.data);
    hand_over_file(g, path_below(SANDBOX_GIT_REPOSITORY, SANDBOX_PRIVATE), here.data);
    hand_over_file(g, path_below(SANDBOX_GIT_OVERRIDES, SANDBOX_PRIVATE), index.data);
}
