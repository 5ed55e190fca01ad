/* Putting a copy's commits on the current branch. git works out the fast-forward or the merge, but writes none
 * of the user's files: the result becomes part of the apply's plan. */
#include <fcntl.h>
#include <string.h>

#include "internal.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/text.h"

enum { GIT_LINK = 0120000, GIT_SUBMODULE = 0160000, USAGE_STATUS = 129 };

typedef struct {
    Store *store;
    const ApplyRequest *request;
    const MergeInput *files;
    GitView view;
    Intake intake;
    const char *scratch, *branch;
    const char *ours, *theirs; /* commits; `ours` is NULL on a branch that has none yet */
    const char *start;         /* `ours`, or the empty tree */
    const char *result;        /* a commit or a tree */
    StrVec stages;             /* of the paths in conflict, as update-index takes them */
    StrVec line_endings;       /* the user's settings for them, as git's options */
    StrVec in_the_way;         /* paths with uncommitted work that the commits cannot be put under */
    Buf not_checked_out;       /* paths that a sparse checkout leaves out, each with a NUL */
    CommitPlan *plan;
} Planner;

/* A file in the workspace's own git folder, as the manifest calls it. */
static const char *own_git_path(const Planner *p, const char *name)
{
    const Tree *tree = &p->request->workspace;
    return path_join(tree->outside_git ? OUTSIDE_GIT : path_below(tree->checkout.own, tree->top), name);
}

static bool check_ready(const Planner *p, Error *err)
{
    EACH_STRING (state, STRINGS("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply",
                                "index.lock"))
        if (manifest_find(p->files->ours, own_git_path(p, *state)))
            return fail(err,
                        "git is in the middle of something in this folder (%s)\nfinish or abort that first",
                        *state);
    return p->branch || fail(err, "no branch is checked out here\nswitch to one, or leave out --commits");
}

static bool is_ancestor(const Planner *p, const char *older, const char *newer)
{
    Child git = view_git(&p->view, "merge-base", "--is-ancestor", older, newer);
    return child_run(&git, NULL);
}

static bool add_identity(const Planner *p, const char *role, Child *commit, Error *err)
{
    Child git = child_of("git", "var", strf("GIT_%s_IDENT", role));
    vec_push(&git.env, strf("HOME=%s", place_home()));
    git.folder = p->request->workspace.settings_folder;
    const char *identity = git_line(&git, NULL), *email = identity ? strchr(identity, '<') : NULL;
    if (!email)
        return fail(err, "git does not know who you are, and a merge needs that\nset user.name and user.email");
    vec_add(&commit->env, strf("GIT_%s_NAME=%s", role, str_trim(str_before(identity, "<"))),
            strf("GIT_%s_EMAIL=%s", role, str_before(email + 1, ">")));
    return true;
}

static const char *merge_message(const Planner *p)
{
    return strf("Merge the copy %s\n", p->request->copy->name);
}

static bool merge_commits(Planner *p, Error *err)
{
    Child merge = view_git(&p->view, "merge-tree", "--write-tree", "-z", "--no-messages", p->ours, p->theirs);
    if (!child_run(&merge, err) && (merge.status != 1 || merge.out.len == 0))
        return merge.status == USAGE_STATUS || strstr(buf_text(&merge.err), "--write-tree")
                   ? fail(
                         err,
                         "your branch has moved too, and merging it needs git 2.38 or later\nupdate git, or leave out --commits")
                   : false;
    const StrVec fields = buf_split_nul(&merge.out);
    p->result = fields.items[0];
    EACH_STRING (stage, fields.items + 1)
        if (strchr(*stage, '\t')) {
            vec_push(&p->stages, *stage);
            vec_push_once(&p->plan->conflicts, strchr(*stage, '\t') + 1);
        }
    if (merge.status == 1 && p->stages.len == 0)
        return fail(err,
                    "git cannot merge the copy's commits by itself\nleave out --commits, and merge its branch");
    if (p->stages.len > 0)
        return true;
    Child commit = view_git(&p->view, "commit-tree", "-p", p->ours, "-p", p->theirs, p->result);
    commit.input = buf_of(merge_message(p));
    return add_identity(p, "AUTHOR", &commit, err) && add_identity(p, "COMMITTER", &commit, err) &&
           (p->result = git_line(&commit, err));
}

static bool differences_to(const Planner *p, const char *target, TreeChanges *changes, Error *err)
{
    Child git = view_git(&p->view, "diff-tree", "-r", "-z", "--no-renames", p->start, target);
    return raw_differences(&git, changes, err);
}

static const Entry *take_file(Intake *intake, const char *file, Entry entry)
{
    char *id = pool_alloc(CONTENT_ID_SIZE);
    struct stat info;
    AUTO_FD fd = file_open_regular_at(AT_FDCWD, file, O_RDONLY, &info);
    entry.size = fd >= 0 ? info.st_size : 0;
    entry.content = id;
    return fd >= 0 && intake_file(intake, fd, &entry.size, NULL, id) ? entry_copy(entry) : NULL;
}

/* The file as a checkout would write it, but without filters, which run programs. NULL if git fails. */
static const Entry *entry_for(const Planner *p, Intake *intake, const Version *version, const Entry *like)
{
    Child git = view_git_from(&p->view, p->line_endings.items);
    vec_add(&git.argv, "cat-file", "--filters", strf("--path=%s", version->path), version->object);
    if (version->mode == GIT_LINK)
        git = view_git(&p->view, "cat-file", "blob", version->object);
    git.output_file = path_join(p->scratch, "blob");
    const unsigned readable = entry_is(like, ENTRY_FILE) ? like->mode & 0666 : 0644;
    const Entry entry =
        version->mode == GIT_LINK
            ? (Entry){version->path, .kind = ENTRY_LINK}
            : (Entry){version->path, .mode = readable | (version->mode & 0100 ? (readable & 0444) >> 2 : 0),
                      .kind = ENTRY_FILE};
    return child_run(&git, NULL) ? take_file(intake, git.output_file, entry) : NULL;
}

/* Whether a tree has the path just as a commit does. */
static bool is_clean(const Planner *p, const Manifest *tree, const Version *version)
{
    const Entry *entry = manifest_find(tree, version->path);
    if (!version->object || !entry_has_content(entry))
        return !version->object && (!entry || entry->kind == ENTRY_FOLDER) &&
               !manifest_leaves_out(tree, version->path);
    if (str_eq(entry->content, version->object))
        return true;
    Intake only_ids = intake_open(NULL);
    const Entry *committed = entry_for(p, &only_ids, version, entry);
    return committed && str_eq(committed->content, entry->content);
}

static const TreeChange *change_at(const TreeChanges *changes, const char *path)
{
    EACH (change, changes)
        if (str_eq(change->to.path, path))
            return change;
    return NULL;
}

typedef struct {
    Changes base, theirs;
} Substitutes;

static bool is_left_out_by_git(const Planner *p, const char *path)
{
    return manifest_find(p->files->ours, own_git_path(p, "info/sparse-checkout")) &&
           !manifest_find(p->files->ours, path) && !manifest_find(p->files->theirs, path) &&
           !strings_have(p->plan->conflicts.items, path);
}

/* Whether the ordinary merge of files gives the right result for a path with uncommitted edits. It does only if
 * git's result is the copy's committed version, and the copy's file has that change in it. */
static bool file_merge_suffices(const Planner *p, const Version *result, const Version *theirs)
{
    const Entry *in_copy = manifest_find(p->files->theirs, result->path);
    return str_eq(result->object, theirs->object) && !strings_have(p->plan->conflicts.items, result->path) &&
           !manifest_leaves_out(p->files->theirs, result->path) &&
           (!entries_equal(in_copy, manifest_find(p->files->base, result->path)) ||
            entries_equal(in_copy, manifest_find(p->files->ours, result->path)));
}

/* Where neither side has uncommitted edits, git's merge result is used, since git also follows renames. The
 * merge of files is given it as a change that only the copy made. */
static void use_git_result(Planner *p, const TreeChange *to_result, const TreeChange *to_theirs,
                           Substitutes *out)
{
    const Version *ours = to_result ? &to_result->from : &to_theirs->from;
    const Version *theirs = to_theirs ? &to_theirs->to : ours, *result = to_result ? &to_result->to : ours;
    const char *path = ours->path;
    const Entry *present = manifest_find(p->files->ours, path),
                *in_copy = manifest_find(p->files->theirs, path);
    if ((!to_result && entries_equal(in_copy, manifest_find(p->files->base, path))) ||
        ours->mode == GIT_SUBMODULE || result->mode == GIT_SUBMODULE)
        return;
    if (is_left_out_by_git(p, path)) {
        buf_add(&p->not_checked_out, path, to_result && result->object ? strlen(path) + 1 : 0);
        return;
    }
    const bool both_clean = is_clean(p, p->files->ours, ours) && is_clean(p, p->files->theirs, theirs);
    const bool is_theirs = str_eq(result->object, theirs->object) && result->mode == theirs->mode;
    const Entry *wanted = !to_result                       ? present
                          : !result->object || !both_clean ? NULL
                          : is_theirs                      ? in_copy
                                                           : entry_for(p, &p->intake, result, present);
    if (both_clean && (entry_is(present, ENTRY_FOLDER) || entry_is(in_copy, ENTRY_FOLDER)) && is_theirs)
        return; /* a file has become a folder, or the reverse, which the files' own merge knows how to do */
    if (both_clean && (wanted || !result->object)) {
        PUSH(&out->base, (Change){path, NULL, present});
        PUSH(&out->theirs, (Change){path, NULL, wanted});
    } else if (to_result && !file_merge_suffices(p, result, theirs)) {
        vec_push(&p->in_the_way, path);
    }
}

static void plan_files(Planner *p, const TreeChanges *to_result, const TreeChanges *to_theirs)
{
    Substitutes substitutes = {0};
    StrVec blocked = {0};
    EACH (change, to_result) {
        vec_push(&p->plan->touched, change->to.path);
        use_git_result(p, change, change_at(to_theirs, change->to.path), &substitutes);
    }
    vec_sort(&p->plan->touched);
    EACH (change, to_theirs)
        if (!vec_sorted_has(&p->plan->touched, change->to.path))
            use_git_result(p, NULL, change, &substitutes);
    changes_sort(&substitutes.base);
    changes_sort(&substitutes.theirs);
    /* A file that git has moved may need a folder that only the workspace has. */
    const Changes to_base = changes_possible(p->files->base, &substitutes.base, p->files->ours, &blocked);
    const Changes to_copy = changes_possible(p->files->theirs, &substitutes.theirs, p->files->ours, &blocked);
    p->plan->base = manifest_apply(p->files->base, &to_base);
    p->plan->theirs = manifest_apply(p->files->theirs, &to_copy);
}

static void plan_git_file(Planner *p, const char *name, const Entry *entry)
{
    const char *path = own_git_path(p, name);
    PUSH(&p->plan->git_changes, (Change){path, manifest_find(p->files->ours, path), entry});
}

static Entry git_file(const Planner *p, const char *name)
{
    const Entry *head = manifest_find(p->files->ours, own_git_path(p, "HEAD"));
    return (Entry){own_git_path(p, name), .mode = entry_is(head, ENTRY_FILE) ? head->mode & 0666 : 0644,
                   .kind = ENTRY_FILE};
}

static void plan_git_text(Planner *p, const char *name, const char *text)
{
    const Buf bytes = buf_of(text);
    char *id = pool_alloc(CONTENT_ID_SIZE);
    Entry entry = git_file(p, name);
    intake_bytes(&p->intake, &bytes, NULL, id);
    entry.content = id;
    entry.size = (int64_t)bytes.len;
    plan_git_file(p, name, entry_copy(entry));
}

static bool write_present_index(const Planner *p, const char *file, Error *err)
{
    const Entry *index = manifest_find(p->files->ours, own_git_path(p, "index"));
    if (!index)
        return true;
    if (index->kind != ENTRY_FILE)
        return fail(
            err, "git's index is not in the checkpoint\nraise SAGENT_CHECKPOINT_LIMIT, or leave out --commits");
    AUTO_READER reader = {0};
    AUTO_FD fd = file_open(file, O_WRONLY, err);
    return fd >= 0 && reader_open(p->store, &reader, err) &&
           (content_write(&reader, index->content, fd) || reader_fail(&reader, err));
}

static void add_index_line(Buf *input, const char *line)
{
    buf_add(input, line, strlen(line) + 1);
}

static Child index_git(const Planner *p, const char *const *args)
{
    Child git = view_git_from(&p->view, args);
    vec_push(&git.env, strf("GIT_INDEX_FILE=%s/index", p->scratch));
    return git;
}

static bool check_nothing_in_the_way(Planner *p, const TreeChanges *to_result, Error *err)
{
    TreeChanges staged = {0};
    Child git = index_git(p, STRINGS("diff-index", "--cached", "-z", "--no-renames", p->start));
    if (!raw_differences(&git, &staged, err))
        return false;
    EACH (change, &staged) {
        const TreeChange *wanted = change_at(to_result, change->to.path);
        /* An open merge would take in whatever else is staged, and lose it if it were aborted. */
        if (wanted ? !str_eq(wanted->to.object, change->to.object) : p->stages.len > 0)
            vec_push_once(&p->in_the_way, change->to.path);
    }
    return p->in_the_way.len == 0 ||
           fail(err,
                "these are not as committed, here or in the copy, and its commits cannot be put under them:%s\n"
                "commit or stash your own edits, or leave out --commits",
                text_list(&p->in_the_way));
}

static bool plan_index(Planner *p, const TreeChanges *to_result, Error *err)
{
    const char *file = path_join(p->scratch, "index");
    Child git = index_git(p, STRINGS("update-index", "-z", "--index-info"));
    Child sparse = index_git(p, STRINGS("update-index", "--skip-worktree", "-z", "--stdin"));
    sparse.input = p->not_checked_out;
    EACH (change, to_result)
        add_index_line(&git.input, strf("%o %s 0\t%s", change->to.mode,
                                        change->to.object ? change->to.object : p->theirs, change->to.path));
    EACH (path, &p->plan->conflicts) /* mode 0 takes the path out, to make way for its stages */
        add_index_line(&git.input, strf("0 %s 0\t%s", p->theirs, *path));
    EACH (stage, &p->stages)
        add_index_line(&git.input, *stage);
    if (git.input.len == 0)
        return true;
    if (!write_present_index(p, file, err) || !check_nothing_in_the_way(p, to_result, err) ||
        !child_run(&git, err) || (sparse.input.len > 0 && !child_run(&sparse, err)))
        return false;
    const Entry *index = take_file(&p->intake, file, git_file(p, "index"));
    plan_git_file(p, "index", index);
    return index || fail_errno(err, "cannot read %s", file);
}

static void plan_branch(Planner *p)
{
    const char *path = path_join(OUTSIDE_BRANCHES, p->branch), *name = str_after(p->branch, "refs/heads/");
    if (p->stages.len > 0) {
        plan_git_text(p, "MERGE_HEAD", strf("%s\n", p->theirs));
        plan_git_text(p, "MERGE_MSG", merge_message(p));
        p->plan->description =
            strf("its commits conflict with %s; see `git status`, resolve them and commit", name);
        return;
    }
    PUSH(&p->plan->git_changes, (Change){path, manifest_find(p->files->ours, path),
                                         entry_copy((Entry){path, p->result, .kind = ENTRY_BRANCH})});
    p->plan->description = strf(
        str_eq(p->result, p->theirs) ? "fast-forwarded %s to its commits" : "merged its commits into %s", name);
}

static bool make_plan(Planner *p, Error *err)
{
    TreeChanges to_result = {0}, to_theirs = {0};
    if (p->ours && is_ancestor(p, p->theirs, p->ours)) {
        p->plan->description = strf("%s has all its commits already", str_after(p->branch, "refs/heads/"));
        return true;
    }
    Child empty_tree = view_git(&p->view, "hash-object", "-t", "tree", "--stdin");
    if (!(p->start = p->ours ? p->ours : git_line(&empty_tree, err)))
        return false;
    EACH_STRING (key, STRINGS("core.autocrlf", "core.eol")) {
        const char *value = git_user_setting(p->request->workspace.settings_folder, "bool-or-str", *key);
        vec_add(&p->line_endings, value ? "-c" : NULL, strf("%s=%s", *key, value ? value : ""));
    }
    if ((p->ours && !is_ancestor(p, p->ours, p->theirs) && !merge_commits(p, err)) ||
        !differences_to(p, p->result, &to_result, err) || !differences_to(p, p->theirs, &to_theirs, err))
        return false;
    EACH (change, &to_result)
        if (!path_stays_inside(change->to.path) || path_in_git(change->to.path))
            return fail(err, "a commit in the copy has the path %s, which git must not write",
                        text_excerpt(change->to.path));
    plan_files(p, &to_result, &to_theirs);
    plan_branch(p);
    return plan_index(p, &to_result, err);
}

bool commits_plan(Store *store, const ApplyRequest *request, const char *head, const MergeInput *files,
                  CommitPlan *plan, Error *err)
{
    const char *branch = tree_branch(&request->workspace);
    Planner p = {store,
                 request,
                 files,
                 .intake = intake_open(store),
                 .scratch = store_scratch(store),
                 .branch = branch && str_starts(branch, "refs/heads/") ? branch : NULL,
                 .theirs = head,
                 .result = head,
                 .plan = plan};
    *plan = (CommitPlan){*files->base, .theirs = *files->theirs};
    if (!check_ready(&p, err))
        return false;
    const Entry *tip = manifest_find(files->ours, path_join(OUTSIDE_BRANCHES, p.branch));
    p.ours = tip ? tip->content : NULL;
    const bool planned =
        view_open(&request->workspace.checkout, VIEW_HISTORY, &p.view, err) && make_plan(&p, err);
    view_close(&p.view);
    return intake_close(&p.intake, planned ? err : NULL) && planned;
}
