/* What git may be told without the guard stepping in. Whatever is not known to be harmless is set aside:
 * git has hundreds of settings, gains more with each release, and other programs add their own. */
#include <fnmatch.h>
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"

/* No value of these names a program or a file. Patterns, separated by spaces. */
static const char *const plain_keys[] = {
    /* What `git init` and `git clone` write. */
    "core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.symlinks",
    "core.precomposeunicode extensions.objectformat extensions.refstorage extensions.worktreeconfig",
    "extensions.relativeworktrees extensions.partialclone extensions.preciousobjects init.defaultbranch",
    /* Identity. */
    "user.name user.email user.useconfigonly author.name author.email committer.name committer.email",
    "commit.gpgsign tag.gpgsign",
    /* Branches and remotes. */
    "branch.*.merge branch.*.rebase branch.*.description branch.autosetupmerge branch.autosetuprebase branch.sort",
    "remote.*.fetch remote.*.push remote.*.mirror remote.*.tagopt remote.*.prune remote.*.prunetags",
    "remote.*.promisor remote.*.partialclonefilter remote.*.skipfetchall remote.*.skipdefaultupdate",
    "remote.*.followremotehead checkout.defaultremote fetch.prune fetch.prunetags",
    "pull.rebase pull.ff push.default push.autosetupremote push.followtags",
    "submodule.active submodule.*.active submodule.*.branch submodule.*.ignore submodule.*.shallow",
    /* Notes that gh, editors and Git LFS keep. */
    "remote.*.gh-resolved branch.*.gh-merge-base branch.*.vscode-merge-base branch.*.github-pr-*",
    "lfs.repositoryformatversion lfs.*.access lfs.*.locksverify",
    /* The work tree and the index. */
    "core.autocrlf core.eol core.safecrlf core.whitespace core.longpaths core.quotepath core.abbrev",
    "core.sparsecheckout core.sparsecheckoutcone core.untrackedcache core.splitindex core.preloadindex",
    "core.commitgraph core.multipackindex core.compression index.sparse index.version feature.manyfiles",
    "worktree.guessremote worktree.userelativepaths",
    /* Taste. */
    "advice.* color.* column.* status.short status.branch log.date log.decorate tag.sort",
    "diff.algorithm diff.renames diff.renamelimit diff.colormoved merge.ff merge.conflictstyle merge.renamelimit",
    "rebase.autostash rebase.autosquash rebase.updaterefs rerere.enabled rerere.autoupdate commit.verbose",
    "gc.auto gc.autodetach maintenance.auto http.postbuffer http.version",
    /* What a cherry-pick of several commits remembers. */
    "options.no-commit options.edit options.allow-empty options.allow-empty-message options.signoff",
    "options.keep-redundant-commits options.drop-redundant-commits options.record-origin options.allow-ff",
    "options.mainline options.strategy-option options.allow-rerere-auto options.default-msg-cleanup",
    NULL,
};

/* These take a remote's name or a URL. */
#define URL_KEYS \
    "remote.*.url remote.*.pushurl remote.pushdefault branch.*.remote branch.*.pushremote submodule.*.url"

/* git runs `git-merge-NAME` for any other. */
#define STRATEGIES "ort|recursive|resolve|octopus|ours|subtree"

/* Keys that could start a program, with the values for which they start none of the agent's. */
static const struct {
    const char *key, *values;
} chosen_values[] = {
    {"core.fsmonitor", "false|true"},
    {"status.showuntrackedfiles", "normal|all"}, /* any other would hide new files from a review */
    {"submodule.*.update", "checkout|rebase|merge|none"},
    {"options.strategy", STRATEGIES},
    {"filter.lfs.required", "true"},
    {"filter.lfs.clean", "git-lfs clean -- %f"},
    {"filter.lfs.smudge", "git-lfs smudge -- %f|git-lfs smudge --skip -- %f"},
    {"filter.lfs.process", "git-lfs filter-process|git-lfs filter-process --skip"},
};

static bool matches_any(const char *key, const char *patterns)
{
    const StrVec list = str_split(patterns, " ");
    EACH (pattern, &list)
        if (fnmatch(*pattern, key, 0) == 0)
            return true;
    return false;
}

/* "NAME::" and an unknown scheme each run `git-remote-NAME`, and a leading dash could be taken
 * for an option. */
static bool is_plain_url(const char *url)
{
    const char *scheme = str_before(url, ":/"), *rest = url + strlen(scheme);
    if (*url == '-' || strpbrk(url, "\r\n") || strstr(url, "://-") || strstr(url, "@-"))
        return false;
    return str_starts(rest, "://")
               ? strings_have(STRINGS("https", "http", "ssh", "git", "file", "git+ssh", "ssh+git"), scheme)
               : !str_starts(rest, "::");
}

bool git_setting_is_harmless(const char *key, const char *value)
{
    const char *lower = str_lower(key);
    EACH_IN_ARRAY (row, chosen_values)
        if (fnmatch(row->key, key, 0) == 0)
            return strings_have(str_split(row->values, "|").items, value);
    if (matches_any(lower, URL_KEYS))
        return is_plain_url(value);
    EACH_STRING (patterns, plain_keys)
        if (matches_any(lower, *patterns))
            return true;
    return false;
}

bool git_todo_is_harmless(const char *line)
{
    static const char *const commands[] = {"pick",  "p",          "reword", "r",     "edit",  "e",    "squash",
                                           "s",     "fixup",      "f",      "break", "b",     "drop", "d",
                                           "label", "l",          "reset",  "t",     "merge", "m",    "noop",
                                           "u",     "update-ref", "revert", NULL};
    const char *word = str_before(line + strspn(line, " \t\r"), " \t\r");
    /* A comment starts with a sign of the user's choice. */
    return !*word || !strchr(LETTERS, *word) || strings_have(commands, word);
}

bool git_setting_acts_unasked(const char *key)
{
    return matches_any(str_lower(key),
                       "core.fsmonitor core.worktree include* filter.* hook.* diff.* gpg.* remote.* url.* "
                       "credential.* core.sshcommand core.gitproxy core.askpass core.alternaterefscommand");
}

/* Texts in double quotes in which a shell finds nothing to run. Returns what follows them. */
static const char *after_plain_texts(const char *c)
{
    while (str_starts(c, " \"")) {
        for (c += 2; *c != '"'; c++)
            if (!*c || strchr("$`\n", *c) || (*c == '\\' && c[1] != 'n'))
                return "";
        c++;
    }
    return c;
}

/* Git LFS writes these again at nearly every command. Only the wording of the complaint differs by version. */
bool hook_is_git_lfs(const char *name, const Buf *content)
{
    const char *text = buf_text(content);
    EACH_STRING (printer, STRINGS("echo", "printf")) {
        const char *complaint =
            str_after(text, strf("#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || { %s >&2", *printer));
        if (complaint && strlen(text) == content->len && str_only(name, LETTERS "-") &&
            str_eq(str_trim(after_plain_texts(complaint)), strf("; exit 2; }\ngit lfs %s \"$@\"", name)))
            return true;
    }
    return false;
}

bool guard_is_lfs_hook(const char *physical)
{
    Buf content = {0};
    return file_read_physical(physical, MIB, &content) && hook_is_git_lfs(path_name(physical), &content);
}
