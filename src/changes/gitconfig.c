/* Which git settings are dangerous, and editing a configuration with git's own parser. */
#include <fnmatch.h>
#include <string.h>

#include "guard.h"

static const char *const dangerous_keys[] = {
    "include.*",
    "includeif.*",
    "core.fsmonitor",
    "core.hookspath",
    "core.sshcommand",
    "core.editor",
    "core.pager",
    "core.askpass",
    "core.gitproxy",
    "core.alternaterefscommand",
    "core.worktree",
    "hook.*",
    "alias.*",
    "pager.*",
    "sequence.editor",
    "interactive.difffilter",
    "filter.*",
    "diff.external",
    "diff.*tool",
    "diff.*.command",
    "diff.*.textconv",
    "difftool.*",
    "merge.*tool",
    "merge.*.driver",
    "mergetool.*",
    "credential.*helper",
    "gpg.*program",
    "gpg.*command",
    "protocol.*allow",
    "remote.*.uploadpack",
    "remote.*.receivepack",
    "remote.*.vcs",
    "submodule.*.update",
    "uploadpack.packobjectshook",
    "gc.recentobjectshook",
    "init.templatedir",
    "trailer.*.cmd",
    "trailer.*.command",
    "tar.*.command",
    "browser.*",
    "web.browser",
    "help.browser",
    "man.*",
    "instaweb.*",
    "guitool.*",
    "sendemail.*",
    "imap.tunnel",
    "lfs.*customtransfer.*",
    "lfs.extension.*",
    "lfs.*transferagent",
    NULL,
};

/* As "KEY\nVALUE". Everyday commands write these, and they start nothing of the agent's. */
static const char *const harmless[] = {
    "core.fsmonitor\nfalse",
    "core.fsmonitor\ntrue",
    "submodule.*.update\n[!!]*",
    "filter.lfs.required\ntrue",
    "filter.lfs.clean\ngit-lfs clean -- %f",
    "filter.lfs.smudge\ngit-lfs smudge -- %f",
    "filter.lfs.process\ngit-lfs filter-process",
    NULL,
};

bool git_setting_is_dangerous(const char *key, const char *value)
{
    /* A value with a line break could match the end of a harmless pattern. */
    EACH_STRING (pattern, strchr(value, '\n') ? NULL : harmless)
        if (fnmatch(*pattern, strf("%s\n%s", key, value), 0) == 0)
            return false;
    EACH_STRING (pattern, dangerous_keys)
        if (fnmatch(*pattern, str_lower(key), 0) == 0)
            return true;
    return false;
}

bool config_entries(const Buf *config, StrVec *entries)
{
    Child git = plain_git(NULL, "config", "--file", "-", "--no-includes", "--null", "--list");
    git.input = *config;
    const bool parsed = config->len == 0 || child_run(&git, NULL);
    *entries = buf_split_nul(&git.out);
    return parsed;
}

bool config_with(const Buf *config, const StrVec *keys, const StrVec *values, const char *scratch, Buf *result)
{
    bool edited = file_write(scratch, config, 0600, NULL);
    EACH (key, keys) {
        Child unset = plain_git(NULL, "config", "--file", scratch, "--unset-all", "--", *key);
        edited &= child_run(&unset, NULL) || unset.status == 5; /* it was not there */
        EACH (entry, values) {
            const char *newline = strchr(*entry, '\n');
            Child add = plain_git(NULL, "config", "--file", scratch, "--add", "--", *key,
                                  newline ? newline + 1 : "true");
            edited &= !str_eq(str_before(*entry, "\n"), *key) || child_run(&add, NULL);
        }
    }
    edited = edited && file_read(scratch, SIZE_MAX, result, NULL);
    tree_remove(scratch);
    return edited;
}
