/* Asking git what a stored version of a repository means, and having it make a new version. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "repository.h"
#include "sagent/base/path.h"

#define SYMBOLIC "ref: "
#define STASH "refs/stash"

enum { TIMEOUT_MS = 60000 /* a FIFO can stand in for any object */ };

/* The first pattern that matches decides. */
static const struct {
    const char *pattern;
    GitRole role, role_in_worktree;
} roles[] = {
    {"*.lock", ROLE_LOCK, ROLE_LOCK},
    {"objects/info/commit-graphs/*.graph", ROLE_OBJECT, ROLE_OTHER},
    {"objects/info/*", ROLE_OTHER, ROLE_OTHER},
    {"objects/pack/multi-pack-index", ROLE_OTHER, ROLE_OTHER},
    {"objects*", ROLE_OBJECT, ROLE_OTHER},
    {"lfs*", ROLE_OBJECT, ROLE_OTHER},
    {"annex/objects*", ROLE_OBJECT, ROLE_OTHER},
    {"sharedindex.*", ROLE_OBJECT, ROLE_OBJECT},
    {"refs*", ROLE_REFS, ROLE_PROGRESS},
    {"logs/refs*", ROLE_REFS, ROLE_CHECKOUT},
    {"reftable*", ROLE_REFS, ROLE_CHECKOUT},
    {"packed-refs", ROLE_REFS, ROLE_OTHER},
    {"shallow", ROLE_REFS, ROLE_OTHER},
    {"index", ROLE_INDEX, ROLE_INDEX},
    {"HEAD", ROLE_CHECKOUT, ROLE_CHECKOUT},
    {"logs/HEAD", ROLE_CHECKOUT, ROLE_CHECKOUT},
    {"commondir", ROLE_OTHER, ROLE_CHECKOUT},
    {"gitdir", ROLE_OTHER, ROLE_CHECKOUT},
    {"MERGE_*", ROLE_PROGRESS, ROLE_PROGRESS},
    {"BISECT_*", ROLE_PROGRESS, ROLE_PROGRESS},
    {"CHERRY_PICK_HEAD", ROLE_PROGRESS, ROLE_PROGRESS},
    {"REVERT_HEAD", ROLE_PROGRESS, ROLE_PROGRESS},
    {"REBASE_HEAD", ROLE_PROGRESS, ROLE_PROGRESS},
    {"rebase-*", ROLE_PROGRESS, ROLE_PROGRESS},
    {"sequencer*", ROLE_PROGRESS, ROLE_PROGRESS},
    {"config*", ROLE_SETTING, ROLE_SETTING},
    {"hooks/*", ROLE_SETTING, ROLE_OTHER},
    {"info/refs", ROLE_OTHER, ROLE_OTHER},
    {"info/*", ROLE_SETTING, ROLE_SETTING},
};

GitPart git_part(const char *path)
{
    const char *linked = str_after(path, "worktrees/");
    const char *worktree = linked ? strf("worktrees/%s", str_before(linked, "/")) : "";
    const char *inside = linked ? path_below(path, worktree) : path;
    EACH_IN_ARRAY (row, roles)
        if (fnmatch(row->pattern, inside, 0) == 0)
            return (GitPart){linked ? row->role_in_worktree : row->role, worktree};
    return (GitPart){ROLE_OTHER, worktree};
}

bool replicas_prepare(Reader *reader, const char *scratch, const char *physical, const char *path,
                      const Manifest *lost)
{
    return entries_write_out(reader, scratch, lost, strlen(path) + 1, NULL) &&
           symlink(path_join(physical, "objects"), path_join(scratch, "present")) == 0 &&
           file_ensure(path_join(scratch, "objects/info/alternates"), "../present\n", NULL);
}

static bool is_replicated(const Entry *entry, const char *inside)
{
    const GitRole role = git_part(inside).role;
    return entry->kind == ENTRY_FILE && !strings_have(STRINGS("commondir", "gitdir"), path_name(inside)) &&
           (role == ROLE_REFS || role == ROLE_CHECKOUT || role == ROLE_INDEX ||
            str_starts(path_name(inside), "sharedindex."));
}

Replica replica_write(Reader *reader, const char *folder, const char *path, const Manifest *entries)
{
    const Entry *config = manifest_find(entries, path_join(path, "config"));
    Manifest files = {0};
    Buf settings = {0};
    bool written = !entry_is(config, ENTRY_FILE) || content_read(reader, config->content, &settings);
    EACH (entry, entries) {
        const char *inside = path_below(entry->path, path), *worktree = git_part(inside).worktree;
        if (is_replicated(entry, inside))
            PUSH(&files, *entry);
        if (*worktree && str_eq(inside, worktree) && entry->kind == ENTRY_FOLDER)
            written &= file_ensure(strf("%s/%s/commondir", folder, worktree), "../..\n", NULL);
    }
    written = written && entries_write_out(reader, folder, &files, strlen(path) + 1, NULL) &&
              folder_make(path_join(folder, "refs"), NULL) &&
              symlink("../objects", path_join(folder, "objects")) == 0 &&
              file_ensure(path_join(folder, "config"),
                          strf("%s[core]\nlogAllRefUpdates = true\n", git_format_config(&settings)), NULL) &&
              (file_exists(path_join(folder, "HEAD")) ||
               file_ensure(path_join(folder, "HEAD"), SYMBOLIC "refs/heads/none\n", NULL));
    return (Replica){written ? folder : NULL, path, entries};
}

#define replica_git(replica, worktree, ...) replica_git_from(replica, worktree, STRINGS(__VA_ARGS__))
static Child replica_git_from(const Replica *replica, const char *worktree, const char *const *args)
{
    Child git = git_plain_from(replica->folder ? path_join(replica->folder, worktree) : NULL, args);
    vec_add(&git.env, "GIT_REF_PARANOIA=1", "GIT_WORK_TREE=/");
    git.timeout_ms = TIMEOUT_MS;
    return git;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const Ref *)a)->name, ((const Ref *)b)->name);
}

bool replica_refs(const Replica *replica, Refs *refs)
{
    Child git = replica_git(replica, "", "for-each-ref", "--format=%(refname) %(objectname) %(symref)");
    const bool listed = child_run(&git, NULL);
    const StrVec lines = str_split(buf_text(&git.out), "\n");
    *refs = (Refs){0};
    EACH (line, &lines) {
        const StrVec words = str_split(*line, " ");
        if (words.len >= 2 && !str_eq(words.items[0], STASH))
            PUSH(refs,
                 (Ref){words.items[0], words.len > 2 ? strf(SYMBOLIC "%s", words.items[2]) : words.items[1]});
    }
    return listed;
}

const char *refs_value(const Refs *refs, const char *name)
{
    const Ref *found =
        refs->items ? bsearch(&(Ref){.name = name}, refs->items, refs->len, sizeof(Ref), by_name) : NULL;
    return found ? found->value : NULL;
}

bool refs_differ(const Refs *a, const Refs *b)
{
    bool differ = a->len != b->len;
    for (size_t i = 0; !differ && i < a->len; i++)
        differ = !str_eq(a->items[i].name, b->items[i].name) || !str_eq(a->items[i].value, b->items[i].value);
    return differ;
}

StrVec replica_log(const Replica *replica, const char *worktree, const char *ref)
{
    Child git = replica_git(replica, worktree, "log", "--walk-reflogs", "--format=%H %gs", ref, "--");
    child_run(&git, NULL);
    return str_split(buf_text(&git.out), "\n");
}

StrVec replica_commits(const Replica *replica, const Buf *range)
{
    Child git =
        replica_git(replica, "", "rev-list", "--reverse", "--ignore-missing", "--format=%h %s", "--stdin");
    StrVec commits = {0};
    git.input = *range;
    child_run(&git, NULL);
    const StrVec lines = str_split(buf_text(&git.out), "\n");
    EACH (line, &lines)
        vec_add(&commits, str_starts(*line, "commit ") ? NULL : *line);
    return commits;
}

Head replica_head(const Replica *replica, const char *worktree)
{
    Child branch = replica_git(replica, worktree, "symbolic-ref", "--quiet", "HEAD");
    Child commit = replica_git(replica, worktree, "rev-parse", "--quiet", "--verify", "HEAD");
    if (!manifest_find(replica->manifest, path_join(path_join(replica->path, worktree), "HEAD")))
        return (Head){0};
    return (Head){git_line(&branch, NULL), git_line(&commit, NULL)};
}

bool heads_differ(Head a, Head b)
{
    return !str_eq(a.branch, b.branch) || !str_eq(a.commit, b.commit);
}

bool replica_staged(const Replica *replica, const char *worktree, Refs *staged)
{
    Child git = replica_git(replica, worktree, "ls-files", "--stage", "-v", "-z");
    const bool listed = child_run(&git, NULL);
    const StrVec lines = buf_split_nul(&git.out);
    *staged = (Refs){0};
    EACH (line, &lines) {
        const char *stage = str_before(*line, "\t"), *path = *line + strlen(stage) + 1;
        const char flag = *(strchr("Ssh", *stage) ? stage : STAGED_PLAINLY);
        stage += strlen("H ");
        Ref *last = staged->len > 0 ? &staged->items[staged->len - 1] : NULL;
        if (last && str_eq(last->name, path))
            last->value = strf("%s\n%s", last->value, stage);
        else
            PUSH(staged, (Ref){path, strf("%c%s", flag, stage)});
    }
    return listed;
}

bool replica_is_connected(const Replica *replica, const char *revisions)
{
    Child git = replica_git(replica, "", "rev-list", "--objects", "--quiet", "--stdin");
    git.input = buf_of(revisions);
    return child_run(&git, NULL);
}

/* Deletions go first and apart, since a ref may stand where another's folder was. */
bool replica_set_refs(const Replica *replica, const Refs *refs, Error *err)
{
    Child delete = replica_git(replica, "", "update-ref", "--no-deref", "--stdin");
    Child update = replica_git(replica, "", "update-ref", "--no-deref", "-m", "sagent changes undo", "--stdin");
    EACH (ref, refs) {
        if (!ref->value)
            buf_printf(&delete.input, "delete %s\n", ref->name);
        else if (!str_starts(ref->value, SYMBOLIC))
            buf_printf(&update.input, "update %s %s\n", ref->name, ref->value);
    }
    bool done = child_run(&delete, err) && child_run(&update, err);
    EACH (ref, refs) {
        const char *target = ref->value ? str_after(ref->value, SYMBOLIC) : NULL;
        Child point = replica_git(replica, "", "symbolic-ref", ref->name, target);
        done = done && (!target || child_run(&point, err));
    }
    return done;
}

bool replica_set_stashes(const Replica *replica, const StrVec *stashes, Error *err)
{
    Child clear = replica_git(replica, "", "update-ref", "-d", STASH);
    bool done = child_run(&clear, err);
    for (size_t i = stashes->len; done && i-- > 0;) {
        const char *object = str_before(stashes->items[i], " ");
        const char *message = str_trim(stashes->items[i] + strlen(object));
        Child push = replica_git(replica, "", "update-ref", "--create-reflog", "-m", *message ? message : "-",
                                 STASH, object);
        done = child_run(&push, err);
    }
    return done;
}

static bool set_flag(const Replica *replica, const char *worktree, const Refs *staged, const char *letters,
                     const char *option, Error *err)
{
    Child git = replica_git(replica, worktree, "update-index", option, "-z", "--stdin");
    EACH (path, staged)
        if (path->value && strchr(letters, *path->value))
            buf_add(&git.input, path->name, strlen(path->name) + 1);
    return git.input.len == 0 || child_run(&git, err);
}

/* Mode 0 takes all of a path's stages out, and needs some object's id. */
bool replica_set_staged(const Replica *replica, const char *worktree, const Refs *staged, Error *err)
{
    Child any = replica_git(replica, worktree, "hash-object", "--stdin");
    Child git = replica_git(replica, worktree, "update-index", "--add", "--replace", "-z", "--index-info");
    const char *object = git_line(&any, err);
    EACH (path, staged) {
        const StrVec stages =
            str_split(strf("0 %s 0\n%s", object ? object : "", path->value ? path->value + 1 : ""), "\n");
        EACH (stage, &stages) {
            buf_printf(&git.input, "%s\t%s", *stage, path->name);
            buf_putc(&git.input, '\0');
        }
    }
    return object && child_run(&git, err) &&
           set_flag(replica, worktree, staged, "Ss", "--skip-worktree", err) &&
           set_flag(replica, worktree, staged, "hs", "--assume-unchanged", err);
}

typedef struct {
    const Replica *replica;
    Intake *intake;
    GitPart part;
    unsigned mode; /* of a new file */
    Changes found;
} Harvest;

static bool has_part(const char *inside, GitPart part)
{
    const GitPart own = git_part(inside);
    return own.role == part.role && str_eq(own.worktree, part.worktree);
}

static bool harvest(Harvest *h, const char *inside)
{
    const char *physical = path_join(h->replica->folder, inside), *path = path_join(h->replica->path, inside);
    const Entry *present = manifest_find(h->replica->manifest, path);
    const size_t count = h->found.len;
    struct stat info;
    if (lstat(physical, &info) != 0)
        return false;
    if (S_ISREG(info.st_mode) && has_part(inside, h->part)) {
        char *id = pool_alloc(CONTENT_ID_SIZE);
        Entry file = {path, id, .size = info.st_size, .kind = ENTRY_FILE,
                      .mode = present && present->kind == ENTRY_FILE ? present->mode : h->mode};
        AUTO_FD fd = open(physical, O_RDONLY | O_CLOEXEC);
        if (fd < 0 || !intake_file(h->intake, fd, &file.size, present ? present->content : NULL, id))
            return false;
        PUSH(&h->found, (Change){path, present, entry_copy(file)});
    }
    const StrVec names = S_ISDIR(info.st_mode) ? folder_list(physical) : (StrVec){0};
    EACH (name, &names)
        if (!harvest(h, path_join(inside, *name)))
            return false;
    if (S_ISDIR(info.st_mode) && !entry_is(present, ENTRY_FOLDER) &&
        (h->found.len > count || (!present && has_part(inside, h->part))))
        PUSH(&h->found, (Change){path, present,
                                 entry_copy((Entry){path, NO_CONTENT, .mode = h->mode | (h->mode & 0444) >> 2,
                                                    .kind = ENTRY_FOLDER})});
    return true;
}

bool replica_changes(const Replica *replica, Intake *intake, GitPart part, Changes *changes, Error *err)
{
    const Entry *top = manifest_find(replica->manifest, replica->path);
    Harvest h = {replica, intake, part, .mode = top ? top->mode & 0666 : 0644};
    if (!harvest(&h, ""))
        return fail_errno(err, "cannot read %s", replica->folder);
    changes_sort(&h.found);
    EACH (change, &h.found)
        if (!entries_equal(change->before, change->after))
            PUSH(changes, *change);
    EACH (entry, replica->manifest) {
        const char *inside = path_below(entry->path, replica->path);
        const Change *above = changes_find(&h.found, path_parent(entry->path));
        const bool is_in_the_way = above && above->after->kind == ENTRY_FILE;
        if ((entry->kind == ENTRY_FILE || is_in_the_way) && has_part(inside, part) &&
            !changes_find(&h.found, entry->path))
            PUSH(changes, (Change){entry->path, entry, NULL});
    }
    return true;
}
