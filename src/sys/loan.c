#include "sagent/loan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sagent/path.h"
#include "sagent/report.h"

void loan_take(Loans *loans, int folder, const char *name, const char *physical, int needed)
{
    const mode_t bits =
        (needed & R_OK ? S_IRUSR : 0) | (needed & W_OK ? S_IWUSR : 0) | (needed & X_OK ? S_IXUSR : 0);
    struct stat info;
    if (!loans || fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0 || S_ISLNK(info.st_mode) ||
        (info.st_mode & bits) == bits || faccessat(folder, name, needed, 0) == 0)
        return;
    const char *loan = strf("%o %s", info.st_mode & 07777U, physical);
    if (loans->journal)
        loans->has_journal |= file_append(loans->journal, loan, strlen(loan) + 1);
    if (fchmodat(folder, name, (info.st_mode & 07777) | bits, AT_SYMLINK_NOFOLLOW) == 0)
        buf_add(&loans->taken, loan, strlen(loan) + 1);
}

int folder_borrow(Loans *loans, const char *physical, int needed)
{
    AUTO_FD folder = folder_open_physical(physical);
    if ((folder >= 0 && faccessat(folder, ".", needed | X_OK, 0) == 0) || errno != EACCES ||
        str_eq(physical, "/"))
        return fd_take(&folder);
    AUTO_FD parent = folder_borrow(loans, path_parent(physical), X_OK);
    loan_take(loans, parent, path_name(physical), physical, needed | R_OK | X_OK);
    return folder_open_physical(physical);
}

int folder_borrow_at(Loans *loans, int folder, const char *name, const char *physical)
{
    loan_take(loans, folder, name, physical, R_OK | X_OK);
    return folder_open_at(folder, name);
}

/* The latest first: an earlier loan may be what lets us reach it. */
void loans_return(Loans *loans)
{
    POOL_SCOPE;
    const int code = errno;
    const StrVec taken = buf_split_nul(&loans->taken);
    for (size_t i = taken.len; i-- > 0;) {
        char *rest = NULL;
        const mode_t mode = (mode_t)strtoul(taken.items[i], &rest, 8);
        const char *path = rest + (*rest == ' ');
        AUTO_FD parent = folder_open_physical(path_parent(path));
        if (fchmodat(parent, path_name(path), mode, AT_SYMLINK_NOFOLLOW) != 0)
            report_debug("cannot give %s its mode back", path); /* it has usually been removed */
    }
    if (loans->has_journal)
        unlink(loans->journal);
    loans->taken.len = 0;
    errno = code;
}

void loans_recover(const char *journal)
{
    Loans loans = {.journal = journal};
    loans.has_journal = file_read(journal, SIZE_MAX, &loans.taken, NULL);
    loans_return(&loans);
}
