/* Two Podmans cannot share a store, so each running sandbox leases one: by user, folder and slot. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "nested.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"

/* The number is the layout's version. The uid is in the path so that no store ever needs a new owner. */
#define STORES SANDBOX_HOME "/" NESTED_STORES "/sagent-1"

enum { MOST_SLOTS = 1000, LEASE_DESCRIPTOR = 200 };

static bool point_podman_at(const char *store, Error *err)
{
    const Buf conf = buf_of(
        strf("[storage]\ndriver = \"overlay\"\nrootless_storage_path = \"%s/storage\"\nrunroot = \"" NESTED_RUN
             "/user/containers\"\n",
             store));
    return folder_make(NESTED_RUN "/user", err) && file_write(NESTED_RUN "/storage.conf", &conf, 0600, err) &&
           (symlink(store, NESTED_STORE) == 0 || fail_errno(err, "cannot link " NESTED_STORE));
}

bool store_lease(const char *folder_key, Error *err)
{
    for (int slot = 0; slot < MOST_SLOTS; slot++) {
        const char *store = strf(STORES "/%u-%s/%d", (unsigned)getuid(), folder_key, slot);
        AUTO_FD lease = file_open(path_join(store, "lease"), O_RDWR, err);
        if (lease < 0)
            return false;
        /* The copy is inherited by the agent and the services, so it closes only with the sandbox. */
        if (lock_try(lease))
            return (fcntl(lease, F_DUPFD, LEASE_DESCRIPTOR) >= 0 || fail_errno(err, "cannot keep the lease")) &&
                   point_podman_at(store, err);
        if (errno != EWOULDBLOCK)
            return fail_errno(err, "cannot lock %s", store);
    }
    return fail(err, "all %d stores for nested containers are in use in this project", MOST_SLOTS);
}
