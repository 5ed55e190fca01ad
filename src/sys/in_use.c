/* Whether a process has a file open. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>

#ifdef __APPLE__
#include <libproc.h>
#endif

#include "sagent/base/path.h"
#include "sagent/sys/file.h"

static bool is_open(const char *physical, int file)
{
#ifdef __APPLE__
    enum { PROCESSES = 2 /* this one, and another */ };
    pid_t found[PROCESSES];
    (void)file;
    return proc_listpidspath(PROC_ALL_PIDS, 0, physical, PROC_LISTPIDSPATH_EXCLUDE_EVTONLY, found,
                             sizeof found) == sizeof found;
#else
    /* The kernel grants this lease only to a file's sole user, and ends it when the file is closed. It would
     * announce a second user with SIGIO, which kills. */
    (void)physical;
    return fcntl(file, F_SETSIG, SIGURG) == 0 && fcntl(file, F_SETLEASE, F_WRLCK) != 0 && errno == EAGAIN;
#endif
}

bool file_is_in_use(const char *physical)
{
    struct stat info;
    struct flock lock = {.l_type = F_WRLCK};
    AUTO_FD folder = folder_open_physical(path_parent(physical));
    AUTO_FD file = file_open_regular_at(folder, path_name(physical), O_RDONLY, &info);
    /* A network's file system refuses leases for reasons of its own. */
    return file >= 0 && ((folder_times_are_reliable(folder) && is_open(physical, file)) ||
                         (fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK));
}
