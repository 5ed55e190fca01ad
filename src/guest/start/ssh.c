/* ~/.ssh is in a volume, so the host's files appear there only as links into this run's memory. A file
 * that was made inside is never replaced or deleted. */
#include <fcntl.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "start.h"

#define SSH_FOLDER SANDBOX_HOME "/.ssh"
#define HOST_FILES SANDBOX_PRIVATE "/ssh"

/* The shell wrappers copied keys into the volume, and listed them. */
static void remove_wrappers_keys(void)
{
    const StrVec names = str_split(file_text(SSH_FOLDER "/.sagent-synced"), "\r\n");
    EACH (name, &names) {
        const char *below = path_below(*name, SSH_FOLDER);
        if (path_stays_inside(below ? below : *name))
            unlink(path_join(SSH_FOLDER, below ? below : *name));
    }
    unlink(SSH_FOLDER "/.sagent-synced");
}

static bool is_our_link(const char *name)
{
    return str_eq(link_target_at(AT_FDCWD, path_join(SSH_FOLDER, name)), path_join(HOST_FILES, name));
}

static void offer_keys(Buf *config, const char *folder)
{
    const StrVec names = folder_list(folder);
    EACH (name, &names)
        if (str_starts(*name, "id_") && !str_ends(*name, ".pub") && str_only(*name, LETTERS DIGITS "_-."))
            buf_printf(config, "IdentityFile %s/%s\n", folder, *name);
}

/* If ~/.ssh has its own file of that name, ssh's system-wide configuration adds the host's file instead. */
static bool link_host_files(const StrVec *names, Error *err)
{
    Buf config = buf_of("GlobalKnownHostsFile " HOST_FILES "/known_hosts /etc/ssh/ssh_known_hosts\n");
    bool key_is_hidden = false;
    EACH (name, names) {
        if (symlink(path_join(HOST_FILES, *name), path_join(SSH_FOLDER, *name)) == 0 || is_our_link(*name))
            continue;
        key_is_hidden |= str_starts(*name, "id_");
        if (str_eq(*name, "config"))
            buf_puts(&config, "Include " HOST_FILES "/config\n");
    }
    if (key_is_hidden) {
        offer_keys(&config, HOST_FILES);
        offer_keys(&config, SSH_FOLDER);
    }
    return file_write(SANDBOX_PRIVATE "/ssh_config", &config, 0600, err);
}

bool ssh_prepare(const Handover *handover, Error *err)
{
    if (is_in_hosts_folder(handover, SSH_FOLDER "/config")) /* the user has mounted their own */
        return true;
    remove_wrappers_keys();
    /* Links left by earlier runs lead nowhere, but a sandbox that is still running needs its own. */
    const StrVec present = folder_list(SSH_FOLDER);
    EACH (name, &present)
        if (handover->alone && is_our_link(*name))
            unlink(path_join(SSH_FOLDER, *name));
    const StrVec names = folder_list(HOST_FILES);
    return names.len == 0 || (folder_make(SSH_FOLDER, err) && link_host_files(&names, err));
}
