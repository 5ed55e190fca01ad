/* Making a copy. This process does the copying itself, so that nothing goes on writing once it is killed. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/clone.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"

enum { DEEPEST = 200 };

typedef enum { COPIED, UNREADABLE, FAILED } Result;

typedef struct {
    LIST_OF(struct stat) hidden;
    Buf unreadable, left_out; /* paths, each ended by a NUL */
} Job;

static void note_path(Buf *paths, const char *path)
{
    buf_puts(paths, path);
    buf_putc(paths, '\0');
}

/* By identity, so that another spelling or a hard link does not bring it in. */
static bool is_hidden(const Job *job, const struct stat *info)
{
    EACH (hidden, &job->hidden)
        if (hidden->st_dev == info->st_dev && hidden->st_ino == info->st_ino)
            return true;
    return false;
}

static Result copy_entry(int from, int to, const char *name, const char *path, int depth, Job *job);

static Result copy_contents(int from, int to, const char *path, int depth, Job *job)
{
    POOL_SCOPE;
    StrVec names;
    if (depth > DEEPEST || faccessat(from, ".", X_OK, 0) != 0 || !folder_read(from, &names))
        return UNREADABLE;
    EACH (name, &names) {
        const char *inner = path_join(path, *name);
        const Result result = signals_stop() ? FAILED : copy_entry(from, to, *name, inner, depth, job);
        if (result == FAILED)
            return FAILED;
        if (result == UNREADABLE) {
            tree_remove_at(to, *name);
            note_path(&job->unreadable, inner);
        }
    }
    return COPIED;
}

static Result copy_folder_at(int from, int to, const char *name, const char *path, int depth, Job *job)
{
    AUTO_FD source = folder_open_at(from, name);
    if (source < 0)
        return UNREADABLE;
    AUTO_FD target = mkdirat(to, name, 0700) == 0 ? folder_open_at(to, name) : -1;
    return target < 0 ? FAILED : copy_contents(source, target, path, depth + 1, job);
}

static Result copy_file_at(int from, int to, const char *name)
{
    struct stat info;
    AUTO_FD source = file_open_regular_at(from, name, O_RDONLY, &info);
    bool unreadable = source < 0;
    return source >= 0 && file_copy_at(source, to, name, &unreadable) ? COPIED
           : unreadable                                               ? UNREADABLE
                                                                      : FAILED;
}

/* Sockets and FIFOs have no content, and belong to programs on the host. */
static Result copy_entry(int from, int to, const char *name, const char *path, int depth, Job *job)
{
    struct stat info;
    if (fstatat(from, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? COPIED : UNREADABLE;
    if (is_hidden(job, &info)) {
        note_path(&job->left_out, path);
        return COPIED;
    }
    const char *link = S_ISLNK(info.st_mode) ? link_target_at(from, name) : NULL;
    if (!link && !S_ISDIR(info.st_mode) && !S_ISREG(info.st_mode))
        return COPIED;
    const Result result = link                    ? (symlinkat(link, to, name) == 0 ? COPIED : FAILED)
                          : S_ISDIR(info.st_mode) ? copy_folder_at(from, to, name, path, depth, job)
                                                  : copy_file_at(from, to, name);
    return result == COPIED && !file_copy_details_at(to, name, &info) ? FAILED : result;
}

static bool copy_unhidden(const char *from, const char *to, const Matches *hidden, StrVec *left_out,
                          StrVec *skipped, Error *err)
{
    if (path_within(to, from))
        return fail(err, "sagent keeps its copies within %s\nstart from a project's folder", text_escape(from));
    struct stat info;
    Job job = {.unreadable = buf_of(""), .left_out = buf_of("")};
    EACH (match, hidden)
        if (lstat(path_join(from, match->path), &info) == 0)
            PUSH(&job.hidden, info);
    AUTO_FD source = folder_open_physical(from);
    if (source < 0 || fstat(source, &info) != 0)
        return fail_errno(err, "cannot read %s", text_escape(from));
    if (!folder_make(to, err))
        return false;
    AUTO_FD target = folder_open(to);
    if (copy_contents(source, target, "", 0, &job) != COPIED || !file_copy_details_at(AT_FDCWD, to, &info))
        return fail_errno(err, "cannot copy %s", text_escape(from));
    vec_extend(skipped, buf_split_nul(&job.unreadable).items);
    *left_out = buf_split_nul(&job.left_out);
    return true;
}

bool folder_copy(const char *from, const char *to, StrVec *skipped, Error *err)
{
    return copy_unhidden(from, to, &(Matches){0}, &(StrVec){0}, skipped, err);
}

/* The base is a snapshot of the copy itself, so what the copy never had does not count as deleted. */
static bool fill_copy(Store *store, const Tree *workspace, const Matches *hidden, Copy *copy, Error *err)
{
    const Checkout *original = &workspace->checkout;
    StrVec skipped = {0};
    Snapshot base;
    copy->own_git = workspace->outside_git ? path_below(original->own, original->common) : NULL;
    if (!copy_unhidden(workspace->top, copy_top(copy), hidden, &copy->hidden, &skipped, err) ||
        (copy->own_git && !folder_copy(original->common, path_join(copy->folder, COPY_GIT), &skipped, err)))
        return false;
    const Tree tree = copy_tree(copy, workspace);
    if (!snapshot_take(store, &tree, NULL, &base, err))
        return false;
    AUTO_VIEW view = {0};
    /* If git cannot read them now, it cannot at the apply either, which then says so. */
    if (tree.checkout.own && history_open(&tree, &base.manifest, &base.manifest, &view, NULL))
        history_refs(&view, &copy->refs, NULL);
    if (skipped.len > 0)
        report_warning("these cannot be read, so the copy lacks them:%s", text_list(&skipped));
    report_too_large(&base.manifest, "`apply` cannot carry over changes to these");
    copy->base = base.id;
    copy->made_ms = clock_now_ms();
    return !signals_stop() ? copy_save(copy, err) : fail(err, "interrupted");
}

bool copy_make(const Tree *workspace, const Matches *hidden, const char *name, Error *err)
{
    AUTO_STORE store = {0};
    if (!store_open(workspace->top, &store, err))
        return false;
    if (copy_exists(workspace->top, name))
        return true;
    Copy copy = {name, copy_folder(workspace->top, name), .id = random_hex(12)};
    report_notice("making the copy \"%s\"", name);
    if (!tree_remove(copy.folder))
        return fail_errno(err, "cannot remove %s, which an unfinished copy left", copy.folder);
    if (fill_copy(&store, workspace, hidden, &copy, err))
        return true;
    tree_remove(copy.folder);
    snapshot_forget_tree(&store, copy_top(&copy));
    return fail_within(err, "cannot make the copy");
}
