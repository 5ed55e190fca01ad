#include "sagent/sys/saved_modes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"

/* Each SavedModes has a file here, and holds its lock, from before its first change until after its last. */
#define JOURNALS_FOLDER "loans-1"

enum { MODE_BITS = 07777, MOST_LOOKS = 4 };

typedef struct {
    mode_t saved, given; /* `given` is 0 in the journals of 0.1 */
    const char *path;
} Loan;

/* "SAVED:GIVEN PATH", in octal. */
static Loan loan_parse(const char *text)
{
    char *rest = NULL;
    Loan loan = {.saved = (mode_t)strtoul(text, &rest, 8)};
    if (*rest == ':')
        loan.given = (mode_t)strtoul(rest + 1, &rest, 8);
    loan.path = rest + (*rest == ' ');
    return loan;
}

static const char *journal_path(const char *name)
{
    return place_state(path_join(JOURNALS_FOLDER, name));
}

static void note_in_journal(SavedModes *modes, const char *loan)
{
    if (modes->journal < 0) {
        memcpy(modes->journal_name, random_hex(sizeof modes->journal_name - 1), sizeof modes->journal_name);
        modes->journal = file_open(journal_path(modes->journal_name), O_WRONLY | O_APPEND, NULL);
        flock(modes->journal, LOCK_EX);
    }
    fd_write(modes->journal, loan, strlen(loan) + 1);
}

void mode_force_at(SavedModes *modes, int folder, const char *name, const char *physical, int needed)
{
    const mode_t bits =
        (needed & R_OK ? S_IRUSR : 0) | (needed & W_OK ? S_IWUSR : 0) | (needed & X_OK ? S_IXUSR : 0);
    struct stat info;
    if (!modes || fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0 || S_ISLNK(info.st_mode) ||
        (info.st_mode & bits) == bits || info.st_uid != geteuid() || faccessat(folder, name, needed, 0) == 0)
        return;
    const mode_t saved = info.st_mode & MODE_BITS, given = saved | bits;
    const char *loan = strf("%o:%o %s", (unsigned)saved, (unsigned)given, physical);
    note_in_journal(modes, loan);
    if (fchmodat(folder, name, given, AT_SYMLINK_NOFOLLOW) == 0)
        buf_add(&modes->taken, loan, strlen(loan) + 1);
}

int folder_force_open(SavedModes *modes, const char *physical, int needed)
{
    AUTO_FD folder = folder_open_physical(physical);
    if ((folder >= 0 && faccessat(folder, ".", needed | X_OK, 0) == 0) || errno != EACCES ||
        str_eq(physical, "/"))
        return fd_take(&folder);
    AUTO_FD parent = folder_force_open(modes, path_parent(physical), X_OK);
    mode_force_at(modes, parent, path_name(physical), physical, needed | R_OK | X_OK);
    return folder_open_physical(physical);
}

int folder_force_open_at(SavedModes *modes, int folder, const char *name, const char *physical)
{
    mode_force_at(modes, folder, name, physical, R_OK | X_OK);
    return folder_open_at(folder, name);
}

/* The latest first: an earlier change may be what lets us reach it. A mode that someone has set since stays. */
static void return_loans(const Buf *journal)
{
    const StrVec loans = buf_split_nul(journal);
    for (size_t i = loans.len; i-- > 0;) {
        const Loan loan = loan_parse(loans.items[i]);
        const char *name = path_name(loan.path);
        AUTO_FD parent = folder_open_physical(path_parent(loan.path));
        struct stat info;
        if (fstatat(parent, name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
            (loan.given && (info.st_mode & 0777) != (loan.given & 0777)) ||
            fchmodat(parent, name, loan.saved, AT_SYMLINK_NOFOLLOW) != 0)
            report_debug("%s does not get its mode back", loan.path); /* it has usually been removed */
    }
}

void saved_modes_return(SavedModes *modes)
{
    POOL_SCOPE;
    const int code = errno;
    return_loans(&modes->taken);
    if (modes->journal >= 0)
        unlink(journal_path(modes->journal_name));
    fd_close(&modes->journal);
    modes->taken.len = 0;
    errno = code;
}

/* Its process may have finished with it just now, or, if it is empty, be about to lock it. */
static void recover(const char *path)
{
    Buf journal = {0};
    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || !lock_try(file) || !file_exists(path) || !fd_read(file, SIZE_MAX, &journal) ||
        journal.len == 0)
        return;
    return_loans(&journal);
    unlink(path);
}

void saved_modes_recover(const char *old_journal)
{
    POOL_SCOPE;
    const StrVec names = folder_list(journal_path(""));
    EACH (name, &names)
        recover(journal_path(*name));
    if (old_journal)
        recover(old_journal);
}

/* Takes back, in `mode`, each change that the journals of others have for this path. */
static mode_t mode_before_loans(const SavedModes *own, const char *physical, mode_t mode)
{
    POOL_SCOPE;
    const StrVec names = folder_list(journal_path(""));
    EACH (name, &names) {
        Buf journal = {0};
        if (str_eq(*name, own->journal_name) || !file_read(journal_path(*name), SIZE_MAX, &journal, NULL))
            continue;
        const StrVec loans = buf_split_nul(&journal);
        for (size_t i = loans.len; i-- > 0;) {
            const Loan loan = loan_parse(loans.items[i]);
            if (loan.given == (mode & MODE_BITS) && str_eq(loan.path, physical))
                mode = (mode & S_IFMT) | loan.saved;
        }
    }
    return mode;
}

/* A loan that is in no journal has ended, and then a second look finds another mode or time. */
bool mode_unforce_at(const SavedModes *own, int folder, const char *name, const char *physical,
                     struct stat *info)
{
    for (int looks = 0; looks < MOST_LOOKS; looks++) {
        const struct stat seen = *info;
        info->st_mode = mode_before_loans(own, physical, seen.st_mode);
        if (info->st_mode != seen.st_mode)
            return true;
        struct stat now;
        if (fstatat(folder, name, &now, AT_SYMLINK_NOFOLLOW) != 0 ||
            (now.st_mode == seen.st_mode && file_changed_ns(&now) == file_changed_ns(&seen)))
            break;
        *info = now;
    }
    return false;
}
