/* The authorities in macOS's keychains. */
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

#define END "-----END CERTIFICATE-----\n"

static const char *output_of(Child child)
{
    return child_run(&child, NULL) ? buf_text(&child.out) : "";
}

/* -l allows an authority in a leaf's place, and -L keeps it off the network. */
static bool is_trusted(const char *security, const char *certificate)
{
    const char *path = place_cache(strf("keychain-1/asked-%d.pem", (int)getpid()));
    const Buf content = buf_of(certificate);
    Child verify = child_of(security, "verify-cert", "-q", "-l", "-L", "-c", path);
    const bool trusted = file_write(path, &content, 0600, NULL) && child_run(&verify, NULL);
    unlink(path);
    return trusted;
}

/* The login keychain also collects certificates that the user has only seen, or has refused. The verdicts
 * take a process each and are needed at every launch, so they are kept until their grounds change. */
static const char *trusted_among(const char *security, const char *all)
{
    const char *grounds = strf("%s%s%s", all, output_of(child_of(security, "dump-trust-settings")),
                               output_of(child_of(security, "dump-trust-settings", "-d")));
    const char *cached = place_cache(path_join("keychain-1", hash_short(grounds)));
    if (file_exists(cached))
        return file_text(cached);
    Buf trusted = buf_of("");
    for (const char *end; (end = strstr(all, END)); all = end + strlen(END)) {
        const char *certificate = str_copy(all, (size_t)(end - all) + strlen(END));
        if (is_trusted(security, certificate))
            buf_puts(&trusted, certificate);
    }
    file_write(cached, &trusted, 0600, NULL);
    return buf_text(&trusted);
}

static const char *certificates_in(const char *security, const char *keychain)
{
    return output_of(child_of(security, "find-certificate", "-a", "-p", keychain));
}

const char *keychain_authorities(const char *security)
{
    const char *login =
        certificates_in(security, path_join(place_home(), "Library/Keychains/login.keychain-db"));
    return strf("%s%s", certificates_in(security, "/Library/Keychains/System.keychain"),
                *login ? trusted_among(security, login) : "");
}
