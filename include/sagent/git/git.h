/* git as a tool of sagent's own, for repositories that an agent may have written to. */
#pragma once

#include "sagent/sys/child.h"

/* git with none of the user's configuration, and with hooks off. `git_folder` may be NULL. */
#define git_plain(git_folder, ...) git_plain_from(git_folder, STRINGS(__VA_ARGS__))
Child git_plain_from(const char *git_folder, const char *const *args);

/* The same for a command that changes the refs or the index of a user's repository, and so has hooks. */
#define git_changing(git_folder, ...) git_changing_from(git_folder, STRINGS(__VA_ARGS__))
Child git_changing_from(const char *git_folder, const char *const *args);

/* Runs it, and gives the first line of its output; NULL when it fails. */
const char *git_line(Child *git, Error *err);

/* The value that the user's own git has for a key when run in this folder, or NULL. */
const char *git_user_setting(const char *folder, const char *type, const char *key);

/* Adds an entry to a configuration's text. `value` is NULL for a bare key. */
void git_entry_write(Buf *config, const char *key, const char *value);

/* Adds an include of `file` that applies only when git works on that git folder. */
typedef enum { GIT_THAT_ALONE, GIT_WITH_WORKTREES, GIT_ALL_BELOW } GitReach;
void git_include_write(Buf *config, const char *git_folder, GitReach reach, const char *file);

/* A configuration's entries, each "KEY\nVALUE". On failure errno is EINVAL if git has refused the text. */
bool git_config_entries(const Buf *config, StrVec *entries);

/* Edits a configuration so that each of the `keys` has exactly its values in `entries`. `scratch` is a path
 * for a temporary file. */
bool git_config_with(const Buf *config, const StrVec *keys, const StrVec *entries, const char *scratch,
                     Buf *result);

/* Where a one-line file such as `.git` or `gitdir` points, as a physical path; NULL when it does not. */
const char *git_pointer_in(const char *folder, const char *name, const char *prefix);
bool is_git_folder(const char *folder);

/* The git folder that a linked worktree shares with the others, if that points back at it; or NULL. */
const char *worktree_common_folder(const char *root);

/* A work tree and its git folders, which differ in a linked worktree. `own` is NULL for no repository. */
typedef struct {
    const char *top, *own, *common;
} Checkout;

/* An agent can write `.git` and `commondir`, so they count only if they lead into a `trusted` folder. */
Checkout checkout_at(const char *top, const char *const *trusted);

/* git with the user's own configuration, merge drivers and filters, but no hook. It is only for a checkout that
 * the guard has passed. */
#define git_as_user(checkout, ...) git_as_user_from(checkout, STRINGS(__VA_ARGS__))
Child git_as_user_from(const Checkout *checkout, const char *const *args);

/* Of a repository's configuration, only what git needs in order to read the data at all, and only values that
 * are known. */
const char *git_format_config(const Buf *theirs);

/* A view is a temporary git folder that links to a checkout's data, but has none of its configuration or hooks,
 * so git can read a repository that an agent has written. VIEW_FILES has the index; VIEW_HISTORY adds the refs,
 * and the caller must first check that no symlink among the refs and objects leads elsewhere. */
typedef enum { VIEW_FILES, VIEW_HISTORY } ViewDepth;
typedef struct {
    const char *folder, *git_folder, *top;
} GitView;
#define AUTO_VIEW __attribute__((cleanup(view_close))) GitView
bool view_open(const Checkout *checkout, ViewDepth depth, GitView *view, Error *err);
void view_close(GitView *view);

#define view_git(view, ...) view_git_from(view, STRINGS(__VA_ARGS__))
Child view_git_from(const GitView *view, const char *const *args);

/* The sorted paths in the index. */
bool view_tracked(const GitView *view, StrVec *paths);

/* Whether such a list has the path, or anything below it. */
bool tracked_covers(const StrVec *tracked, const char *path);

/* Whether `git status` or the history would show a change to this file, which is relative to the checkout's
 * top. */
bool checkout_shows_file(const Checkout *checkout, const char *settings_folder, const char *path);

/* Those of the files and folders, relative to the checkout's top, of which git ignores all and tracks nothing.
 * The user's excludes are those that git reads when run in `settings_folder`. Sorted. */
StrVec checkout_ignored(const Checkout *checkout, const char *settings_folder, const StrVec *folders);

/* One entry of `git config --list --null --show-scope --show-origin`. `value` is NULL for a bare key. */
typedef struct {
    const char *scope, *origin, *key, *value;
} GitEntry;
typedef LIST_OF(GitEntry) GitEntries;
GitEntries git_entries_parse(const Buf *listing);
const GitEntry *git_entry_last(const GitEntries *entries, const char *key);
bool git_entry_is_users_own(const GitEntry *entry);
bool git_key_matches(const char *key, const char *const *patterns);
