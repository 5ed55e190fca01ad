#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "sagent/sys/os.h"

User user_current(void)
{
    int64_t uid = 0, gid = 0;
    if (geteuid() == 0 && str_to_number(env_or("SUDO_UID", ""), INT32_MAX, &uid) && uid != 0 &&
        str_to_number(env_or("SUDO_GID", ""), INT32_MAX, &gid))
        return (User){.uid = (uid_t)uid, .gid = (gid_t)gid, .through_sudo = true};
    return (User){.uid = geteuid(), .gid = getegid()};
}

static const char *home_of(uid_t uid)
{
    const struct passwd *entry = getpwuid(uid);
    return entry && entry->pw_dir[0] == '/' ? strf("%s", entry->pw_dir) : NULL;
}

const char *user_home(void)
{
    const User user = user_current();
    const char *home = env_or("HOME", "");
    /* sudo usually points HOME at root's. */
    const bool usable = home[0] == '/' && !(user.through_sudo && str_eq(home, home_of(0)));
    return usable ? home : home_of(user.uid);
}

void user_chown(int folder, const char *name)
{
    const User user = user_current();
    const int changed = user.through_sudo ? fchownat(folder, name, user.uid, user.gid, AT_SYMLINK_NOFOLLOW) : 0;
    (void)changed; /* some file systems have no owners */
}

bool user_drop_root(void)
{
    const User user = user_current();
    return !user.through_sudo ||
           (setgroups(1, &user.gid) == 0 && setgid(user.gid) == 0 && setuid(user.uid) == 0);
}
